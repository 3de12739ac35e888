"""Flags, decisions, the log and erasure, through the API and the command line."""

import csv
import io
import shutil

import pytest

from tests.support.files import read_all_bytes
from tests.support.pipelines import create_pipeline
from tests.support.texts import ABSTRACT, OTHER_ABSTRACT, make_rows
from xai_core import api
from xai_core.domain.taxonomy import CORPUS_CLASS_KEYS


@pytest.fixture
def case(fake_profile):
    abstract = api.Abstract("trial-7", ABSTRACT, ("digestive",))
    return api.explain(abstract, fake_profile, checks=["patterns"])


def get_status(case):
    return next(item.status for item in api.review_queue() if item.case.id == case.id)


@pytest.mark.usefixtures("fake_classifier")
def test_commands_explain_flag_decide_and_export(run_cli, run_cli_json, fake_directory, tmp_path):
    (path := tmp_path / "trial.txt").write_text(ABSTRACT)
    (explained,) = run_cli_json("explain", path, "--model", fake_directory, "--budget", 16)
    case_id = explained["case"]
    assert run_cli("review", "flag", case_id, "--reviewer", "first", "--note", "Hepatic")[0] == 0
    (listed,) = run_cli_json("review", "list")
    assert listed["case"] == case_id
    assert listed["id"] == "trial"
    assert listed["status"] == "open"
    assert listed["reasons"][0] == "Flagged by first: Hepatic"

    decision = "--reviewer", "second", "--label", "none", "--reject", "overlap"
    assert run_cli("review", "decide", case_id, *decision)[0] == 0
    assert run_cli_json("review", "list", "--status", "open") == []
    assert len(run_cli_json("review", "list")) == 1
    assert "Corrected to No category fits" in run_cli("review", "show", case_id)[1]

    flagged, decided = run_cli_json("review", "export")
    assert flagged["reviewer"] == "first"
    assert flagged["action"] == "flag"
    assert flagged["note"] == "Hepatic"
    assert decided["action"] == "correct"
    assert decided["label"] is None
    assert decided["patterns"] == {"overlap": False}
    snapshot = decided["seen"]
    assert snapshot["text"] == ABSTRACT
    assert snapshot["profile"]["checkpoint"] == explained["model"]
    lime_values = snapshot["evidence"]["explanations"]["lime"]["values"]
    assert lime_values == explained["explanations"]["lime"]["values"]
    assert snapshot["flags"][0]["reason"] == listed["reasons"][0]


def test_each_decision_appends_entry_and_updates_status(case, run_cli):
    other_label = next(key for key in CORPUS_CLASS_KEYS if key != case.label)
    decisions = [
        ("first", case.label, "confirm", "decided"),
        ("second", other_label, "correct", "disputed"),
        ("first", other_label, "correct", "decided"),
        ("third", "escalate", "escalate", "escalated"),
        ("third", "ambiguous", "ambiguous", "disputed"),
    ]
    for reviewer, verdict, expected_action, expected_status in decisions:
        assert api.decide(case.id, reviewer, verdict).action == expected_action
        assert get_status(case) == expected_status
    assert [entry.reviewer for entry in api.review_log()] == [fields[0] for fields in decisions]
    assert "Reviewers disagree" in run_cli("review", "show", case.id)[1]
    api.flag(case.id, "first")
    assert get_status(case) == "disputed"
    api.adjudicate(case.id, "fourth", other_label)
    assert get_status(case) == "decided"
    api.flag(case.id, "first")
    assert get_status(case) == "disputed"


def test_true_label_is_shown_only_on_request(case, run_cli, run_cli_json):
    api.flag(case.id, "first")
    assert "true_labels" not in run_cli_json("review", "list")[0]
    assert "Label on record" not in run_cli("review", "show", case.id)[1]
    assert "Label on record\n  digestive" in run_cli("review", "show", case.id, "--true-label")[1]


def test_command_line_decision_logs_saw_true_label_as_unknown(case, run_cli, run_cli_json):
    run_cli("review", "show", case.id, "--true-label")
    run_cli("review", "decide", case.id, "--reviewer", "first", "--label", "digestive")
    assert [entry["saw_true_label"] for entry in run_cli_json("review", "export")] == [None]


def test_queue_lists_flagged_cases_first_and_marks_unexplained_cases(fake_profile, run_cli):
    abstracts = [api.Abstract(name, text) for name, text, _ in make_rows(12)]
    api.run_study("ward", abstracts, api.Design(fake_profile))
    last_id = api.review_queue("ward")[-1].case.id
    api.flag(last_id, "first")
    queue = api.review_queue("ward")
    assert queue[0].case.id == last_id
    is_flagged = [bool(item.flags) for item in queue]
    assert is_flagged == sorted(is_flagged, reverse=True)
    assert not is_flagged[-1]
    assert "not assessed" in run_cli("review", "list")[1]
    assert "Agreement not assessed" in run_cli("review", "show", last_id)[1]


