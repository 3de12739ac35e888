import pickle
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import diskcache
import pytest

from tests.support.pipelines import create_pipeline
from tests.support.texts import ABSTRACT
from xai_core.services.requests import create_request
from xai_core.storage.disk_cache import DiskCache


class UnpicklingDetector:
    """Creates the file at `path` if it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.fixture
def case_request(fake_profile):
    return create_request(ABSTRACT, fake_profile)


@pytest.fixture
def database_path(home):
    return home / "cache" / "results" / "cache.db"


@pytest.mark.parametrize("damage", ["pickled", "truncated"])
def test_damaged_entry_is_recomputed(
    case_request, database_path, fake_classifier, tmp_path, damage
):
    expected = create_pipeline().run_request(case_request)
    pass_count, marker_path = fake_classifier.pass_count, tmp_path / "unpickled"
    with closing(sqlite3.connect(database_path)) as connection, connection:
        if damage == "pickled":
            row = diskcache.core.MODE_PICKLE, pickle.dumps(UnpicklingDetector(marker_path))
            connection.execute("UPDATE Cache SET mode = ?, value = ?", row)
        else:
            connection.execute("UPDATE Cache SET value = substr(value, 1, length(value) - 3)")
    assert create_pipeline().run_request(case_request) == expected
    assert fake_classifier.pass_count == 2 * pass_count
    assert not marker_path.exists()


def test_corrupt_database_is_replaced(case_request, database_path):
    database_path.parent.mkdir(parents=True)
    database_path.write_bytes(b"not a database" * 999)
    case = create_pipeline().run_request(case_request)
    assert create_pipeline().find_case(case_request) == case


def test_directory_deleted_while_open_is_recreated(case_request, home):
    pipeline = create_pipeline()
    expected = pipeline.run_request(case_request)
    shutil.rmtree(home)
    assert pipeline.run_request(case_request) == expected
    assert create_pipeline().find_case(case_request) == expected


def test_unwritable_directory_warns_once_and_returns_results(case_request, tmp_path, caplog):
    (tmp_path / "file").touch()
    assert create_pipeline(tmp_path / "file").run_request(case_request).is_explained
    assert caplog.text.count("not being cached") == 1


def test_directory_is_private(home, database_path):
    DiskCache(home / "cache").set_many({"key": 1})
    assert stat.S_IMODE(database_path.parent.stat().st_mode) == 0o700


def test_clear_entries_removes_keys_from_files(tmp_path):
    cache = DiskCache(tmp_path)
    cache.set_many({"distinctive-key": 1})
    cache.clear_entries()
    assert cache.get_many(["distinctive-key"]) == {}
    for path in (tmp_path / "results").iterdir():
        assert b"distinctive-key" not in path.read_bytes()
