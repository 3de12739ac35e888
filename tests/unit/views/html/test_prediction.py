import pytest

from tests.support.factories import make_case, make_study
from tests.support.parsed_html import ParsedHtml
from xai_core.views.html.prediction import render_prediction_html


@pytest.mark.parametrize(
    ("score", "expected"),
    [
        (0.95, "with a top score from 0.9 to 0.99"),
        (0.6, "with a top score under 0.7"),
        (0.1, "given this label"),
    ],
)
def test_render_prediction_html_with_evaluation_study_states_bin_accuracy(score, expected):
    case = make_case(scores={"neoplasms": score}, methods=(), true_labels=("nervous",))
    text = ParsedHtml(render_prediction_html(case, [], make_study([case] * 30))).text
    assert f"On 30 public abstracts {expected}, the label matched the one on record 0%" in text


def test_render_prediction_html_without_evaluation_study_states_no_accuracy():
    parsed = ParsedHtml(render_prediction_html(make_case(methods=()), [], None))
    assert "accuracy at such a score has not been measured" in parsed.text
    assert parsed.elements.count(("tr", {"class": "predicted"})) == 1
