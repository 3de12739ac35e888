import pytest

from tests.support.factories import make_case
from tests.support.parsed_html import ParsedHtml
from tests.support.synthetic_results import (
    MARKUP,
    make_checked_case,
    make_log_entry,
)
from xai_core.domain.review import ReviewAnnotation, ReviewItem
from xai_core.views import report_document
from xai_core.views.case_report import render_case_report


@pytest.fixture(autouse=True)
def stub_plotly_script(monkeypatch):
    """Replace the 5 MB script, which is slow to parse."""
    monkeypatch.setattr(report_document, "get_plotlyjs", lambda: "if (1 < 2) {}")


def count_figures(html):
    return html.count("Plotly.newPlot")


def test_render_case_report_includes_explanations_checks_and_decisions():
    case = make_checked_case(name=MARKUP)
    item = ReviewItem(case, (make_log_entry(annotation=ReviewAnnotation(note=MARKUP)),))
    html = render_case_report(case, item, None, make_case(scores={"nervous": 0.9}, methods=()))
    parsed = ParsedHtml(html)
    assert f"Audit of {MARKUP}" in parsed.text
    assert "Confirmed Neoplasms" in parsed.text
    assert "The model bears out LIME best here" in parsed.text
    assert "With the change, the label becomes Nervous system." in parsed.text
    assert case.text_hash in parsed.text
    assert "<section>" not in parsed.text
    assert "i" not in parsed.tags
    assert count_figures(html) == 3


def test_render_case_report_without_explanations_is_self_contained():
    case = make_case(methods=())
    html = render_case_report(case, ReviewItem(case), None)
    parsed = ParsedHtml(html)
    assert case.text in parsed.text
    assert "Not explained" in parsed.text
    assert "<script>if (1 < 2) {}</script>" in html
    assert parsed.find_attributes("src") == []
    assert parsed.find_attributes("http-equiv")[0]["content"].startswith("default-src 'none'")
