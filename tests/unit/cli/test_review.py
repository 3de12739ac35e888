import pytest

from tests.support.files import read_all_bytes, write_table
from tests.support.texts import make_rows
from xai_core import api
from xai_core.storage.bundled import read_example_texts

REVIEWER = ("--reviewer", "first")


@pytest.fixture
def run_arguments(table_file, model_options):
    return "study", "run", table_file, "--name", "ward", *model_options


def test_list_queue_filters_by_status_and_flag(run_cli, run_cli_json, case_id):
    run_cli("review", "flag", case_id, *REVIEWER)
    [item] = run_cli_json("review", "list", "--status", "open", "--flag", "by_person")
    assert item["case"] == case_id
    assert run_cli_json("review", "list", "--status", "decided") == []
    assert run_cli_json("review", "list", "--flag", "low_agreement") == []
    _, stdout, stderr = run_cli("review", "list")
    assert case_id in stdout
    assert stderr == "1 of 1 case listed.\n"


def test_show_case_prints_true_label_only_on_request(run_cli, run_cli_json, run_arguments):
    case_id = run_cli_json(*run_arguments)[0]["cases"][1]["case"]
    assert "Label on record" not in run_cli("review", "show", case_id)[1]
    assert "Label on record\n  digestive" in run_cli("review", "show", case_id, "--true-label")[1]


def test_show_case_disputed_lists_each_decision(run_cli, case_id):
    run_cli("review", "decide", case_id, *REVIEWER, "--label", "nervous", "--note", "A note")
    run_cli("review", "decide", case_id, "--reviewer", "second", "--label", "digestive")
    stdout = run_cli("review", "show", case_id)[1]
    assert "Reviewers disagree." in stdout
    assert "A note" in stdout


def test_decide_case_records_patterns(run_cli_json, case_id):
    patterns = "--confirm", "overlap,incoherence", "--reject", "hypersensitivity"
    [entry] = run_cli_json("review", "decide", case_id, *REVIEWER, "--label", "none", *patterns)
    assert entry["patterns"] == {"overlap": True, "incoherence": True, "hypersensitivity": False}


def test_decide_case_conflicting_patterns_exits_2(run_failing_cli):
    options = "--label", "none", "--confirm", "overlap", "--reject", "overlap"
    line = run_failing_cli("review", "decide", "0" * 16, *REVIEWER, *options)
    assert "both confirmed and rejected" in line


def test_erase_case_private_text_has_no_notice(run_cli, case_id, home):
    status, stdout, stderr = run_cli("review", "erase", case_id, *REVIEWER)
    assert status == 0
    assert stdout.startswith(f"Entry 1, case {case_id}: ")
    assert stderr == ""
    assert b"cholangiocarcinoma" not in read_all_bytes(home)


def test_erase_case_bundled_text_says_text_stays(run_cli):
    case_id = api.explain(next(iter(read_example_texts().values()))).id
    run_cli("review", "flag", case_id, *REVIEWER)
    status, _, stderr = run_cli("review", "erase", case_id, *REVIEWER)
    assert status == 0
    assert "public" in stderr
    assert "stays" in stderr


@pytest.mark.parametrize("text", [make_rows(1)[0][1], "the of"], ids=["unclassified", "rejected"])
def test_erase_case_with_study_erases_record(run_cli, run_arguments, table_file, home, text):
    write_table(table_file, [("MRN-1", text, ""), ("MRN-2", "Melanoma", "")])
    run_cli(*run_arguments, "--estimate")
    assert run_cli("review", "erase", "MRN-1", "--study", "ward", *REVIEWER)[0] == 0
    stored_bytes = read_all_bytes(home)
    assert b"MRN-1" not in stored_bytes
    assert make_rows(1)[0][1].encode() not in stored_bytes
    assert b"MRN-2" in stored_bytes


def test_erase_case_unknown_record_exits_2(run_cli, run_failing_cli, run_arguments):
    run_cli(*run_arguments)
    assert "no record 'r9'" in run_failing_cli(
        "review", "erase", "r9", "--study", "ward", *REVIEWER
    )


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_export_log_writes_entry_before_reading_next(
    run_cli, application, case_id, monkeypatch, capsys, options
):
    api.flag(case_id, "first")
    [entry] = api.review_log()
    stdout_after_first = []

    def iter_entries():
        yield entry
        stdout_after_first.append(capsys.readouterr().out)

    monkeypatch.setattr(application.reviews, "iter_entries", iter_entries)
    run_cli("review", "export", *options)
    assert entry.chain in stdout_after_first[0]


def test_verify_log_checks_head(run_cli, run_failing_cli, case_id):
    head = api.flag(case_id, "first").chain
    assert run_cli("review", "verify", "--head", head)[1].endswith(f"{head}\n")
    assert "head" in run_failing_cli("review", "verify", "--head", "f" * 64)


def test_verify_log_without_database_exits_2(run_failing_cli):
    assert "audit.sqlite3" in run_failing_cli("review", "verify")


def test_show_rules_percentile_applies_to_same_output(run_cli):
    assert "35%" in run_cli("review", "rules", "--percentile", 35)[1].split("\n\n")[0]
    assert api.agreement_rule(api.load_profile()).percentile == 35


def test_adjudicate_case_settles_dispute_until_undone(run_cli, run_cli_json, case_id):
    api.decide(case_id, "second", "nervous")
    api.decide(case_id, "third", "digestive")
    options = *REVIEWER, "--label", "general", "--note", "Neither"
    [entry] = run_cli_json("review", "adjudicate", case_id, *options)
    assert entry["note"] == "Neither"
    assert run_cli_json("review", "list")[0]["final_label"] == "general"
    assert "Final label: General." in run_cli("review", "show", case_id)[1]
    assert run_cli_json("review", "undo", case_id, *REVIEWER)[0]["action"] == "undo"
    [item] = run_cli_json("review", "list")
    assert item["status"] == "disputed"
    assert item["final_label"] is None


def test_undo_entry_without_entry_exits_2(run_failing_cli, case_id):
    assert "no entry" in run_failing_cli("review", "undo", case_id, *REVIEWER)
