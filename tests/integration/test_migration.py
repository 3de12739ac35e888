"""Upgrading a format 1 database: it is backed up first, and a kill at any point loses nothing."""

import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.files import read_all_bytes
from tests.support.storage import get_database_path, start_python
from xai_core import api
from xai_core.storage.migrations import FORMAT_VERSION

FIXTURE_PATH = Path(__file__).parents[1] / "formats" / "1-checks.sqlite3"
KILL_INTERVAL = 9

# For each count, a forked child upgrades a copy and is killed at that SQL statement.
KILLER = """
import itertools, os, shutil, sqlite3, sys
from pathlib import Path
from xai_core import api

fixture_path, root, interval = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
api.open_study("fast")  # the children inherit the imports and the bundled data
connect = sqlite3.connect
for limit in itertools.count(1, interval):
    (data_directory := root / str(limit) / "data").mkdir(parents=True)
    shutil.copyfile(fixture_path, data_directory / "audit.sqlite3")
    if (pid := os.fork()) == 0:
        counter = itertools.count(1)
        def connect_with_kill(*arguments, **options):
            connection = connect(*arguments, **options)
            connection.set_trace_callback(
                lambda _: next(counter) == limit and os.kill(os.getpid(), 9)
            )
            return connection
        sqlite3.connect = connect_with_kill
        os.environ["XAI_AUDIT_HOME"] = str(data_directory.parent)
        api.get_application().studies.list_summaries()
        os._exit(0)
    if os.waitpid(pid, 0)[1] == 0:
        break
"""


def fetch_rows(path, query):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(query).fetchall()


@pytest.fixture
def released_head(home):
    (home / "data").mkdir(parents=True)
    shutil.copyfile(FIXTURE_PATH, get_database_path(home))
    return fetch_rows(get_database_path(home), "SELECT chain FROM log ORDER BY number")[-1][0]


def test_upgrade_backs_up_format_1_and_keeps_log_head(home, released_head):
    assert api.verify_log().head == released_head
    backup_path = home / "data" / "audit.format-1.sqlite3"
    assert fetch_rows(get_database_path(home), "PRAGMA user_version") == [(FORMAT_VERSION,)]
    assert fetch_rows(backup_path, "PRAGMA user_version") == [(1,)]
    assert fetch_rows(backup_path, "SELECT * FROM cases") == fetch_rows(
        get_database_path(home), "SELECT * FROM cases"
    )
    assert stat.S_IMODE(backup_path.stat().st_mode) == 0o600


def test_erasure_after_upgrade_also_removes_backup(home, released_head):
    case = api.review_queue()[0].case
    api.erase(case.id, "a")
    assert case.text.encode() not in read_all_bytes(home)
    assert api.verify_log(released_head).entry_count > 1


def test_upgrade_killed_at_any_statement_loses_nothing(released_head, tmp_path, monkeypatch):
    expected = api.get_application().studies.list_summaries()
    with start_python(KILLER, FIXTURE_PATH, tmp_path / "kills", KILL_INTERVAL) as process:
        assert process.wait() == 0, process.stderr.read()
    versions = set()
    for killed_home in (tmp_path / "kills").iterdir():
        versions.update(fetch_rows(get_database_path(killed_home), "PRAGMA user_version"))
        monkeypatch.setenv("XAI_AUDIT_HOME", str(killed_home))
        assert api.verify_log().head == released_head
        assert api.get_application().studies.list_summaries() == expected
        assert (killed_home / "data" / "audit.format-1.sqlite3").exists()
    assert versions == {(1,), (FORMAT_VERSION,)}


def test_stored_case_of_built_in_profile_gains_risk_without_model(home):
    (home / "data").mkdir(parents=True)
    shutil.copyfile(FIXTURE_PATH.with_name("1.sqlite3"), get_database_path(home))
    cases = api.open_study("examples").cases
    assert cases
    assert all(0 < case.error_risk < 1 for case in cases)
