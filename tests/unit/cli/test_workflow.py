import csv
import json

import pytest

from xai_core import api

SAMPLE = ("review", "sample", "ward")
POLICY = ("study", "policy", "ward")


def test_manage_sample_prints_only_identifiers_and_cancels(run_cli, run_cli_json, create_study):
    identifiers = [{"id": case["id"], "case": case["case"]} for case in create_study(8)]
    sample = run_cli_json(*SAMPLE, "--size", 4, "--reviewers", "a, b")
    assert len(sample) == 4
    assert [record for record in sample if record not in identifiers] == []
    assert run_cli(*SAMPLE, "--size", 4, "--reviewers", "a,b")[1].count("a, b") == 4
    assert run_cli(*SAMPLE, "--cancel")[2] == "Dropped 4 cases from the sample.\n"
    assert run_cli_json(*SAMPLE, "--size", 4, "--reviewers", "a", "--seed", 1) != sample


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((*SAMPLE, "--size", 2), "--reviewers are required"),
        ((*SAMPLE, "--cancel", "--size", 2), "--cancel takes no"),
        ((*SAMPLE, "--cancel"), "no study 'ward'"),
        (POLICY, "no study 'ward'"),
        ((*POLICY, "--max-error", 10), "got 10"),
        ((*POLICY, "--max-error", "nan"), "got nan"),
        ((*POLICY, "--max-error", 0.1, "--remove"), "not allowed"),
        (("study", "export", "ward", "--out", "labels.pdf"), "got '.pdf'"),
    ],
)
def test_workflow_command_invalid_argument_exits_2(run_failing_cli, arguments, expected):
    assert expected in run_failing_cli(*arguments)


def test_manage_policy_certifies_shows_lapses_and_removes(run_cli, run_cli_json, create_study):
    create_study(60)
    assert run_cli_json(*POLICY) == [None]
    assert run_cli_json(*POLICY, "--max-error", 0.2)[0]["threshold"] is None
    items = api.draw_sample("ward", 30, ["a"])
    for item in items:
        api.decide(item.case.id, "a", item.model_verdict)
    [policy] = run_cli_json(*POLICY, "--max-error", 0.2)
    [study] = run_cli_json("study", "show", "ward")
    risks = [case["error_risk"] for case in study["cases"]]
    assert policy["accepted_count"] == sum(risk <= policy["threshold"] for risk in risks)
    assert policy["error_upper_bound"] <= 0.2
    assert policy["sample_size"] == 30
    assert study["policy"] == policy
    assert study["review"]["accuracy"] == 1
    assert run_cli_json(*POLICY) == [policy]
    assert f"accepts {policy['accepted_count']} of 60" in run_cli("study", "show", "ward")[1]
    accepted = run_cli_json("review", "list", "--status", "accepted")
    assert len(accepted) == study["review"]["status_counts"]["accepted"] > 0
    assert len(run_cli_json("review", "list")) == 60 - len(accepted)
    api.adjudicate(items[0].case.id, "c", "ambiguous")
    [lapsed] = run_cli_json(*POLICY)
    assert lapsed["threshold"] is None
    assert lapsed["accepted_count"] == 0
    assert "lapsed" in run_cli(*POLICY)[1]
    run_cli(*POLICY, "--remove")
    assert run_cli_json(*POLICY) == [None]


def test_export_labels_keeps_columns_and_counts_unlabeled_rows(run_cli, create_study, tmp_path):
    first, second = (case["case"] for case in create_study(2))
    api.decide(first, "a", "nervous")
    api.flag(second, "a")
    status, _, stderr = run_cli("study", "export", "ward", "--out", tmp_path / "labels.csv")
    rows = list(csv.DictReader((tmp_path / "labels.csv").read_text("utf-8-sig").splitlines()))
    assert status == 0
    assert stderr.endswith("Rows with no final label: 1 (1 open).\n")
    assert [row["bed"] for row in rows] == ["bed-r0", "bed-r1"]
    assert [row["final_label"] for row in rows] == ["nervous", ""]
    api.decide(second, "a", "none")
    path = tmp_path / "labels.JSONL"
    assert "Every row has" in run_cli("study", "export", "ward", "--out", path)[2]
    assert json.loads(path.read_text().splitlines()[1])["final_label"] == "none"


def test_export_labels_link_to_database_exits_2(run_failing_cli, create_study, home, tmp_path):
    create_study(1)
    path = tmp_path / "labels.csv"
    path.symlink_to(home / "data" / "audit.sqlite3")
    assert "the database" in run_failing_cli("study", "export", "ward", "--out", path)
    assert path.is_symlink()
