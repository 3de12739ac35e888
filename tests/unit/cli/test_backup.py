import stat

import pytest

from xai_core import api


@pytest.fixture
def backup_path(run_cli, case_id, tmp_path):
    """A backup with one log entry."""
    api.flag(case_id, "first")
    assert run_cli("backup", tmp_path / "backup.sqlite3")[0] == 0
    return tmp_path / "backup.sqlite3"


def test_write_backup_creates_private_file(backup_path):
    assert stat.S_IMODE(backup_path.stat().st_mode) == 0o600


def test_write_backup_without_database_exits_2(run_failing_cli, tmp_path):
    assert "audit.sqlite3" in run_failing_cli("backup", tmp_path / "backup.sqlite3")


def test_write_backup_missing_directory_exits_2(run_failing_cli, case_id):
    assert "~nouser/x cannot be written" in run_failing_cli("backup", "~nouser/x")


def test_restore_backup_into_new_home(run_cli, backup_path, case_id, tmp_path, monkeypatch):
    monkeypatch.setenv("XAI_AUDIT_HOME", str(tmp_path / "new-home"))
    assert run_cli("restore", backup_path)[0] == 0
    assert [entry.case_id for entry in api.review_log()] == [case_id]


def test_restore_backup_existing_database_needs_replace(
    run_cli, run_failing_cli, backup_path, case_id
):
    api.flag(case_id, "second")
    assert "--replace" in run_failing_cli("restore", backup_path)
    assert api.verify_log().entry_count == 2
    assert run_cli("restore", backup_path, "--replace")[0] == 0
    assert api.verify_log().entry_count == 1


def test_restore_backup_foreign_file_keeps_database(run_failing_cli, backup_path):
    backup_path.write_text("not a database")
    assert str(backup_path) in run_failing_cli("restore", backup_path, "--replace")
    assert api.verify_log().entry_count == 1
