"""Backing up and restoring the database while other processes use it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from xai_core.errors import InputError, StorageError
from xai_core.storage.database import Database
from xai_core.storage.erasure import delete_text, request_purge
from xai_core.storage.files import create_temporary_file, replace_atomically
from xai_core.storage.format_v1 import ResultCodec
from xai_core.storage.review_log import ReviewLog
from xai_core.storage.tombstones import add_tombstones

_RESTORE_REVIEWER = "xai-audit restore"


def write_backup(database: Database, path: Path) -> None:
    """Write a consistent, owner-only copy of `database` to `path`, replacing it atomically."""
    database.require_file()
    if path.exists() and path.samefile(database.path):
        raise InputError(f"{path} is the database itself. Choose another file for the backup.")
    with replace_atomically(path) as temporary_path, database.begin_read() as connection:
        _copy_database(connection, temporary_path)


def restore_backup(database: Database, path: Path, codec: ResultCodec, *, replace: bool) -> None:
    """Replace the contents of `database` with the backup at `path`, which is not modified.

    Texts that `database` has erased are erased in the restored copy too. `codec` is the log's.

    Raises:
        InputError: `database` is not empty, and `replace` is not set.
        StorageError: The backup is damaged, foreign or too new, or its log does not verify.
    """
    if not path.is_file():
        raise InputError(f"The backup {path} is not a file.")
    if not replace and database.path.exists() and database.path.stat().st_size:
        raise InputError(
            f"Restoring discards all that {database.path} holds. Back it up first if you need it, "
            "and then add --replace."
        )
    try:
        database.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with create_temporary_file(database.path.parent) as staged_path:
            with closing(
                sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)
            ) as source:
                _copy_database(source, staged_path)
            staged = Database(staged_path, use_marker=False)
            _validate_backup(staged, path, codec)
            _install_backup(staged, database)
    except (OSError, sqlite3.Error) as error:
        raise StorageError(f"The backup {path} cannot be restored: {error}.") from error


def _copy_database(source: sqlite3.Connection, target_path: Path) -> None:
    with closing(sqlite3.connect(target_path)) as target:
        source.backup(target)


def _validate_backup(staged: Database, path: Path, codec: ResultCodec) -> None:
    try:
        if staged.fetch_rows("PRAGMA quick_check") != [("ok",)]:
            raise StorageError("It is damaged.")
        ReviewLog(staged, codec).verify_chain()
    except StorageError as error:
        cause = str(error).replace(str(staged.path), str(path))
        raise StorageError(f"The backup {path} cannot be restored. {cause}") from error


def _install_backup(staged: Database, database: Database) -> None:
    try:
        database.require_file()
        tombstones = [key for (key,) in database.fetch_rows("SELECT key FROM tombstones")]
    except StorageError:  # missing or unreadable: no connection can be using it
        database.path.with_name(f"{database.path.name}-journal").unlink(missing_ok=True)
        staged.path.replace(database.path)
        return
    with staged.begin_write() as connection:
        add_tombstones(connection, tombstones)
        query = """SELECT DISTINCT text_hash FROM cases
                   WHERE id IN tombstones OR text_hash IN tombstones
                   UNION SELECT text_hash FROM source_rows WHERE text_hash IN tombstones"""
        for (text_hash,) in connection.execute(query).fetchall():
            delete_text(connection, text_hash, _RESTORE_REVIEWER)
        request_purge(connection)
    with staged.begin_read() as source, database.open_connection(create=False) as target:
        source.backup(target)
