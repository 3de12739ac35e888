import pytest

from tests.support.concept_cases import CARDIAC_ABSTRACT
from xai_core import api

SUMMED_NOTICE = "Summed from the word explanation"


@pytest.fixture
def cardiac_case(profile):
    return api.explain(CARDIAC_ABSTRACT, profile)


def test_select_concepts_shows_sums_without_model_and_then_runs(
    open_tab, cardiac_case, fake_classifier
):
    tab = open_tab(case=cardiac_case.id)
    fake_classifier.calls.clear()
    tab.set_value("segmented_control", "Explain by", "concept")
    assert tab.app.query_params["unit"] == "concept"
    assert SUMMED_NOTICE in tab.text
    assert "of their top 5 concepts" in tab.text
    assert fake_classifier.calls == []

    tab.click_button("Run on concepts")
    tab.finish_jobs()
    assert SUMMED_NOTICE not in tab.text
    assert "Top 5 concepts, run on concepts" in tab.text
    assert api.open_case(cardiac_case.id).select_unit("concept").is_explained


def test_link_with_unit_opens_its_stored_results_and_checks(open_tab, profile):
    case = api.explain(CARDIAC_ABSTRACT, profile, unit="sentence", checks=["patterns"])
    tab = open_tab(case=case.id, unit="sentence")
    assert tab.session.request.checks == ("patterns",)
    assert "of their top 3 sentences" in tab.text
    assert "Top-3 overlap" in tab.download_file("Report")


@pytest.mark.parametrize("unit", ["concept", "page"])
def test_link_with_unusable_unit_opens_words(open_tab, profile, unit):
    tab = open_tab(case=api.explain("Whisk gently afterwards.", profile).id, unit=unit)
    assert "unit" not in tab.app.query_params
    assert tab.get_widget("segmented_control", "Explain by").options == ["Words", "Sentences"]


def test_select_unit_discards_what_if_draft(open_tab, cardiac_case):
    tab = open_tab(case=cardiac_case.id)
    tab.set_containers(is_checks_open=True, checks_tab="What if")
    tab.session.text_edit.deleted_indices = {30}
    tab.set_value("segmented_control", "Explain by", "sentence")
    assert tab.session.text_edit.deleted_indices == set()
    assert "Click sentences to strike them out" in tab.text


def test_performance_page_has_error_risk_and_further_labels(open_tab):
    tab = open_tab("performance", study="fast")
    tab.set_containers(performance_tab="Error risk")
    assert "AUROC of the top score" in tab.text
    tab.set_containers(performance_tab="Accuracy")
    assert "Recall, any label" in tab.text
