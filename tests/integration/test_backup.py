"""Backing up and restoring the database."""

import stat

import pytest

from tests.support.files import read_all_bytes
from tests.support.storage import CASE_ID, get_database_path, run_sql, start_writer
from tests.support.texts import ABSTRACT, make_abstracts
from xai_core import api


@pytest.fixture
def backup_path(tmp_path):
    return tmp_path / "backup.sqlite3"


def test_backup_during_writes_restores_verifiable_log(tmp_path, backup_path, monkeypatch):
    with start_writer("first", 10**6) as process:
        acknowledged_count = [int(process.stdout.readline()) for _ in range(5)][-1]
        api.write_backup(backup_path)
        process.kill()
    assert stat.S_IMODE(backup_path.stat().st_mode) == 0o600
    monkeypatch.setenv("XAI_AUDIT_HOME", str(tmp_path / "other"))
    api.restore_backup(backup_path)
    assert api.verify_log().entry_count >= acknowledged_count


@pytest.mark.parametrize(
    "content", [None, b"", b"damaged" * 999], ids=["deleted", "empty", "damaged"]
)
def test_restore_replaces_lost_database(home, fake_profile, backup_path, content):
    study = api.run_study("ward", make_abstracts(3), api.Design(fake_profile, explain=1))
    head = api.flag(study.cases[0].id, "first").chain
    api.write_backup(backup_path)
    path = get_database_path(home)
    path.unlink()
    if content is not None:
        path.write_bytes(content)
    api.restore_backup(backup_path, replace=bool(content))
    assert api.verify_log(head).entry_count == 1
    assert api.open_study("ward").cases == study.cases


def test_restore_over_existing_database_requires_replace(backup_path):
    api.flag(CASE_ID, "first")
    api.write_backup(backup_path)
    api.flag(CASE_ID, "second")
    with pytest.raises(api.InputError, match="--replace"):
        api.restore_backup(backup_path)
    assert len(api.review_log()) == 2
    api.restore_backup(backup_path, replace=True)
    assert [entry.reviewer for entry in api.review_log()] == ["first"]


def test_restore_keeps_later_erasures(home, fake_profile, backup_path):
    case = api.explain(ABSTRACT, fake_profile)
    api.write_backup(backup_path)
    api.erase(case.id, "first")
    api.restore_backup(backup_path, replace=True)
    assert b"cholangiocarcinoma" not in read_all_bytes(home)
    assert [entry.action for entry in api.review_log()] == ["erase"]
    assert api.review_queue() == []


@pytest.mark.parametrize("damage", ["empty", "text", "truncated", "tampered"])
def test_restore_rejects_invalid_backup_and_changes_nothing(home, backup_path, damage):
    api.flag(CASE_ID, "first")
    path = get_database_path(home)
    if damage == "tampered":
        run_sql(home, "UPDATE log_contents SET remarks = '{}'")
    contents = {"empty": b"", "text": b"id,abstract\n" * 99, "truncated": path.read_bytes()[:9000]}
    backup_path.write_bytes(contents.get(damage, path.read_bytes()))
    before = read_all_bytes(home)
    with pytest.raises(api.StorageError, match="cannot be restored"):
        api.restore_backup(backup_path, replace=True)
    assert read_all_bytes(home) == before


def test_backup_onto_database_is_rejected(home):
    api.flag(CASE_ID, "first")
    with pytest.raises(api.InputError, match="the database itself"):
        api.write_backup(get_database_path(home))
