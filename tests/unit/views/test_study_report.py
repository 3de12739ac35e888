from dataclasses import replace

import pytest

from tests.support.factories import make_study
from tests.support.parsed_html import ParsedHtml
from tests.support.synthetic_results import MARKUP, make_log_entry, make_separated_study
from tests.support.workflows import make_policy, make_sample, make_workflow
from xai_core.domain.review import Assignment, ReviewItem
from xai_core.views import report_document
from xai_core.views.study_report import render_study_report


@pytest.fixture(autouse=True)
def stub_plotly_script(monkeypatch):
    """Replace the 5 MB script, which is slow to parse."""
    monkeypatch.setattr(report_document, "get_plotlyjs", lambda: "if (1 < 2) {}")


def render_report(study, **options):
    return render_study_report(study, [], make_workflow(study), **options)


def test_render_study_report_escapes_names_in_text_and_figures():
    cases = [replace(case, name=MARKUP) for case in make_separated_study(1, 1).cases]
    html = render_report(make_study(cases, name=MARKUP, problems=[(MARKUP, MARKUP)]))
    parsed = ParsedHtml(html)
    assert f"Study {MARKUP}" in parsed.text
    assert "i" not in parsed.tags
    assert parsed.tags.count("script") == html.count("Plotly.newPlot") + 2


def test_render_study_report_of_unfinished_study_qualifies_results():
    text = ParsedHtml(render_report(make_separated_study(1, 0, record_count=10))).text
    assert "is unfinished (1 of 10 classified, 1 of 1 explained), so this may change." in text
    assert "1.000 (too few to tell)" in text


def test_render_study_report_without_cases_states_progress():
    text = ParsedHtml(render_report(make_study([], record_count=10))).text
    assert "Unfinished: 0 of 10 abstracts classified" in text


def test_render_study_report_includes_policy_plot_and_log_head():
    study = make_separated_study(1, 1)
    workflow = make_workflow(study, policy=make_policy())
    html = render_study_report(study, [], workflow, risks=[0.1, 0.6], log_head="ab12")
    assert "The policy accepts 120 of 200 labels" in html
    assert "Certified bound" in html
    assert "The log's head is ab12." in ParsedHtml(html).text


def test_render_study_report_during_blind_review_omits_sample_decisions():
    study = make_separated_study(1, 1)
    items = [
        ReviewItem(study.cases[0], (make_log_entry(reviewer="blind-1"),), (Assignment("b", 0),)),
        ReviewItem(study.cases[1], (make_log_entry(reviewer="queue-1"),)),
    ]
    workflow = make_workflow(study, sample=make_sample(1, 0, b=1))
    html = render_study_report(study, items, workflow)
    assert "blind-1" not in html
    assert "queue-1" in html
    assert "Plotly.newPlot" not in html
