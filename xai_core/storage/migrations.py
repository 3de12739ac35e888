"""The database's format number, and the scripts that create and upgrade it.

`format_N.sql` upgrades format N - 1 to N. A new database runs all of them.
"""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

FORMAT_VERSION = 2


def read_format_version(connection: sqlite3.Connection) -> int:
    """Return the format of `connection`'s database; 0 if it is empty or another program's."""
    query = """SELECT user_version FROM pragma_user_version, sqlite_schema
               WHERE name = 'log_contents'"""
    row = connection.execute(query).fetchone()
    return row[0] if row else 0


def migrate_database(connection: sqlite3.Connection) -> None:
    """Upgrade `connection`'s database, which may be empty, to FORMAT_VERSION in one transaction."""
    connection.execute("BEGIN IMMEDIATE")
    # Read under the write lock: another process may have just upgraded it.
    for version in range(read_format_version(connection) + 1, FORMAT_VERSION + 1):
        for statement in _read_statements(Path(__file__).with_name(f"format_{version}.sql")):
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {version}")
    connection.commit()


def create_memory_database() -> sqlite3.Connection:
    """Return an autocommit connection to an empty in-memory database of the current format."""
    connection = sqlite3.connect(":memory:", isolation_level=None)
    migrate_database(connection)
    return connection


def _read_statements(path: Path) -> Iterator[str]:
    """Split the script at `path`, because `executescript` would commit the open transaction."""
    statement = ""
    for line in path.read_text("utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
