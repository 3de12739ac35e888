import shutil
import threading
from dataclasses import replace

import pytest

from tests.support.files import read_all_bytes
from tests.support.texts import ABSTRACT, OTHER_ABSTRACT, PUBMED_RECORD
from tests.support.waiting import wait_until
from xai_core import api
from xai_core.checks.registry import CHECKS
from xai_core.domain.check_results import CheckResult
from xai_core.domain.explanation import DEFAULT_METHODS
from xai_core.storage.bundled import read_example_texts

HEADLINE = "adjusted agreement of"
FILE_UPLOADER, TAXONOMY_UPLOADER = "CSV", "Your own categories"


def get_headline(tab):
    (line,) = (line for line in tab.text.splitlines() if HEADLINE in line)
    return line


def test_submit_abstract_stores_case_and_writes_its_id_to_url(open_tab):
    tab = open_tab()
    tab.explain_abstract(ABSTRACT)
    case = api.open_case(tab.app.query_params["case"])
    assert case.text == ABSTRACT
    assert case.is_explained
    assert f"{case.agreement().adjusted:.2f}" in get_headline(tab)


@pytest.mark.parametrize(
    ("text", "reason"),
    [("the and of", "only stop words"), ("cancer, " * 1050, "2,100 tokens")],
    ids=["stop_words", "too_long"],
)
def test_submit_invalid_abstract_shows_reason_and_keeps_draft(open_tab, text, reason):
    tab = open_tab()
    tab.explain_abstract(text)
    assert reason in tab.text
    assert len(tab.app.error) == 1
    assert tab.get_widget("text_area", "Abstract").value == text


def test_submit_pubmed_record_lists_left_out_parts(open_tab):
    tab = open_tab()
    tab.explain_abstract(PUBMED_RECORD)
    assert "See what was left out" in tab.app.expander[0].label
    assert "Department of Cardiology" in tab.app.expander[0].text[0].value
    assert tab.session.request.text == ABSTRACT


def test_upload_without_abstract_column_asks_for_column_and_opens_record(open_tab):
    tab = open_tab()
    tab.upload_file(FILE_UPLOADER, "mine.csv", "id;notes\nA;\nB;Acute hepatitis\n")
    tab.set_value("selectbox", "No column is called abstract. Which holds the abstract", "notes")
    assert "Read 2 records; 1 had no abstract: A. Format: CSV." in tab.text
    tab.click_button("Explain this one")
    tab.finish_jobs()
    assert api.open_case(tab.app.query_params["case"]).name == "B"
    assert tab.get_widget("text_area", "Abstract").value == "Acute hepatitis"


def test_upload_with_repeated_ids_shows_reader_warning(open_tab):
    tab = open_tab()
    tab.upload_file(FILE_UPLOADER, "mine.csv", f"id,abstract\nA,Hepatitis\nA,{OTHER_ABSTRACT}\n")
    assert "Repeated IDs were renamed: A to A-2." in tab.text


def test_open_link_writes_nothing_and_runs_no_model(open_tab, case, home, fake_classifier):
    shutil.rmtree(home / "cache")
    database_bytes, pass_count = read_all_bytes(home / "data"), fake_classifier.pass_count
    tab = open_tab(case=case.id)
    headline = get_headline(tab)
    assert tab.get_widget("text_area", "Abstract").value == ABSTRACT
    assert headline in tab.download_file("Report")
    tab.set_value("slider", "Top words", 19)
    assert "top 19 words" in get_headline(tab)
    tab.open_page("about")
    assert "Limits" in tab.text
    tab.open_page("explain")
    assert "top 19 words" in get_headline(tab)
    assert get_headline(open_tab(case=case.id)) == headline
    assert fake_classifier.pass_count == pass_count
    assert read_all_bytes(home / "data") == database_bytes


def test_open_link_to_unknown_case_shows_error(open_tab):
    assert "There is no case 'absent'" in open_tab(case="absent").text


def test_first_visit_on_default_profile_shows_bundled_example(open_tab, monkeypatch):
    monkeypatch.delenv("XAI_AUDIT_MODEL")
    monkeypatch.delenv("XAI_AUDIT_BUDGET")
    tab = open_tab()
    assert HEADLINE in tab.text
    title = list(read_example_texts())[1]
    tab.set_value("pills", "Synthetic example", title)
    assert tab.session.example_title == title
    assert HEADLINE in tab.text
    assert api.review_queue() == []


def test_cancel_then_resume_finishes_job_while_another_page_is_open(open_tab, profile, model_gate):
    model_gate.set()
    api.classify(ABSTRACT, profile)
    model_gate.clear()
    tab = open_tab()
    tab.submit_abstract(ABSTRACT)
    assert "The work goes on if you leave this page" in tab.text
    tab.click_button("Cancel")
    assert "Agreement not assessed" in tab.text
    tab.click_button("Resume")
    assert tab.list_widgets("button", "Cancel")
    case_id = tab.app.query_params["case"]
    tab.open_page("about")
    model_gate.set()
    wait_until(lambda: not any(job.is_active for job in tab.session.jobs))
    assert api.open_case(case_id).is_explained
    tab.open_page("explain")
    assert HEADLINE in tab.text
    assert tab.app.query_params["case"] == case_id


