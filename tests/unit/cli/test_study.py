import csv
import io

import pytest

from tests.support.files import read_all_bytes, write_table
from tests.support.texts import make_rows
from xai_core import api


@pytest.fixture
def run_arguments(table_file, model_options):
    return "study", "run", table_file, "--name", "ward", *model_options


def get_summary_row(run_cli, name):
    [row] = (line for line in run_cli("study", "list")[1].splitlines() if line.startswith(name))
    return row.split()


def test_run_study_json_equals_show_study_json(run_cli_json, run_arguments):
    [record] = run_cli_json(*run_arguments)
    assert record["source"] == "ward.csv"
    assert record["command"].startswith("xai-audit study run ")
    assert run_cli_json("study", "show", "ward") == [record]


def test_run_study_estimate_leaves_study_unfinished(run_cli, run_arguments):
    status, stdout, stderr = run_cli(*run_arguments, "--estimate")
    assert status == 0
    assert stdout == ""
    assert "3 to classify" in stderr
    assert get_summary_row(run_cli, "ward")[-3:] == ["unfinished", "0", "0"]
    assert run_cli(*run_arguments, "--explain", 1)[1].startswith("Study ward\n")
    assert get_summary_row(run_cli, "ward")[-3:] == ["finished", "3", "1"]


def test_run_study_maps_labels_and_counts_unmapped(
    run_cli, run_cli_json, run_arguments, table_file, fake_classifier, capsys
):
    labels = "CVD", "belly", "lump", "renal", "renal"
    rows = [(*row[:2], label) for row, label in zip(make_rows(5), labels, strict=True)]
    write_table(table_file, rows)
    stderr_by_batch = []
    fake_classifier.before_batch = lambda: stderr_by_batch.append(capsys.readouterr().err)
    run_cli(*run_arguments, "--map-label", "Belly=digestive", "--map-label", "lump=neoplasms")
    assert "record counts: renal (2). Map each with --map-label" in stderr_by_batch[0]
    [record] = run_cli_json("study", "show", "ward")
    expected_labels = ["cardiovascular", "digestive", "neoplasms", "renal", "renal"]
    assert [case["true_labels"][0] for case in record["cases"]] == expected_labels
    assert [row.values for row in api.iter_final_labels("ward")] == rows


def test_run_study_lists_records_without_result(run_cli, run_cli_json, run_arguments, table_file):
    write_table(table_file, [*make_rows(1), ("empty", "", ""), ("stop", "the of", "")])
    assert "stop is left out: The text has only stop words" in run_cli(*run_arguments)[2]
    [record] = run_cli_json("study", "show", "ward")
    assert {problem["id"] for problem in record["problems"]} == {"empty", "stop"}


def test_run_study_erased_text_needs_restore_erased(run_cli, run_cli_json, run_arguments, home):
    run_cli(*run_arguments)
    run_cli("review", "erase", "r1", "--study", "ward", "--reviewer", "first")
    assert "--restore-erased" in run_cli(*run_arguments, "--name", "second")[2]
    assert make_rows(2)[1][1].encode() not in read_all_bytes(home)
    [record] = run_cli_json(*run_arguments, "--name", "third", "--restore-erased")
    assert [case["id"] for case in record["cases"]] == ["r0", "r1", "r2"]


def test_show_study_csv_has_texts(run_cli, run_arguments):
    run_cli(*run_arguments)
    rows = csv.DictReader(io.StringIO(run_cli("study", "show", "ward", "--csv")[1]))
    assert [row["text"] for row in rows] == [text for _, text, _ in make_rows(3)]


def test_list_studies_includes_bundled_studies(run_cli):
    assert get_summary_row(run_cli, "fast") == ["fast", "fast", "bundled", "1,000", "100"]


def test_delete_study_removes_study(run_cli, run_failing_cli, run_arguments):
    run_cli(*run_arguments)
    assert run_cli("study", "delete", "ward")[2] == "Deleted the study 'ward'.\n"
    assert "no study 'ward'" in run_failing_cli("study", "show", "ward")


def test_corpus_in_user_directory_is_counted_and_run(
    run_cli, run_cli_json, model_options, tmp_path, monkeypatch
):
    rows = [(1, "Melanoma"), (3, "Stroke")]
    path = write_table(
        tmp_path / "medical_tc_train.csv", rows, ("condition_label", "medical_abstract")
    )
    monkeypatch.setenv("XAI_AUDIT_CORPUS", str(tmp_path))
    assert run_cli("corpus", "--split", "train")[1].endswith(f": 2 abstracts in {path}\n")
    options = "--split", "train", "--name", "public", *model_options
    [record] = run_cli_json("study", "run", "corpus", *options)
    assert [case["id"] for case in record["cases"]] == ["train:0", "train:1"]


def test_show_study_compare_json_adds_comparison(run_cli_json, create_study):
    create_study(3, is_labeled=True)
    [record] = run_cli_json("study", "show", "ward", "--compare", "ward")
    assert record.pop("comparison")["shared_count"] == 3
    assert run_cli_json("study", "show", "ward") == [record]
