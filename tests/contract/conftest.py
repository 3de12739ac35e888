"""Fixtures for the frozen files in released/ and ../formats/.

Release 0.1.0 wrote released/*.json and the format 1 databases. A failing test means that the code
has broken a released format: those files are never regenerated or edited.
"""

import json
import shutil

import pytest

from tests.contract.frozen import FORMATS_DIRECTORY


@pytest.fixture
def database_path(home):
    return home / "data" / "audit.sqlite3"


@pytest.fixture
def install_database(database_path):
    """Copy the frozen database `name` into the home directory, and return its frozen outputs."""

    def copy_database(name):
        database_path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(FORMATS_DIRECTORY / f"{name}.sqlite3", database_path)
        return json.loads((FORMATS_DIRECTORY / f"{name}.json").read_bytes())

    return copy_database