def test_deleting_cache_loses_no_result_or_decision(case, home, fake_classifier):
    api.decide(case.id, "first", "ambiguous")
    shutil.rmtree(home / "cache")
    fake_classifier.calls.clear()
    reopened = api.open_case(case.id)
    assert reopened.explanations == case.explanations
    assert reopened.patterns == case.patterns
    assert get_status(case) == "decided"
    assert api.verify_log().entry_count == 1
    assert api.explain(ABSTRACT, case.profile).explanations == case.explanations
    assert not fake_classifier.calls


def test_erase_removes_every_trace_except_log_entries(case, fake_profile, home, run_cli):
    reseeded = api.explain(ABSTRACT, fake_profile, seed=5)
    abstracts = [api.Abstract("patient-42", ABSTRACT), api.Abstract("b", OTHER_ABSTRACT)]
    api.run_study("ward", abstracts, api.Design(fake_profile))
    kept = api.explain(OTHER_ABSTRACT, fake_profile)
    api.flag(case.id, "first", "private remark " * 600)
    api.decide(kept.id, "first", "ambiguous", "retained note")
    api.decide(reseeded.id, "second", "escalate", "another private remark")
    traces = [b"cholangiocarcinoma", b"private remark", b"patient-42", b"trial-7"]
    assert [trace for trace in traces if trace in read_all_bytes(home)] == traces

    assert run_cli("review", "erase", case.id, "--reviewer", "third")[0] == 0
    assert [trace for trace in traces if trace in read_all_bytes(home)] == []
    entries = api.review_log()
    assert [entry.note for entry in entries[:3]] == ["", "retained note", ""]
    assert [entry.action for entry in entries[3:]] == ["erase"] * 2
    assert [entry.reviewer for entry in entries[3:]] == ["third"] * 2
    assert {entry.case_id for entry in entries[3:]} == {case.id, reseeded.id}
    assert api.verify_log().entry_count == 5
    assert api.verify_log().erased_count == 2
    assert api.open_study("ward").problems == (("record-1", "Erased."),)
    assert run_cli("review", "flag", case.id, "--reviewer", "first")[0] == 2
    assert create_pipeline().find_case(case.request) is None
    assert api.open_case(kept.id).explanations == kept.explanations


def test_restored_text_has_no_review_history(case):
    api.decide(case.id, "first", "ambiguous")
    api.erase(case.id, "first")
    with pytest.raises(api.ErasedError):
        api.explain(ABSTRACT, case.profile)
    api.explain(ABSTRACT, case.profile, restore_erased=True)
    (item,) = api.review_queue()
    assert item.history == ()
    assert item.status != "decided"
    assert api.verify_log().entry_count == 2


def test_decision_on_erased_case_raises_and_stores_nothing(case, application, home):
    (item,) = api.review_queue()
    api.erase(case.id, "first")
    with pytest.raises(api.InputError, match="erased"):
        application.reviews.record_decision(item, "second", "ambiguous")
    assert b"cholangiocarcinoma" not in read_all_bytes(home)


def test_note_and_reviewer_are_escaped_in_csv_and_html(case, run_cli):
    note = "=SUM(A1)\n'); DROP TABLE log; -- <script>alert(1)</script> 中文"
    api.flag(case.id, "@cmd", note)
    (row,) = csv.DictReader(io.StringIO(run_cli("review", "export")[1].removeprefix("\ufeff")))
    assert row["reviewer"] == "'@cmd"
    assert row["note"] == f"'{note}"
    assert row["text"] == ABSTRACT
    assert api.review_log()[0].note == note
    report = api.case_report(case)
    assert report.count("<script>alert") == 0
    assert report.count("&lt;script&gt;alert") > 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--reviewer", " ", "--label", "nervous"], "reviewer's name"),
        (["--reviewer", "a", "--label", "renal"], "no class 'renal'"),
        (["--reviewer", "a", "--label", "nervous", "--note", "x" * 10_001], "limit is 10,000"),
        (["--reviewer", "a", "--label", "nervous", "--note", "\udcff"], "not valid UTF-8"),
        (["--reviewer", "a", "--label", "nervous", "--confirm", "luck"], "no pattern 'luck'"),
    ],
)
def test_invalid_decision_exits_2_and_logs_nothing(case, run_cli, options, cause):
    status, _, stderr = run_cli("review", "decide", case.id, *options)
    assert status == 2
    assert cause in stderr
    assert api.review_log() == []


def test_note_with_unpaired_surrogate_raises_and_logs_nothing(case):
    with pytest.raises(api.InputError, match="unpaired surrogate"):
        api.decide(case.id, "first", "nervous", note="\udcff")
    assert api.review_log() == []


@pytest.mark.usefixtures("corpus")
def test_reviewed_bundled_case_opens_without_corpus(monkeypatch):
    bundled = api.open_study("fast").explained_cases[0]
    api.decide(bundled.name, "first", "ambiguous")
    monkeypatch.delenv("XAI_AUDIT_CORPUS")
    case = api.open_case(bundled.id)
    assert case.request.text == bundled.text
    assert case.explanations == bundled.explanations
    assert get_status(case) == "decided"
