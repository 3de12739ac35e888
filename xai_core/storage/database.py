"""The SQLite file that holds cases, studies and the review log."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Protocol

import msgspec

from xai_core.errors import StorageError
from xai_core.storage.files import TEMPORARY_PREFIX, create_temporary_file
from xai_core.storage.format_v1 import encode_json
from xai_core.storage.migrations import (
    FORMAT_VERSION,
    create_memory_database,
    migrate_database,
    read_format_version,
)

DATABASE_NAME = "audit.sqlite3"
BUSY_TIMEOUT_SECONDS = 60

_PRAGMAS = """PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;
              PRAGMA synchronous = EXTRA; PRAGMA temp_store = MEMORY"""

_REVISION_SETTING = "revision"


class Indexer(Protocol):
    """Maintains the derived tables."""

    def is_stale(self, connection: sqlite3.Connection) -> bool:
        """Return whether `refresh_index` has work to do in `connection`."""

    def refresh_index(self, connection: sqlite3.Connection) -> None:
        """Bring the derived tables up to date, within `connection`'s transaction."""


class Database:
    """The database at `path`. Each transaction opens a connection, so any thread may use it.

    It uses SQLite's rollback journal, because a write-ahead log would retain erased text. The file
    is created by the first write. A marker file beside it records that it has existed, so that a
    deleted database is reported and not replaced by an empty one.
    """

    def __init__(self, path: Path, *, use_marker: bool = True) -> None:
        self.path = path
        self._marker_path = path.with_suffix(".created") if use_marker else None
        self._indexer: Indexer | None = None

    def set_indexer(self, indexer: Indexer) -> None:
        """Have `indexer` refresh the derived tables at the end of every write transaction."""
        self._indexer = indexer

    @contextmanager
    def begin_indexed_read(self) -> Iterator[sqlite3.Connection]:
        """Yield as `begin_read` does, after refreshing an index that an upgrade left stale."""
        with self.begin_read() as connection:
            if not (self._indexer and self._indexer.is_stale(connection)):
                yield connection
                return
        with self.begin_write():
            pass
        with self.begin_read() as connection:
            yield connection

    def get_revision(self) -> str:
        """Return a value that changes with every write, for keying cached query results."""
        with self.begin_indexed_read() as connection:
            return read_setting(connection, _REVISION_SETTING, "")

    @contextmanager
    def begin_read(self) -> Iterator[sqlite3.Connection]:
        """Yield a connection with a consistent view. Before the first write, it is empty."""
        with self.open_connection(create=False) as connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def begin_write(self) -> Iterator[sqlite3.Connection]:
        """Yield a connection with the write lock. The block's changes are atomic and durable."""
        with self.open_connection(create=True) as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            if self._indexer:
                self._indexer.refresh_index(connection)
            write_setting(connection, _REVISION_SETTING, os.urandom(8).hex())
            connection.commit()

    def fetch_rows(self, query: str, *parameters: object) -> list[Any]:
        """Return all rows of `query`, run with `parameters`."""
        with self.begin_read() as connection:
            return connection.execute(query, parameters).fetchall()

    def get_setting[T](self, name: str, default: T) -> T:
        """Return the setting `name`, which has the type of `default`, or else `default`."""
        with self.begin_read() as connection:
            return read_setting(connection, name, default)

    def set_setting(self, name: str, value: object) -> None:
        """Store the JSON-serializable `value` as the setting `name`."""
        with self.begin_write() as connection:
            write_setting(connection, name, value)

    def require_file(self) -> None:
        """Raise StorageError unless the database file exists."""
        if not self.path.exists():
            with self.begin_read():  # reports a deleted database, with its remedy
                raise StorageError(f"There is no database at {self.path}: nothing is stored.")

    @contextmanager
    def open_connection(self, *, create: bool) -> Iterator[sqlite3.Connection]:
        """Yield an autocommit connection at the current format. `create` creates a missing file.

        Raises:
            StorageError: The file is deleted, damaged, foreign, too new, or not writable.
        """
        try:
            with closing(self._connect(create)) as connection:
                yield connection
        except (OSError, sqlite3.Error, msgspec.DecodeError) as error:
            is_damaged = type(error) is sqlite3.DatabaseError  # subclasses mean full or busy
            remedy = self._describe_remedy() if is_damaged else "Nothing was changed."
            raise StorageError(
                f"The database {self.path} cannot be used: {error}. {remedy}"
            ) from error

    def _connect(self, create: bool) -> sqlite3.Connection:
        has_marker = self._marker_path is not None and self._marker_path.exists()
        if not self.path.exists():
            if has_marker:
                raise StorageError(
                    f"The database {self.path} is missing. {self._describe_remedy()}"
                )
            if not create:
                return create_memory_database()
            self._create_file()
        connection = sqlite3.connect(
            f"{self.path.absolute().as_uri()}?mode=rw",
            timeout=BUSY_TIMEOUT_SECONDS,
            isolation_level=None,
            uri=True,
        )
        try:
            connection.executescript(_PRAGMAS)
            self._upgrade_format(connection)
        except BaseException:
            connection.close()
            raise
        if self._marker_path and not has_marker:
            with suppress(OSError):  # a read-only directory can still be read
                self._marker_path.touch(0o600)
        return connection

    def _create_file(self) -> None:
        """Link a complete database into place, so that an empty file is never a valid one."""
        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with create_temporary_file(self.path.parent) as temporary_path:
            with closing(sqlite3.connect(temporary_path, isolation_level=None)) as connection:
                migrate_database(connection)
            with suppress(FileExistsError):  # another process was first
                self.path.hardlink_to(temporary_path)

    def _upgrade_format(self, connection: sqlite3.Connection) -> None:
        version = read_format_version(connection)
        if version < 1:
            raise StorageError(
                f"{self.path} is empty or is not an xai-audit database. {self._describe_remedy()}"
            )
        if version > FORMAT_VERSION:
            raise StorageError(
                f"The database {self.path} has format {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade xai-audit."
            )
        if version < FORMAT_VERSION:
            if self._marker_path:  # a staged copy of a backup needs no backup of its own
                self._back_up_format(connection, version)
            migrate_database(connection)

    def _back_up_format(self, connection: sqlite3.Connection, version: int) -> None:
        with create_temporary_file(self.path.parent) as temporary_path:
            with closing(sqlite3.connect(temporary_path)) as backup:
                connection.backup(backup)
                is_current = read_format_version(backup) != version  # another process was first
            if not is_current:
                temporary_path.replace(self.path.with_suffix(f".format-{version}.sqlite3"))

    def delete_copies(self) -> None:
        """Delete the backups that migrations took, and the files that killed processes left."""
        for pattern in (f"{self.path.stem}.format-*", f"{TEMPORARY_PREFIX}*"):
            for path in self.path.parent.glob(pattern):
                path.unlink(missing_ok=True)

    def _describe_remedy(self) -> str:
        if self._marker_path is None:
            return "Nothing was changed."
        return (
            "Restore a backup with 'xai-audit restore FILE', or move "
            f"{self.path.parent} elsewhere to start with an empty database."
        )


def read_setting[T](connection: sqlite3.Connection, name: str, default: T) -> T:
    """Return `connection`'s setting `name`, which has the type of `default`, or else `default`."""
    row = connection.execute("SELECT json FROM settings WHERE name = ?", (name,)).fetchone()
    return msgspec.json.decode(row[0], type=type(default)) if row else default


def write_setting(connection: sqlite3.Connection, name: str, value: object) -> None:
    """Store `value` as the setting `name`, within `connection`'s transaction."""
    connection.execute("REPLACE INTO settings VALUES (?, ?)", (name, encode_json(value)))
