"""The Performance and Agreement pages."""

import csv
import io

import pytest

from tests.support.texts import make_abstracts
from xai_core import api
from xai_core.analysis.accuracy import compute_study_confusion_matrix


def test_show_all_cases_clears_cell_search_and_filters(open_tab, study):
    tab = open_tab("performance", study="ward")
    tab.click_button("The commonest error")
    true_label, label = compute_study_confusion_matrix(study.summary).most_common_error
    assert tab.app.query_params == {"study": "ward", "true": true_label, "called": label or ""}
    tab.set_value("text_input", "Search", "absent")
    tab.set_value("pills", "Only", ["Explained"])
    assert "0 cases with" in tab.text
    tab.click_button("Show all cases")
    assert "15 cases. Click one" in tab.text
    assert tab.app.query_params == {"study": "ward"}


def test_csv_holds_filtered_cases(open_tab, study):
    tab = open_tab("performance", study="ward")
    tab.set_value("pills", "Only", ["Wrong"])
    tab.click_button("These cases as CSV")
    content = tab.get_component_data("download")["content"].removeprefix("\ufeff")
    expected_ids = [case.name for case in study.cases if case.is_misclassified]
    assert [row["id"] for row in csv.DictReader(io.StringIO(content))] == expected_ids


@pytest.mark.parametrize("page", ["performance", "review"])
def test_link_to_unknown_study_selects_no_cell(open_tab, study, page):
    tab = open_tab(page, study="absent", true="neoplasms", called="nervous")
    assert "The study in this link is no longer here." in tab.text
    assert "true" not in tab.app.query_params
    assert "on record, called" not in tab.text
    assert "in this cell" not in tab.text


def test_compare_tab_without_common_texts_says_so(open_tab, study):
    tab = open_tab("performance", study="ward")
    tab.set_containers(performance_tab="Compare")
    assert "They share no labelled text" in tab.text


@pytest.mark.parametrize(
    ("title", "expected"), [("Accuracy", "Recall"), ("Failure patterns", "Semantic overlap")]
)
def test_performance_tab_of_bundled_study_shows_its_table(open_tab, title, expected):
    tab = open_tab("performance", study="fast")
    tab.set_containers(performance_tab=title)
    assert expected in tab.text


@pytest.mark.parametrize("page", ["performance", "review"])
def test_bundled_study_without_corpus_offers_download(open_tab, monkeypatch, page):
    monkeypatch.delenv("XAI_AUDIT_CORPUS", raising=False)
    assert open_tab(page, study="fast").list_widgets("button", "Download the corpus")


def test_agreement_page_without_explained_case_gives_remedy(open_tab, study):
    assert "Run it again under the same name" in open_tab("agreement", study="ward").text


def test_agreement_page_counts_only_random_sample(open_tab, profile):
    study = api.run_study("ward", make_abstracts(12), api.Design(profile, explain=10))
    unsampled_case = next(case for case in study.cases if not case.is_sampled)
    tab = open_tab(case=unsampled_case.id)
    assert f"Record {unsampled_case.name}" in tab.text
    tab.click_button("Explain this case")
    tab.finish_jobs()
    assert "adjusted agreement of" in tab.text
    tab.open_page("performance")
    tab.click_button("The commonest error")
    assert "Words that drive it most often" in tab.text
    tab.open_page("agreement")
    assert "Over 10 abstracts drawn at random" in tab.text
    for title, expected in {
        "Method pairs": "All pairs",
        "Length and k": "Distinct words in the abstract",
        "Function words": "Words that two methods share",
        "Which to believe": "has had the faithfulness check",
    }.items():
        tab.set_containers(agreement_tab=title)
        figures = "".join(chart.proto.spec for chart in tab.app.get("plotly_chart"))
        assert expected in tab.text + figures
