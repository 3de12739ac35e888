"""No command reveals the label, the risk or a decision of a case under blind review."""

import csv

import pytest

from xai_core import api

NOTE = "A revealing note"


@pytest.fixture
def blind_ids(create_study):
    """Five of eight labeled cases are assigned to a and b. Reviewer a has decided the first."""
    create_study(8, is_labeled=True)
    case_ids = [item.case.id for item in api.draw_sample("ward", 5, ["a", "b"])]
    api.flag(case_ids[0], "c", NOTE)
    api.decide(case_ids[0], "a", "nervous", NOTE, {"overlap": True})
    return case_ids


def list_filled_keys(records, blind_ids):
    return {
        key
        for record in records
        if record["case"] in blind_ids
        for key, value in record.items()
        if value not in (None, "")
    }


def parse_csv(document):
    return list(csv.DictReader(document.removeprefix("\ufeff").splitlines()))


def test_json_and_csv_mask_only_blind_cases(run_cli, run_cli_json, blind_ids):
    [study] = run_cli_json("study", "show", "ward")
    case_keys = {"id", "case", "explained", "blind"}
    assert list_filled_keys(study["cases"], blind_ids) == case_keys
    assert sum(case["label"] is not None for case in study["cases"]) == 3
    assert {case["case"] for case in study["cases"] if case["blind"]} == set(blind_ids)
    assert study["review"]["accuracy"] is None
    assert study["review"]["sample"]["pending_counts"] == {"a": 4, "b": 5}
    assert list_filled_keys(run_cli_json("review", "list"), blind_ids) == {*case_keys, "status"}
    rows = parse_csv(run_cli("study", "show", "ward", "--csv")[1])
    assert list_filled_keys(rows, blind_ids) == {"id", "case", "text"}
    entry_keys = {"number", "time", "reviewer", "case", "chain", "erased"}
    assert list_filled_keys(parse_csv(run_cli("review", "export")[1]), blind_ids) == entry_keys
    assert list_filled_keys(run_cli_json("review", "export"), blind_ids) == {*entry_keys, "blind"}


def test_text_output_omits_labels_and_decisions(run_cli, run_failing_cli, blind_ids, tmp_path):
    case = api.open_case(blind_ids[0])
    stdout = run_cli("review", "show", case.id, "--true-label")[1]
    assert " ".join(stdout.split()) == (
        f"{case.name}: blind review The case {case.id} awaits a decision by b. Choose from "
        "neoplasms, digestive, nervous, cardiovascular, general, none, ambiguous, escalate. "
        f"Abstract {case.text}"
    )
    [row] = (line for line in run_cli("review", "list")[1].splitlines() if case.id in line)
    assert row.split() == [case.id, case.name, "b"]
    stdout = run_cli("review", "decide", case.id, "--reviewer", "b", "--label", case.label)[1]
    assert stdout == f"Entry 3, case {case.id}: Recorded under blind review.\n"


def test_write_report_of_blind_case_exits_2(
    run_cli, run_failing_cli, blind_ids, model_options, tmp_path
):
    text_path, output_path = tmp_path / "abstract.txt", tmp_path / "report.html"
    text_path.write_text(api.open_case(blind_ids[0]).text)
    for subject in (blind_ids[0], text_path):
        line = run_failing_cli("report", subject, "--out", output_path, *model_options)
        assert "awaits a blind decision" in line
    assert not output_path.exists()
    assert run_cli("report", "ward", "--out", output_path)[0] == 0
    assert NOTE not in output_path.read_text()


def test_list_queue_puts_blind_cases_last_by_id(run_cli_json, blind_ids):
    def list_ids(*options):
        return [item["case"] for item in run_cli_json("review", "list", *options)]

    ranked_ids = [case.id for case in api.open_study("ward").cases if case.id not in blind_ids]
    for case_id in ranked_ids:
        api.flag(case_id, "c")
    case_ids = list_ids("--study", "ward")
    assert case_ids[3:] == sorted(blind_ids)
    assert list_ids("--offset", 2, "--limit", 3) == case_ids[2:5]
    assert list_ids("--offset", 4, "--limit", 2) == case_ids[4:6]
    assert list_ids("--limit", 2) == case_ids[:2]
    assert list_ids("--flag", "by_person") == case_ids[:3]
    assert list_ids("--status", "decided") == []
    assert list_ids("--reviewer", "B") == blind_ids
    assert list_ids("--reviewer", "a", "--study", "ward", "--limit", 2) == blind_ids[1:3]
    assert list_ids("--reviewer", "c") == []


def test_decide_case_is_logged_blind_only_for_assigned_reviewer(run_cli_json, blind_ids):
    arguments = "review", "decide", blind_ids[0], "--label", "general", "--reviewer"
    entries = [run_cli_json(*arguments, reviewer)[0] for reviewer in ("c", " B", "b")]
    assert [entry["label"] for entry in entries] == [None, None, "general"]
    log = run_cli_json("review", "export")
    assert [entry["seen"]["blind"] for entry in log[2:]] == [False, True, False]


def test_show_study_has_kappa_only_after_last_decision(run_cli_json, create_study):
    create_study(4)
    items = api.draw_sample("ward", 4, ["a", "b"])
    for item, verdict in zip(items, ["nervous", "nervous", "general", "general"], strict=True):
        api.decide(item.case.id, "a", verdict)
    for item, verdict in zip(items, ["nervous", "nervous", "general"], strict=False):
        api.decide(item.case.id, "b", verdict)
    assert run_cli_json("study", "show", "ward")[0]["review"]["kappa"] is None
    api.decide(items[3].case.id, "b", "nervous")
    review = run_cli_json("study", "show", "ward")[0]["review"]
    assert review["kappa"] == pytest.approx(0.5)
    assert review["kappa_interval"] == [None, None]
    assert review["accuracy_sample_size"] == 3
