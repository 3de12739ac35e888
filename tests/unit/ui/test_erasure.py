"""An erased text leaves every open tab, and returns only on confirmation."""

import pytest

from tests.support.files import read_all_bytes
from tests.support.texts import ABSTRACT, OTHER_ABSTRACT, PUBMED_RECORD, make_abstracts
from xai_core import api
from xai_core.services.requests import create_request
from xai_core.storage.bundled import read_example_texts

MARKER = "cholangiocarcinoma"  # occurs in ABSTRACT only
TABLE = f'id,abstract\nMRN-1,"{ABSTRACT}"\nMRN-2,{OTHER_ABSTRACT}\n'


def assert_text_absent(tab, home):
    tab.finish_jobs()
    assert MARKER not in tab.text
    assert MARKER.encode() not in read_all_bytes(home)


@pytest.mark.parametrize(
    "interact",
    [
        lambda tab: tab.run(),
        lambda tab: tab.set_value("segmented_control", "Profile", "paper"),
        lambda tab: tab.set_value("selectbox", "Class explained", "nervous"),
        lambda tab: tab.click_button("Check: faithfulness"),
        lambda tab: tab.click_button("Explain"),
        lambda tab: tab.click_button("Flag it"),
    ],
    ids=["rerun", "profile", "target", "check", "explain", "flag"],
)
def test_interaction_after_erasure_in_other_tab_drops_text(open_tab, home, interact):
    tab = open_tab()
    tab.explain_abstract(PUBMED_RECORD)
    tab.set_containers(is_checks_open=True)
    api.erase(tab.app.query_params["case"], "auditor")
    interact(tab)
    assert "has been erased" in tab.text
    assert "Department of Cardiology" not in tab.text
    assert "case" not in tab.app.query_params
    assert_text_absent(tab, home)


def test_resume_after_erasure_starts_no_job(open_tab, case, home, model_gate):
    tab = open_tab(case=case.id, target=case.prediction.ranking[1])
    api.erase(case.id, "auditor")
    tab.get_widget("button", "Explain this case").click()
    tab.run()
    assert tab.session.jobs == set()
    assert_text_absent(tab, home)


@pytest.mark.parametrize("page", ["explain", "review"])
def test_report_download_after_erasure_raises(open_tab, case, page):
    tab = open_tab(page, case=case.id)
    assert MARKER in tab.download_file("Report")
    api.erase(case.id, "auditor")
    with pytest.raises(api.InputError, match="erased"):
        tab.download_file("Report")


def test_study_report_download_after_erasure_omits_record(open_tab, profile):
    abstracts = [api.Abstract("MRN-1", "the of and"), *make_abstracts(2)]
    api.run_study("ward", abstracts, api.Design(profile))
    tab = open_tab("performance", study="ward")
    assert "MRN-1" in tab.download_file("Report")
    api.erase_record("ward", "MRN-1", "auditor")
    assert "MRN-1" not in tab.download_file("Report")


def test_erasure_clears_draft_while_example_is_open(open_tab, home):
    tab = open_tab()
    tab.explain_abstract(ABSTRACT)
    case_id, title = tab.app.query_params["case"], next(iter(read_example_texts()))
    tab.set_value("pills", "Synthetic example", title)
    tab.finish_jobs()
    api.erase(case_id, "auditor")
    assert_text_absent(tab, home)
    assert tab.session.example_title == title


def test_erasure_discards_what_if_draft(open_tab, case, home):
    tab = open_tab(case=case.id)
    tab.set_containers(is_checks_open=True, checks_tab="What if")
    tab.set_value("segmented_control", "How to change it", "Edit the text")
    tab.get_widget("text_area", "Edited abstract").set_value(f"{ABSTRACT} More words.")
    tab.click_button("Score it")
    api.erase(case.id, "auditor")
    assert_text_absent(tab, home)
    assert tab.session.text_edit is None


def test_erasure_closes_uploaded_file(open_tab, case, home):
    tab = open_tab()
    tab.upload_file("CSV", "ward.csv", TABLE)
    assert "MRN-1" in tab.text
    api.erase(case.id, "auditor")
    tab.click_button("Explain this one")
    assert "the file was closed" in tab.text
    assert "MRN-1" not in tab.text
    assert tab.get_widget("file_uploader", "CSV").value is None
    assert_text_absent(tab, home)


