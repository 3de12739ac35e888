"""The database under kills, concurrent writers, a full disk, tampering and damage."""

import sqlite3
import stat
import time
from contextlib import closing
from dataclasses import replace

import pytest

from tests.support.factories import make_case
from tests.support.storage import CASE_ID, get_database_path, run_sql, start_writer
from tests.support.texts import ABSTRACT, make_abstracts
from xai_core import api
from xai_core.domain.prediction import Prediction
from xai_core.storage.format_v1 import encode_prediction
from xai_core.storage.migrations import FORMAT_VERSION


@pytest.fixture
def ward(fake_profile):
    return api.run_study("ward", make_abstracts(3), api.Design(fake_profile, explain=3, checks=()))


def test_concurrent_writers_on_new_database_lose_no_entry():
    names = ["first", "second", "third"]
    for process in [start_writer(name, 25) for name in names]:
        assert process.communicate()[1] == ""
        assert process.returncode == 0
    entries = {(entry.reviewer, entry.note) for entry in api.review_log()}
    assert entries == {(name, f"note {index}") for name in names for index in range(25)}
    assert api.verify_log().entry_count == 75


def test_killed_writer_loses_no_acknowledged_entry():
    for delay in (0, 0.004, 0.011, 0.023):
        with start_writer("first", 10**6) as process:
            acknowledged = [process.stdout.readline()]
            time.sleep(delay)
            process.kill()
            acknowledged += process.stdout.readlines()
        assert api.verify_log().entry_count - int(acknowledged[-1]) in (0, 1)


def test_kill_between_entry_and_contents_stores_neither():
    api.flag(CASE_ID, "first")
    preamble = """
import os, sqlite3
connect = sqlite3.connect
def connect_with_kill(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(lambda sql: "INTO log_con" in sql and os.kill(os.getpid(), 9))
    return connection
sqlite3.connect = connect_with_kill
"""
    with start_writer("second", 1, preamble) as process:
        assert process.communicate()[0] == ""
        assert process.returncode == -9
    assert api.verify_log().entry_count == 1
    assert api.flag(CASE_ID, "first").number == 2


def test_full_disk_raises_and_loses_no_acknowledged_entry(home):
    api.flag(CASE_ID, "first")
    size = get_database_path(home).stat().st_size + 100_000
    preamble = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"
    with start_writer("second", 1000, preamble) as process:
        stdout, stderr = process.communicate()
    assert "StorageError: The database" in stderr
    assert api.verify_log().entry_count == int(stdout.split()[-1])


def test_explain_with_unusable_database_returns_result_and_warns(home, fake_profile, caplog):
    (home / "data").mkdir(parents=True)
    get_database_path(home).write_bytes(b"not a database" * 100)
    assert len(api.explain("Acute hepatitis", fake_profile).explanations) == 5
    assert caplog.text.count("not being stored") == 1
    assert get_database_path(home).read_bytes() == b"not a database" * 100


def test_database_file_is_owner_only(home):
    api.flag(CASE_ID, "first")
    assert stat.S_IMODE(get_database_path(home).stat().st_mode) == 0o600


@pytest.mark.parametrize("statement", ["UPDATE log SET reviewer = 'x'", "DELETE FROM log"])
def test_log_rejects_update_and_delete(home, statement):
    api.flag(CASE_ID, "first")
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        run_sql(home, statement)


@pytest.mark.parametrize(
    ("tampering", "expected"),
    [
        ("UPDATE log SET label = 'nervous' WHERE number = 2", "entry 2 has been changed"),
        ("UPDATE log SET label = x'00' WHERE number = 2", "entry 2 has been changed"),
        ("DELETE FROM log WHERE number = 2", "entry 2 is missing"),
        ("UPDATE log_contents SET remarks = '{}' WHERE number = 1", "entry 1 has had its contents"),
        ("UPDATE log_contents SET remarks = x'ff' WHERE number = 1", "entry 1 has had its"),
        ("UPDATE log_contents SET seen = 'null' WHERE number = 3", "entry 3 has had its contents"),
        ("DELETE FROM log_contents WHERE number = 2", "entry 2 has lost its contents"),
        ("DELETE FROM log WHERE number = 3", "cut or rewritten"),
    ],
)
def test_verify_detects_tampering(home, run_cli, tampering, expected):
    head = [api.decide(CASE_ID, "first", "ambiguous", "why") for _ in range(3)][-1].chain
    assert head in run_cli("review", "verify", "--head", head)[1]
    run_sql(home, f"DROP TRIGGER log_is_not_changed; DROP TRIGGER log_is_not_cut; {tampering}")
    status, _, stderr = run_cli("review", "verify", "--head", head)
    assert status == 2
    assert expected in stderr


