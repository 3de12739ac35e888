"""Tombstones: the record that a text was erased, which every write and export checks."""

import sqlite3
from collections.abc import Iterable

from xai_core.errors import ErasedError
from xai_core.storage.format_v1 import encode_json

ERASED_PROBLEM = "Erased."  # the `problem` of a study row whose text was erased


def find_tombstones(connection: sqlite3.Connection, keys: Iterable[str]) -> set[str]:
    """Return the case IDs and text hashes among `keys` that are erased in `connection`."""
    query = "SELECT key FROM tombstones WHERE key IN (SELECT value FROM json_each(?))"
    return {key for (key,) in connection.execute(query, (encode_json(list(keys)),))}


def add_tombstones(connection: sqlite3.Connection, keys: Iterable[str]) -> None:
    """Mark `keys` as erased, within `connection`'s transaction."""
    connection.executemany("INSERT OR IGNORE INTO tombstones VALUES (?)", ((key,) for key in keys))


def remove_tombstones(connection: sqlite3.Connection, keys: Iterable[str]) -> None:
    """Allow the texts of `keys` to be stored again, within `connection`'s transaction."""
    connection.executemany("DELETE FROM tombstones WHERE key = ?", ((key,) for key in keys))


def create_erased_error() -> ErasedError:
    """Return the error for an operation on an erased text."""
    return ErasedError("This text has been erased, so it is not stored or shown again unasked.")
