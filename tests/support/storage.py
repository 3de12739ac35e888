"""Direct access to a test's database, and second processes that write to it."""

import sqlite3
import subprocess
import sys
from contextlib import closing

from xai_core import api
from xai_core.services.requests import create_request
from xai_core.storage.bundled import read_example_texts

CASE_ID = create_request(next(iter(read_example_texts().values())), api.load_profile()).case_id
WRITER = f"""
import sys
from xai_core import api
for index in range(int(sys.argv[2])):
    print(api.decide({CASE_ID!r}, sys.argv[1], "ambiguous", f"note {{index}}").number, flush=True)
"""


def get_database_path(home):
    return home / "data" / "audit.sqlite3"


def run_sql(home, script):
    """Run `script` on the database under `home`, as a tool other than xai-audit would."""
    with closing(sqlite3.connect(get_database_path(home))) as connection:
        connection.executescript(script)


def start_python(program, *arguments):
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def start_writer(reviewer, entry_count, preamble=""):
    return start_python(preamble + WRITER, reviewer, entry_count)