def test_newer_format_is_rejected_unmodified(home, run_cli):
    api.flag(CASE_ID, "first")
    run_sql(home, f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before = get_database_path(home).read_bytes()
    status, _, stderr = run_cli("review", "flag", CASE_ID, "--reviewer", "first")
    assert status == 2
    assert "Upgrade xai-audit" in stderr
    assert get_database_path(home).read_bytes() == before


def write_foreign_database(path, user_version):
    path.unlink()
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(f"CREATE TABLE notes (x); PRAGMA user_version = {user_version}")


@pytest.mark.parametrize(
    "damage_file",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(b"S"),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
        lambda path: path.unlink(),
        lambda path: write_foreign_database(path, 0),
        lambda path: write_foreign_database(path, 1),
    ],
    ids=["empty", "one byte", "truncated", "deleted", "foreign", "foreign with version"],
)
def test_lost_database_is_reported_and_never_replaced(home, run_cli, damage_file):
    api.flag(CASE_ID, "first")
    damage_file(path := get_database_path(home))
    before = path.exists() and path.read_bytes()
    for command in (["verify"], ["list"], ["flag", CASE_ID, "--reviewer", "first"]):
        status, stdout, stderr = run_cli("review", *command)
        assert status == 2
        assert stdout == ""
        (line,) = stderr.splitlines()
        assert str(path) in line
        assert "xai-audit restore" in line
    assert (path.exists() and path.read_bytes()) == before


def test_verify_without_database_fails_and_creates_none(home, run_cli):
    assert run_cli("study", "list")[0] == 0
    status, _, stderr = run_cli("review", "verify")
    assert status == 2
    assert "There is no database" in stderr
    assert not get_database_path(home).exists()


@pytest.mark.parametrize("value", [float("nan"), float("inf")])
def test_non_finite_output_is_rejected_before_storage(value):
    prediction = make_case().prediction
    outputs = dict.fromkeys(prediction.outputs, value)
    with pytest.raises(api.ModelError, match="not finite"):
        encode_prediction(Prediction(prediction.taxonomy, outputs))


@pytest.mark.parametrize(
    "assignment",
    ["evidence = '{'", "evidence = x'ff'", "entailments = '[null,null,null,null,null]'"],
)
def test_damaged_case_is_reported_skipped_and_erasable(home, ward, run_cli, caplog, assignment):
    case_id = ward.cases[1].id
    run_sql(home, f"UPDATE cases SET {assignment} WHERE id = '{case_id}'")
    study = api.open_study("ward")
    assert [case.name for case in study.cases] == ["r0", "r2"]
    assert f"review erase {case_id}" in dict(study.problems)["r1"]
    caplog.clear()
    assert {item.case.name for item in api.review_queue("ward")} == {"r0", "r2"}
    assert case_id in caplog.text
    for command in (["study", "list"], ["study", "show", "ward"], ["review", "list"]):
        assert run_cli(*command)[0] == 0
    with pytest.raises(api.StorageError, match="damaged"):
        api.open_case(case_id)
    assert len(api.erase(case_id, "first")) == 1
    assert api.open_study("ward").problems == (("record-2", "Erased."),)


def test_damaged_manifest_is_reported_skipped_and_deletable(
    home, ward, application, run_cli, caplog
):
    run_sql(home, "UPDATE studies SET plan = '{', revision = 0")
    assert application.studies.list_names() == ["fast", "paper"]
    assert "'ward' is damaged" in caplog.text
    assert run_cli("review", "list")[0] == 0
    assert run_cli("study", "show", "ward")[0] == 2
    assert len(api.erase(ward.cases[0].id, "first")) == 1
    assert run_cli("study", "delete", "ward")[0] == 0
    caplog.clear()
    application.studies.list_names()
    assert caplog.text == ""


@pytest.mark.parametrize("value", ["'{'", "x'ff'", "'{}'"])
def test_damaged_log_contents_are_reported_and_erasable(home, fake_profile, run_cli, caplog, value):
    case = api.explain(ABSTRACT, fake_profile)
    api.flag(case.id, "first", "note")
    run_sql(home, f"UPDATE log_contents SET remarks = {value}, seen = {value}")
    assert "damaged" in api.review_log()[0].note
    assert "log entry 1" in caplog.text
    for command in (["list"], ["export"], ["show", case.id]):
        assert run_cli("review", *command)[0] == 0
    assert run_cli("review", "verify")[0] == 2
    api.erase(case.id, "first")
    assert api.verify_log().erased_count == 1


def test_stored_case_with_integer_threshold_keeps_its_id(fake_profile):
    profile = replace(fake_profile, taxonomy=replace(fake_profile.taxonomy, fit_threshold=1))
    case = api.explain(ABSTRACT, profile)
    assert api.open_case(case.id).request.case_id == case.id
