"""A study's input rows, kept whole so that its export can return every column."""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from xai_core.domain.source_table import SourceTable
from xai_core.domain.study import StudyRecord
from xai_core.storage.database import Database
from xai_core.storage.format_v1 import decode_labels, encode_json
from xai_core.storage.tombstones import ERASED_PROBLEM, find_tombstones
from xai_core.text.normalization import replace_surrogates

# The input of a study that was made without a file, or by a release that kept only these.
RECORD_HEADER = SourceTable(("abstract", "label"), (), "", abstract_index=0)

_PAGE_SIZE = 500
_NOT_DRAWN = "The study's sample for each class did not draw it."
_SELECT_SOURCE_ROWS = """
    SELECT source.position, source.name, cells, study_position, case_id, problem
    FROM source_rows AS source LEFT JOIN study_rows AS rows
        ON rows.study = source.study AND rows.position = study_position
    WHERE source.study = ? AND source.position > ? ORDER BY source.position LIMIT ?
"""
_SELECT_STUDY_ROWS = """
    SELECT position, rows.name, json_array(coalesce(text, ''), coalesce(
               (SELECT group_concat(value, '; ') FROM json_each(rows.true_labels)), '')),
           position, case_id, problem
    FROM study_rows AS rows LEFT JOIN cases ON id = case_id
    WHERE study = ? AND position > ? ORDER BY position LIMIT ?
"""


class InputRow(NamedTuple):
    """One input row. `position` is that of its study row; with a `problem` it has no case."""

    name: str
    cells: tuple[str, ...]
    position: int | None
    case_id: str | None
    problem: str | None


def store_source_table(
    connection: sqlite3.Connection,
    name: str,
    records: Sequence[StudyRecord],
    table: SourceTable | None,
) -> None:
    """Store `table`, the input of `records`, unless `connection`'s study `name` has one.

    The cells of an erased record are not stored.
    """
    if table is None:
        return
    header = (
        name,
        table.format_name,
        _encode_cells(table.columns),
        table.abstract_index,
        table.title_index,
    )
    if not connection.execute(
        "INSERT OR IGNORE INTO source_tables VALUES (?, ?, ?, ?, ?)", header
    ).rowcount:
        return
    query = "SELECT position, problem IS ? FROM study_rows WHERE study = ?"
    is_erased = dict(connection.execute(query, (ERASED_PROBLEM, name)))
    positions = {record.name: index for index, record in enumerate(records) if index in is_erased}
    erased_hashes = find_tombstones(connection, filter(None, (row.text_hash for row in table.rows)))

    def iter_values() -> Iterator[tuple[object, ...]]:
        for index, row in enumerate(table.rows):
            position = positions.get(row.id)
            if row.text_hash in erased_hashes or is_erased.get(position):
                yield name, index, f"record-{index + 1}", position, None, None
            else:
                yield name, index, row.id, position, row.text_hash, _encode_cells(row.values)

    connection.executemany("INSERT INTO source_rows VALUES (?, ?, ?, ?, ?, ?)", iter_values())


class SourceRowReader:
    """Reads the input rows of the studies in `database`."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get_header(self, name: str) -> SourceTable:
        """Return the study `name`'s input without its rows; RECORD_HEADER if none is stored."""
        query = """SELECT columns, format, abstract_index, title_index FROM source_tables
                   WHERE study = ?"""
        rows = self._database.fetch_rows(query, name)
        return SourceTable(decode_labels(rows[0][0]), (), *rows[0][1:]) if rows else RECORD_HEADER

    def iter_pages(self, name: str) -> Iterator[list[InputRow]]:
        """Yield the rows of the study `name` in input order, a page at a time."""
        header, last_position = self.get_header(name), -1
        query = _SELECT_STUDY_ROWS if header is RECORD_HEADER else _SELECT_SOURCE_ROWS
        empty_cells = ("",) * len(header.columns)
        while rows := self._database.fetch_rows(query, name, last_position, _PAGE_SIZE):
            last_position, page = rows[-1][0], []
            for _, record_name, cells, position, case_id, problem in rows:
                if cells is None:
                    page.append(InputRow(record_name, empty_cells, None, None, ERASED_PROBLEM))
                else:
                    values = msgspec.json.decode(cells, type=tuple[str, ...])
                    reason = _NOT_DRAWN if position is None else problem
                    page.append(InputRow(record_name, values, position, case_id, reason))
            yield page


def _encode_cells(cells: Sequence[str]) -> str:
    return encode_json(list(map(replace_surrogates, cells)))
