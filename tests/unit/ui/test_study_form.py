import pytest

from tests.support.files import write_table
from tests.support.texts import make_rows
from xai_core import api
from xai_core.services.requests import create_request
from xai_core.storage.bundled import read_example_texts
from xai_core.ui.resources import get_study_jobs


@pytest.fixture
def tab(open_tab):
    """The Studies page with the New study dialog open."""
    tab = open_tab("studies")
    tab.click_button("New study")
    return tab


@pytest.fixture
def upload_rows(tab, tmp_path):
    def upload_table(rows, file_name="ward.csv", **options):
        path = write_table(tmp_path / file_name, rows, **options)
        tab.upload_file("CSV", file_name, path.read_text())

    return upload_table


def estimate_study(tab):
    tab.click_button("Estimate the time")
    tab.finish_jobs()


def run_study(tab):
    estimate_study(tab)
    tab.click_button("Start")
    tab.finish_jobs()


def test_study_is_estimated_cancelled_and_resumed_with_one_click(tab, upload_rows, model_gate):
    upload_rows([*make_rows(5), ("stop", "the of and", "general"), ("blank", "", "general")])
    assert tab.get_widget("text_input", "Name").value == "ward"
    tab.set_value("number_input", "Abstracts to explain", 2)
    model_gate.set()
    estimate_study(tab)
    assert "5 to classify and 2 to explain: about" in tab.text
    model_gate.clear()
    tab.click_button("Start")
    assert "It goes on if you leave" in tab.text
    tab.click_button("Cancel")
    assert "This study is unfinished" in tab.text
    model_gate.set()
    tab.click_button("Resume")
    tab.finish_jobs()
    tab.open_page("studies", view="Records and settings")
    assert "5 of 7 abstracts classified, 2 explained, 2 left out" in tab.text
    assert "only stop words" in tab.text
    assert [name for name, _ in api.open_study("ward").problems] == ["stop", "blank"]


def test_study_keeps_other_columns_for_export(tab, upload_rows):
    upload_rows([(*row[:2], "bed 4") for row in make_rows(1)], header=("id", "abstract", "bed"))
    run_study(tab)
    assert [row.values[2] for row in api.iter_final_labels("ward")] == ["bed 4"]


def test_upload_keeps_typed_name(tab, upload_rows):
    tab.set_value("text_input", "Name", "spring audit")
    upload_rows(make_rows(2))
    assert tab.get_widget("text_input", "Name").value == "spring audit"


def test_second_upload_replaces_default_name(tab, upload_rows):
    upload_rows(make_rows(2))
    upload_rows(make_rows(2), "clinic.csv")
    assert tab.get_widget("text_input", "Name").value == "clinic"


@pytest.mark.parametrize(("button", "expected_count"), [("Not now", 0), ("Start", 1)])
def test_reused_name_changes_study_only_on_start(study, tab, upload_rows, button, expected_count):
    upload_rows(make_rows(15))
    tab.set_value("number_input", "Abstracts to explain", 1)
    estimate_study(tab)
    assert "1 to explain" in tab.text
    assert api.open_study("ward").manifest == study.manifest
    tab.click_button(button)
    tab.finish_jobs()
    assert api.open_study("ward").is_finished
    assert len(api.open_study("ward").explained_cases) == expected_count


def test_reused_name_with_other_records_is_rejected(study, tab, upload_rows):
    upload_rows(make_rows(3))
    tab.click_button("Estimate the time")
    assert "has other records or settings" in tab.text
    assert api.open_study("ward").manifest == study.manifest


def test_name_of_running_study_is_rejected(tab, upload_rows, model_gate):
    upload_rows(make_rows(2))
    tab.click_button("Estimate the time")
    job = get_study_jobs()["ward"]
    tab.click_button("New study")
    upload_rows(make_rows(2))
    tab.click_button("Estimate the time")
    assert "The study 'ward' is running" in tab.text
    assert job.is_active
    job.cancel()


def test_invalid_taxonomy_disables_submission(tab, upload_rows):
    upload_rows(make_rows(2))
    tab.upload_file("Your own categories", "kinds.toml", '[classes.a]\nhypothesis = ["A."]')
    assert "kinds.toml" in tab.text
    assert tab.get_widget("button", "Estimate the time").disabled
    assert not tab.get_widget("expander", "Checks, seed").error  # visible while it is collapsed


def test_opening_case_of_other_profile_keeps_default_profile(open_tab, profile):
    text = next(iter(read_example_texts().values()))
    tab = open_tab(case=create_request(text, api.load_profile("fast")).case_id)
    assert tab.session.profile.name == "fast"
    tab.open_page("studies")
    tab.click_button("New study")
    assert tab.get_widget("selectbox", "Model and settings").value == profile.name


def test_unmapped_labels_are_counted_and_can_be_mapped(tab, upload_rows):
    labels = ["Cardio", "belly", "belly", "misc", ""]
    upload_rows([(*row[:2], label) for row, label in zip(make_rows(5), labels, strict=True)])
    assert "Records with a label: 4 of 5." in tab.text
    assert "belly (2), misc (1)" in tab.text
    assert tab.get_widget("selectbox", "Cardio").value == "cardiovascular"
    tab.set_value("selectbox", "belly (2 records)", "digestive")
    assert "record counts: misc (1)." in tab.text
    run_study(tab)
    true_labels = [case.true_label for case in api.open_study("ward").cases]
    assert true_labels == ["cardiovascular", "digestive", "digestive", None, None]
    tab.open_page("performance", study="ward")
    assert "leaves out 2 of 5 records" in tab.text


def test_label_column_can_be_selected(tab, upload_rows):
    upload_rows(make_rows(3), header=("id", "abstract", "diagnosis"))
    assert "Records with a label: 0 of 3." in tab.text
    tab.set_value("selectbox", "Column with the labels", "diagnosis")
    assert "Records with a label: 3 of 3." in tab.text
    run_study(tab)
    assert len(api.open_study("ward").labeled_cases) == 3


def test_format_without_columns_has_no_label_column_menu(tab):
    tab.upload_file("CSV", "refs.ris", "TY  - JOUR\nAB  - Acute hepatitis.\nER  - \n")
    assert "Format: RIS." in tab.text
    assert not tab.list_widgets("selectbox", "Column with the labels")
