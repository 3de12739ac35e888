"""The options and output keys of the review workflow, which scripts rely on."""

import json

import pytest

from tests.contract.frozen import collect_key_paths
from tests.contract.test_command_line import get_actions
from tests.support.texts import ABSTRACT, make_abstracts
from xai_core import api

OPTIONS = {
    "explain": "--unit",
    "report": "--unit",
    "study policy": "NAME --max-error --remove --json",
    "study export": "NAME --out",
    "review list": "--reviewer",
    "review sample": "NAME --size --reviewers --seed --cancel --json",
    "review adjudicate": "CASE --reviewer --label --note",
    "review undo": "CASE --reviewer",
    "risk fit": "STUDY --adopt --json",
    "risk show": "STUDY --json",
    "risk reset": "STUDY",
    "mesh compile": "SOURCE OUTPUT",
}
KEY_PATHS = {
    "study show paper --compare paper": (
        "cases[].error_risk cases[].labels review.kappa review.accuracy policy "
        "comparison.shared_count comparison.accuracy_difference comparison.interval "
        "comparison.better"
    ),
    "study policy fast --max-error 0.01": (
        "max_error threshold accepted_count error_upper_bound sample_size"
    ),
    "review list --study paper --limit 1": "error_risk final_label",
}


def list_missing_paths(record, key_paths):
    return sorted({f".{path}" for path in key_paths.split()} - collect_key_paths(record))


@pytest.mark.parametrize("command", OPTIONS)
def test_command_accepts_options(command):
    assert set(OPTIONS[command].split()) - get_actions(command).keys() == set()


@pytest.mark.parametrize("command", KEY_PATHS)
def test_bundled_study_json_has_keys(run_cli_json, command):
    [record] = run_cli_json(*command.split())
    assert list_missing_paths(record, KEY_PATHS[command]) == []


def test_classify_and_explain_json_have_keys(
    run_cli_json, fake_classifier, fake_directory, tmp_path
):
    (tmp_path / "trial.txt").write_text(ABSTRACT)
    arguments = tmp_path / "trial.txt", "--model", fake_directory
    concept_keys = ["id", "name", "start", "end", "classes", "negated"]
    key_paths = "labels error_risk suggested_label risk_reason "
    key_paths += " ".join(f"concepts[].{key}" for key in concept_keys)
    assert list_missing_paths(run_cli_json("classify", *arguments)[0], key_paths) == []
    [record] = run_cli_json("explain", *arguments, "--unit", "sentence", "--methods", "occlusion")
    assert list_missing_paths(record, f"{key_paths} unit words concept_agreement") == []


def test_review_sample_json_has_keys(run_cli_json, fake_profile):
    api.run_study("ward", make_abstracts(1), api.Design(fake_profile))
    [record] = run_cli_json("review", "sample", "ward", "--size", 1, "--reviewers", "a,b")
    assert list(record) == ["id", "case"]


def test_study_export_has_columns(run_cli, tmp_path):
    run_cli("study", "export", "paper", "--out", tmp_path / "labels.jsonl")
    record = json.loads((tmp_path / "labels.jsonl").read_text("utf-8").partition("\n")[0])
    key_paths = "id case model_label error_risk final_label review_status decided_by"
    assert list_missing_paths(record, key_paths) == []
