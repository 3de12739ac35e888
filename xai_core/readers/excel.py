"""The tables of an Excel workbook."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from xai_core.errors import InputError
from xai_core.readers import limits
from xai_core.readers.cells import align_rows
from xai_core.readers.columns import (
    HEADER_SEARCH_ROWS,
    Columns,
    TableLayout,
    find_header,
    find_layout,
)
from xai_core.readers.escapes import OVERFLOW_HEADER, OVERFLOW_SHEET_NAME, restore_overflow
from xai_core.readers.record import Cells, FormatError, ParsedFile, Record, format_items
from xai_core.readers.workbook_sheets import Row, iter_xls_sheets, iter_xlsx_sheets

XLSX_SIGNATURE = b"PK\x03\x04"
XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"

_MAX_SHEETS = 1000

# A column's name, and either the part that it holds or its occurrence among those of that name.
type _ColumnKey = tuple[str, str | int]

_SHEET_KEY: _ColumnKey = ("sheet", "sheet")


@dataclass(frozen=True)
class _Table:
    """The `header` and data `rows` of the sheet `name`, and the `layout` of its non-blank names."""

    name: str
    header: Row
    rows: Iterator[Row]
    layout: TableLayout


def parse_workbook(content: bytes, columns: Columns) -> ParsedFile:
    """Parse each visible sheet of the workbook `content` that has a header matching `columns`."""
    with _convert_errors():
        tables, hidden_names = _find_tables(content, columns, with_display=False)
        records = limits.collect_records(chain.from_iterable(map(_iter_records, tables)))
    # A shared string is stored once, however many cells show it.
    fields = ((record.abstract, record.title, record.id, record.label) for record in records)
    limits.check_unpacked_size(sum(map(len, chain.from_iterable(fields))))
    return ParsedFile(
        "XLSX" if content.startswith(XLSX_SIGNATURE) else "XLS",
        records,
        [f"Hidden sheets were skipped: {format_items(hidden_names)}."] if hidden_names else [],
        partial(_load_cells, content, columns),
        [name for table in tables for name in table.header.values.values()],
    )


@contextmanager
def _convert_errors() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            yield
    except FormatError, InputError:
        raise
    except Exception as error:  # openpyxl and xlrd have no common error class
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise FormatError(
            f"cannot be read as an Excel workbook ({cause}). It may be damaged, protected by a "
            "password, or another kind of document."
        ) from error


def _find_tables(
    content: bytes, columns: Columns, *, with_display: bool
) -> tuple[list[_Table], list[str]]:
    """Return the sheets that hold records, and the names of the hidden sheets."""
    iter_sheets = iter_xlsx_sheets if content.startswith(XLSX_SIGNATURE) else iter_xls_sheets
    candidates, hidden_names = [], []
    overflow_rows: list[Row] = []
    for number, (name, rows) in enumerate(iter_sheets(content, with_display=with_display), start=1):
        if number > _MAX_SHEETS:
            raise limits.create_limit_error(_MAX_SHEETS, "sheets")
        if rows is None:
            hidden_names.append(" ".join(name.split()))
        elif first_rows := list(islice(rows, HEADER_SEARCH_ROWS)):
            index, parts = find_header([[*row.values.values()] for row in first_rows], columns)
            header, data_rows = first_rows[index], chain(first_rows[index + 1 :], rows)
            if name == OVERFLOW_SHEET_NAME and (*header.values.values(),) == OVERFLOW_HEADER:
                overflow_rows = limits.collect_records(data_rows)
            else:
                candidates.append((name, header, data_rows, parts))
    # A cover sheet, or a sheet of screening decisions, has no abstract column.
    candidates = [candidate for candidate in candidates if "abstract" in candidate[3]] or candidates
    max_part_count = max((len(parts) for *_, parts in candidates), default=0)
    tables = [
        _Table(
            name,
            header,
            _iter_data_rows(data_rows, header, overflow_rows),
            find_layout([*header.values.values()], columns),
        )
        for name, header, data_rows, parts in candidates
        if len(parts) == max_part_count or len(parts) > 1
    ]
    return tables, hidden_names


def _iter_data_rows(rows: Iterator[Row], header: Row, overflow_rows: list[Row]) -> Iterator[Row]:
    """Yield `rows` without repeats of `header`, and with the continuations in `overflow_rows`."""
    value_parts = _group_continuations([row.values for row in overflow_rows])
    displayed_parts = _group_continuations([row.displayed for row in overflow_rows])
    for row in rows:
        if overflow_rows:
            for cells, parts in ((row.values, value_parts), (row.displayed, displayed_parts)):
                cells.update(
                    {index: restore_overflow(text, parts) for index, text in cells.items()}
                )
        if row.values != header.values:
            yield row


def _group_continuations(overflow_rows: list[dict[int, str]]) -> dict[str, list[str]]:
    continuations: dict[str, list[str]] = defaultdict(list)
    for cell_reference, *texts in map(dict.values, filter(None, overflow_rows)):
        continuations[cell_reference] += texts
    return continuations


def _iter_records(table: _Table) -> Iterator[Record]:
    column_indices = list(table.header.values)
    for row in table.rows:
        yield table.layout.build_record(partial(_get_cell, row, column_indices))


def _get_cell(row: Row, column_indices: list[int], header_index: int) -> str:
    return row.values.get(column_indices[header_index], "")


def _load_cells(content: bytes, columns: Columns) -> Cells:
    """Join the sheets by column name. Several sheets add a column with each row's sheet name."""
    part_keys: dict[str, _ColumnKey] = {}
    all_keys: list[_ColumnKey] = []
    sparse_rows: list[dict[_ColumnKey, str]] = []
    character_count = 0
    with _convert_errors():
        tables, _ = _find_tables(content, columns, with_display=True)
        for table in tables:
            rows = []
            for row in table.rows:
                character_count += sum(map(len, row.displayed.values()))
                limits.check_unpacked_size(character_count)
                rows.append(row.displayed)
            keys = _assign_column_keys(table, rows, part_keys)
            all_keys += keys.values()
            sheet_cell = {_SHEET_KEY: table.name} if len(tables) > 1 else {}
            sparse_rows += (
                {keys[index]: text for index, text in row.items()} | sheet_cell for row in rows
            )
    aligned_keys, aligned_rows = align_rows(sparse_rows, all_keys)
    return Cells(
        tuple(name for name, _ in aligned_keys),
        aligned_rows,
        aligned_keys.index(part_keys["abstract"]),
        aligned_keys.index(part_keys["title"]) if "title" in part_keys else None,
    )


def _assign_column_keys(
    table: _Table, rows: list[dict[int, str]], part_keys: dict[str, _ColumnKey]
) -> dict[int, _ColumnKey]:
    """Return the key of each column index that `rows` or the header of `table` uses.

    A sheet's abstract, title and label take the earlier sheets' `part_keys`, whatever their names.
    Those that no earlier sheet has are added to `part_keys`.
    """
    header, layout = table.header, table.layout
    column_indices = list(header.values)
    positions = {
        "abstract": layout.abstract_index,
        "title": layout.title_index,
        "label": layout.label_index,
    }
    part_indices = {
        part: column_indices[position]
        for part, position in positions.items()
        if position is not None
    }
    name_counts: Counter[str] = Counter()
    keys: dict[int, _ColumnKey] = {}
    for index in sorted(set(header.displayed).union(*rows)):
        name = header.displayed.get(index, "")
        if parts := [part for part, part_index in part_indices.items() if part_index == index]:
            keys[index] = part_keys.setdefault(parts[0], (name, parts[0]))
        else:
            keys[index] = name, name_counts[name]
            name_counts[name] += 1
    return keys
