import pytest

from tests.support.concept_cases import (
    CARDIAC_ABSTRACT,
    GERMAN_ABSTRACT,
    make_risk_profile,
    make_valued_case,
)
from tests.support.factories import make_case
from tests.support.parsed_html import ParsedHtml
from tests.support.synthetic_results import make_separated_study
from xai_core.domain.flags import Flag
from xai_core.views.html.prediction import render_prediction_html
from xai_core.views.risk_messages import format_case_risk, format_risk, list_flag_reasons
from xai_core.views.terminal import format_case_text


def format_page_text(case):
    return ParsedHtml(render_prediction_html(case, case.flags, None)).text


def format_terminal_text(case):
    return " ".join(format_case_text("r1", case).split())


@pytest.mark.parametrize(
    ("risk", "expected"), [(0, "under 1%"), (0.004, "under 1%"), (0.5, "50%"), (0.996, "over 99%")]
)
def test_format_risk_is_never_certain(risk, expected):
    assert format_risk(risk) == expected


@pytest.mark.parametrize("format_text", [format_page_text, format_terminal_text])
def test_prediction_with_high_risk_keeps_label_and_states_risk_once(format_text):
    scores, profile = {"neoplasms": 0.9, "digestive": 0.7}, make_risk_profile(disease_fraction=9.0)
    case = make_valued_case({"stroke": -0.5}, scores=scores, profile=profile)
    text = format_text(case)
    assert "Neoplasms; also Digestive" in text
    assert "High error risk: over 99% of labels like this one are wrong." in text
    assert text.count(case.risk_reason) == 1
    assert "Second opinion, from its scores and medical terms: " in text
    assert "▼ Stroke" in text
    assert "negated" in text
    assert "A score is not the chance" not in text


@pytest.mark.parametrize("format_text", [format_page_text, format_terminal_text])
def test_prediction_of_foreign_text_has_no_risk(format_text):
    case = make_case(GERMAN_ABSTRACT, methods=(), profile=make_risk_profile())
    assert "not in English" in format_text(case)
    assert "%" not in format_text(case)
    assert format_case_risk(case) == "–"


def test_render_prediction_html_links_concept_to_mesh_entry():
    case = make_valued_case({"stroke": 0.5}, CARDIAC_ABSTRACT)
    link, *_ = ParsedHtml(render_prediction_html(case, [], None)).find_attributes("href")
    assert link["href"] == "https://meshb.nlm.nih.gov/record/ui?ui=D020521"
    assert link["rel"] == "noreferrer"


@pytest.mark.parametrize(("errors_agree", "verdict"), [(False, "was better"), (True, "no better")])
def test_list_flag_reasons_states_measured_worth_of_low_agreement(errors_agree, verdict):
    study = make_separated_study(10, 10, errors_agree=errors_agree)
    (reason,) = list_flag_reasons([Flag("low_agreement", "Low.")], study)
    assert reason.startswith("Low. On 20 abstracts of “ward”")
    assert f"{verdict} than guessing" in reason
