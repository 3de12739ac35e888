"""Erasure. One transaction deletes the rows and adds tombstones; a purge then rewrites the files.

The transaction also records that a purge is due, so an interrupted one runs at the next start.
"""

import secrets
import sqlite3
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

from xai_core.domain.review import ERASE, LogEntry, ReviewAnnotation
from xai_core.errors import StorageError
from xai_core.storage.database import Database, write_setting
from xai_core.storage.disk_cache import DiskCache
from xai_core.storage.format_v1 import DECODE_ERRORS, decode_manifest, encode_json, encode_manifest
from xai_core.storage.review_log import insert_entry
from xai_core.storage.tombstones import ERASED_PROBLEM, add_tombstones

ERASED_SOURCE = "An erased source"

_PURGE_SETTING = "purge_token"
_ERASE_ROWS = """
    UPDATE study_rows SET case_id = NULL, problem = ?, sampled = 0,
        name = 'record-' || (position + 1), true_labels = '[]', listed_labels = '[]'
    WHERE {condition}
"""
_ERASE_SOURCE_ROWS = """UPDATE source_rows SET name = 'record-' || (position + 1), text_hash = NULL,
                        cells = NULL WHERE {condition}"""


class Eraser:
    """Removes texts from `database`, and all that derives from them from `cache`."""

    def __init__(self, database: Database, cache: DiskCache) -> None:
        self._database = database
        self._cache = cache

    def find_text_hash(self, case_id: str) -> str | None:
        """Return the text hash of `case_id`, even if it is unclassified or damaged."""
        rows = self._database.fetch_rows("SELECT text_hash FROM cases WHERE id = ?", case_id)
        return rows[0][0] if rows else None

    def find_record_hashes(self, study_name: str, record_name: str) -> list[str | None]:
        """Return the text hash of each row `record_name` in `study_name`; None for no text."""
        query = """SELECT text_hash FROM study_rows AS rows LEFT JOIN cases ON id = case_id
                   WHERE study = ?1 AND rows.name = ?2
                   UNION SELECT text_hash FROM source_rows WHERE study = ?1 AND name = ?2"""
        return [row[0] for row in self._database.fetch_rows(query, study_name, record_name)]

    def erase_text(self, text_hash: str, reviewer: str, *, add_tombstone: bool) -> list[LogEntry]:
        """Delete every case of `text_hash`, and return the entries logged for `reviewer`.

        Without `add_tombstone`, the text may be stored again. Call `finish_purge` next.
        """
        with self._database.begin_write() as connection:
            entries = delete_text(connection, text_hash, reviewer)
            if add_tombstone:
                add_tombstones(connection, [text_hash])
            return entries

    def erase_rejected_record(self, study_name: str, record_name: str) -> None:
        """Remove the ID and labels of `study_name`'s rows `record_name` that have no case."""
        with self._database.begin_write() as connection:
            query = _ERASE_ROWS.format(condition="study = ? AND name = ? AND case_id IS NULL")
            connection.execute(query, (ERASED_PROBLEM, study_name, record_name))
            query = _ERASE_SOURCE_ROWS.format(condition="study = ? AND name = ?")
            connection.execute(query, (study_name, record_name))
            redact_study(connection, study_name, [record_name])
            request_purge(connection)

    def finish_purge(self) -> None:
        """If a purge is due, empty the cache and rewrite the database without its free space.

        The whole cache is emptied, because entries for edited copies of a text cannot be traced.

        Raises:
            StorageError: The purge failed. It remains due.
        """
        if not (token := self._database.get_setting(_PURGE_SETTING, "")):
            return
        try:
            self._cache.clear_entries()
            self._database.delete_copies()
            with self._database.open_connection(create=False) as connection:
                connection.execute("VACUUM")
                # A token other than this one belongs to a later erasure, whose purge is still due.
                query = "DELETE FROM settings WHERE name = ? AND json = ?"
                connection.execute(query, (_PURGE_SETTING, encode_json(token)))
        except (StorageError, OSError) as error:
            raise StorageError(
                "The deletion is recorded, but fragments may remain in the files "
                f"({error.__cause__ or error}). It is completed at the next start."
            ) from error


def request_purge(connection: sqlite3.Connection) -> None:
    """Record within `connection`'s transaction that `Eraser.finish_purge` has work to do."""
    write_setting(connection, _PURGE_SETTING, secrets.token_hex(8))


def delete_text(connection: sqlite3.Connection, text_hash: str, reviewer: str) -> list[LogEntry]:
    """Delete `text_hash`'s cases and log contents in `connection`, logging each as `reviewer`."""
    if connection.execute(
        _ERASE_SOURCE_ROWS.format(condition="text_hash = ?"), (text_hash,)
    ).rowcount:
        request_purge(connection)
    entries = []
    query = "SELECT id FROM cases WHERE text_hash = ?"
    for (case_id,) in connection.execute(query, (text_hash,)).fetchall():
        record_names: dict[str, list[str]] = {}
        rows_query = "SELECT study, name FROM study_rows WHERE case_id = ?"
        for study_name, record_name in connection.execute(rows_query, (case_id,)):
            record_names.setdefault(study_name, []).append(record_name)
        connection.execute(_ERASE_ROWS.format(condition="case_id = ?"), (ERASED_PROBLEM, case_id))
        for study_name, names in record_names.items():
            redact_study(connection, study_name, names)
        connection.execute(
            """DELETE FROM log_contents WHERE number IN
               (SELECT number FROM log WHERE case_id = ? AND action != ?)""",
            (case_id, ERASE),
        )
        connection.execute("DELETE FROM cases WHERE id = ?", (case_id,))
        entries.append(insert_entry(connection, reviewer, case_id, ERASE, None, ReviewAnnotation()))
        request_purge(connection)
    return entries


def redact_study(connection: sqlite3.Connection, name: str, record_names: Collection[str]) -> str:
    """Remove `record_names` from the provenance of `connection`'s study `name`; return its name.

    A file of one abstract gives its stem to the record, and by default also to the study.
    """
    if not record_names:
        return name
    (encoded,) = connection.execute("SELECT plan FROM studies WHERE name = ?", (name,)).fetchone()
    with suppress(*DECODE_ERRORS):  # a damaged manifest must not prevent an erasure
        manifest = decode_manifest(encoded)
        if manifest.record_count > 1 and PurePath(manifest.source).stem not in record_names:
            return name
        new_name = f"erased-{secrets.token_hex(3)}" if name in record_names else name
        manifest = replace(manifest, name=new_name, source=ERASED_SOURCE, command="")
        connection.execute("PRAGMA defer_foreign_keys = ON")
        connection.execute(
            "UPDATE studies SET name = ?, plan = ?, revision = random() WHERE name = ?",
            (new_name, encode_manifest(manifest), name),
        )
        connection.execute("UPDATE study_rows SET study = ? WHERE study = ?", (new_name, name))
        return new_name
    return name