def test_active_job_shows_time_left(open_tab, fake_classifier, model_gate):
    tab, is_blocked = open_tab(), threading.Event()
    session = tab.session

    def block_once_timed():
        if any(job.progress.seconds_left is not None for job in tuple(session.jobs)):
            is_blocked.set()
            model_gate.wait()

    fake_classifier.before_batch = block_once_timed
    tab.submit_abstract(ABSTRACT)
    wait_until(is_blocked.is_set)
    tab.run()
    assert "s left" in tab.text


def test_stop_background_jobs_cancels_only_earlier_request(open_tab, model_gate):
    tab = open_tab()
    tab.submit_abstract(ABSTRACT)
    tab.submit_abstract(OTHER_ABSTRACT)
    assert "Earlier requests still running in the background: 1." in tab.text
    tab.click_button("Stop them")
    assert [job.request.text for job in tab.session.jobs] == [OTHER_ABSTRACT]


def test_select_target_explains_other_class_and_can_be_cancelled(open_tab, case, model_gate):
    target = case.prediction.ranking[1]
    name = case.profile.taxonomy[target].name
    tab = open_tab(case=case.id)
    tab.set_value("selectbox", "Class explained", target)
    assert f"Why not {name}?" in tab.text
    assert tab.app.query_params["target"] == target
    tab.click_button("Cancel")
    model_gate.set()
    tab.click_button("Resume")
    tab.finish_jobs()
    assert f"Supports {name}" in tab.text


@pytest.mark.parametrize(
    ("title", "button", "expected"),
    [
        ("Which method to believe", "Check: faithfulness", "The consensus ranking"),
        ("Noise or disagreement", "Check: a second seed", "Top words not settled"),
        ("What if", "Check: words that change", "Words that change the label"),
        ("Failure patterns", "Check: failure patterns", "These are suggestions"),
        ("More methods", "Add Integrated Gradients", "is among the methods above"),
    ],
)
def test_run_check_shows_result_and_keeps_headline(open_tab, case, title, button, expected):
    tab = open_tab(case=case.id)
    headline = get_headline(tab)
    tab.set_containers(is_checks_open=True, checks_tab=title)
    assert "passes of the model, or" in tab.text
    assert expected not in tab.text
    tab.click_button(button)
    tab.finish_jobs()
    assert expected in tab.text
    assert get_headline(tab) == headline


def test_registered_check_gets_tab_and_button(open_tab, case, monkeypatch):
    class WordCount(CheckResult, frozen=True):
        key = "word_count"

    spec = replace(
        CHECKS["faithfulness"],
        result_type=WordCount,
        display_name="Word count",
        summary="Count the words.",
        run_check=lambda _context: WordCount(),
    )
    monkeypatch.setitem(CHECKS, spec.key, spec)
    tab = open_tab(case=case.id)
    tab.set_containers(is_checks_open=True, checks_tab="Word count")
    assert "Count the words." in tab.text
    assert tab.list_widgets("button", "Check: word count")


def test_select_measure_and_optional_method_updates_figures(open_tab, profile):
    methods = (*DEFAULT_METHODS, "integrated_gradients")
    tab = open_tab(case=api.explain(ABSTRACT, profile, methods=methods).id)
    tab.set_value("selectbox", "Measure", "rank_correlation")
    assert "Each cell is Spearman" in tab.text
    tab.set_value("segmented_control", "Method", "integrated_gradients")
    assert "miss the logit’s whole change by" in tab.text


def test_edit_text_shows_new_scores_in_page_and_report(open_tab, case, profile):
    tab = open_tab(case=case.id)
    tab.set_containers(is_checks_open=True, checks_tab="What if")
    tab.set_value("segmented_control", "How to change it", "Edit the text")
    tab.get_widget("text_area", "Edited abstract").set_value(OTHER_ABSTRACT)
    tab.click_button("Score it")
    tab.finish_jobs()
    expected_score = api.classify(OTHER_ABSTRACT, profile).prediction.scores["neoplasms"]
    assert f"{expected_score:.3f}" in tab.get_component_data("what_if")["html"]
    assert "With the change" in tab.download_file("Report")
    tab.click_button("Undo all changes")
    assert "With the change" not in tab.text


def test_upload_taxonomy_rejects_invalid_file_and_applies_valid_one(open_tab, case):
    tab = open_tab(case=case.id)
    tab.upload_file(TAXONOMY_UPLOADER, "kinds.toml", '[classes.trial]\nhypothesis = ["A trial."]')
    assert "hypothesis" in tab.app.error[0].value
    assert not tab.list_widgets("button", "Use these categories")
    keys = ["trial", "essay"]
    content = "".join(f'[classes.{key}]\nhypotheses = ["One {key}."]\n' for key in keys)
    tab.upload_file(TAXONOMY_UPLOADER, "kinds.toml", content)
    tab.click_button("Use these categories")
    tab.finish_jobs()
    assert HEADLINE in tab.text
    reloaded_tab = open_tab(**tab.app.query_params)
    assert reloaded_tab.get_widget("selectbox", "Class explained").options == keys


def test_flag_requires_reviewer_name_and_shows_note_literally(open_tab, case):
    note = "=1+1 <b>bold</b> $5 or $6 :red[x]"
    tab = open_tab(case=case.id)
    tab.get_widget("text_area", "What is doubtful?").set_value(note)
    tab.click_button("Flag it")
    assert "reviewer's name" in tab.text
    assert api.review_log() == []
    tab.set_value("text_input", "Your name", "first")
    tab.click_button("Flag it")
    assert f"Flagged by first: {note}" in tab.text