@pytest.mark.parametrize("source", ["paste", "file"])
def test_resubmitted_erased_text_is_stored_only_after_confirmation(open_tab, case, home, source):
    api.erase(case.id, "auditor")
    tab = open_tab()
    if source == "paste":
        tab.submit_abstract(ABSTRACT)
    else:
        tab.upload_file("CSV", "ward.csv", TABLE)
        tab.click_button("Explain this one")
    tab.finish_jobs()
    assert "This text was erased earlier" in tab.text
    assert MARKER.encode() not in read_all_bytes(home)
    tab.click_button("Store it again")
    tab.finish_jobs()
    assert api.open_case(case.id).is_explained
    assert "erased earlier" not in tab.text


@pytest.mark.parametrize(("is_confirmed", "expected_count"), [(False, 1), (True, 2)])
def test_new_study_stores_erased_text_only_after_confirmation(
    open_tab, case, is_confirmed, expected_count
):
    api.erase(case.id, "auditor")
    tab = open_tab("studies")
    tab.click_button("New study")
    tab.upload_file("CSV", "ward.csv", TABLE)
    assert "This file holds 1 text erased earlier" in tab.text
    if is_confirmed:
        tab.click_button("Store it again")
    tab.click_button("Estimate the time")
    tab.finish_jobs()
    tab.click_button("Start")
    tab.finish_jobs()
    assert len(api.open_study("ward").cases) == expected_count


def test_erase_dialog_erases_case_and_confirms(open_tab, case, home):
    tab = open_tab(case=case.id)
    tab.open_page("review", case=case.id)
    tab.click_button("Erase")
    assert "removed for good, from every study and profile" in tab.text
    tab.click_button("Erase it")
    assert "reviewer's name" in tab.text
    tab.set_value("text_input", "Your name", "auditor")
    tab.click_button("Erase")
    tab.click_button("Erase it")
    assert "The case is erased." in tab.text
    assert "No case here is waiting" in tab.text
    tab.open_page("explain")
    assert_text_absent(tab, home)


def test_erase_dialog_for_bundled_text_states_that_text_stays(open_tab):
    text = next(iter(read_example_texts().values()))
    case_id = create_request(text, api.load_profile()).case_id
    api.flag(case_id, "first", "A private note.")
    tab = open_tab("review", case=case_id)
    tab.set_value("text_input", "Your name", "auditor")
    tab.click_button("Erase")
    assert "the text and its bundled results stay" in tab.text
    tab.click_button("Erase it")
    assert "The public text stays." in tab.text
    assert api.open_case(case_id).text == text
    assert api.review_log()[0].note == ""


def test_delete_study_confirms_and_closes_its_case_in_other_tab(open_tab, profile, home):
    study = api.run_study("ward", [api.Abstract("MRN-1", ABSTRACT)], api.Design(profile))
    other_tab = open_tab(case=study.cases[0].id)
    tab = open_tab("studies", study="ward", view="Records and settings")
    tab.click_button("Delete")
    assert "A case stays if someone has flagged" in tab.text
    tab.click_button("Delete it")
    assert "The study “ward” is deleted." in tab.text
    other_tab.set_value("segmented_control", "Profile", "paper")
    assert_text_absent(other_tab, home)


@pytest.mark.parametrize("record_id", ["MRN-unclassified", "MRN-rejected"])
def test_erase_record_dialog_erases_record_without_case(open_tab, profile, home, record_id):
    abstracts = [api.Abstract("MRN-unclassified", ABSTRACT), api.Abstract("MRN-rejected", "of the")]
    with api.prepare_study("ward", abstracts, api.Design(profile)):
        assert record_id.encode() in read_all_bytes(home)
    tab = open_tab("studies", study="ward", view="Records and settings")
    tab.click_button("Erase a record")
    tab.set_value("text_input", "Record ID", record_id)
    tab.set_value("text_input", "Your name", "auditor")
    tab.click_button("Erase it")
    assert "The record is erased." in tab.text
    assert record_id not in tab.text
    assert record_id.encode() not in read_all_bytes(home)
