import shutil
import stat

import pytest

from xai_core import api


@pytest.fixture
def output_path(tmp_path):
    return tmp_path / "report.html"


def test_write_report_existing_file_becomes_private(run_cli, case_id, output_path):
    output_path.write_text("previous")
    output_path.chmod(0o644)
    assert run_cli("report", case_id, "--out", output_path)[2] == f"Wrote {output_path}.\n"
    assert "cholangiocarcinoma" in output_path.read_text()
    assert stat.S_IMODE(output_path.stat().st_mode) == 0o600


def test_write_report_failed_write_keeps_previous_file(
    run_failing_cli, case_id, output_path, monkeypatch
):
    def fail_fsync(_descriptor):
        raise OSError(28, "No space left on device")

    output_path.write_text("previous")
    monkeypatch.setattr("os.fsync", fail_fsync)
    assert "No space left" in run_failing_cli("report", case_id, "--out", output_path)
    assert output_path.read_text() == "previous"


def test_write_report_stored_case_runs_only_new_results(
    run_cli, case_id, output_path, fake_classifier
):
    fake_classifier.calls.clear()
    run_cli("report", case_id, "--out", output_path)
    assert fake_classifier.calls == []
    assert run_cli("report", case_id, "--out", output_path, "--checks", "flip")[0] == 0
    assert "flip" in api.open_case(case_id).findings


def test_write_report_study_name_reports_study(run_cli, table_file, model_options, output_path):
    run_cli("study", "run", table_file, "--name", "ward", *model_options)
    assert run_cli("report", "ward", "--out", output_path)[0] == 0
    assert "3 of 3 abstracts classified" in output_path.read_text()


def test_write_report_several_abstracts_exits_2(run_cli, table_file, output_path):
    status, _, stderr = run_cli("report", table_file, "--out", output_path)
    assert status == 2
    assert "holds 3 abstracts" in stderr
    assert not output_path.exists()


@pytest.mark.parametrize("name", ["report.pdf", "absent/report.html"])
def test_write_report_invalid_output_path_exits_2(run_failing_cli, tmp_path, name):
    assert "--out must be" in run_failing_cli("report", "fast", "--out", tmp_path / name)


def test_write_report_unit_is_computed_once(run_cli, case_id, output_path, fake_classifier, home):
    arguments = "report", case_id, "--out", output_path, "--unit", "concept"
    assert run_cli(*arguments, "--methods", "occlusion")[0] == 0
    assert list(api.open_case(case_id).select_unit("concept").explanations) == ["occlusion"]
    shutil.rmtree(home / "cache")
    fake_classifier.calls.clear()
    assert run_cli(*arguments)[0] == 0
    assert fake_classifier.calls == []
    assert "Neoplasm Metastasis" in output_path.read_text()


def test_write_report_without_unit_uses_only_stored_unit(
    run_cli, run_cli_json, abstract_file, model_options, output_path
):
    options = "--unit", "concept", "--methods", "occlusion", *model_options
    [record] = run_cli_json("explain", abstract_file, *options)
    assert run_cli("report", record["case"], "--out", output_path)[0] == 0
    assert "Not explained" not in output_path.read_text()
