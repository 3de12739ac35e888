"""All of a file's own columns, as one rectangular table with a row for each record."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace

from xai_core.domain.source_table import REPEATED_VALUE_SEPARATOR
from xai_core.readers import limits
from xai_core.readers.cleanup import clean_record
from xai_core.readers.columns import ColumnError, Columns, find_layout, normalize_name
from xai_core.readers.record import Cells, FormatError, Record

TEXT_COLUMNS = ("title", "abstract")

type Fields = Mapping[str, Sequence[str]]  # the values of each field of one citation

_TEXT_NAMES = frozenset(
    ["title", "abstract", "abstracts", "medicalabstract", "abstractnote", "abstracttext"]
)


def check_cell_count(row_count: int, column_count: int) -> None:
    """Raise FormatError if a table of `row_count` by `column_count` cells is over a limit."""
    if column_count > limits.MAX_COLUMNS:
        raise limits.create_limit_error(limits.MAX_COLUMNS, "columns")
    if row_count * column_count > limits.MAX_TABLE_CELLS:
        raise limits.create_limit_error(limits.MAX_TABLE_CELLS, "cells")


def align_rows[Key: Hashable](
    sparse_rows: Iterable[Mapping[Key, str]], first_keys: Iterable[Key] = ()
) -> tuple[list[Key], list[tuple[str, ...]]]:
    """Return `first_keys` followed by the other keys of `sparse_rows`, and the padded rows."""
    keys = dict.fromkeys(first_keys, "")
    rows: list[tuple[str, ...]] = []
    for sparse_row in sparse_rows:
        if not sparse_row.keys() <= keys.keys():
            keys |= dict.fromkeys(sparse_row, "")
        check_cell_count(len(rows) + 1, len(keys))
        rows.append(tuple((keys | dict(sparse_row)).values()))
    return list(keys), [row + ("",) * (len(keys) - len(row)) for row in rows]


def load_citation_cells(
    iter_fields: Callable[[], Iterable[Fields]], records: Sequence[Record]
) -> Cells:
    """Tabulate the fields that `iter_fields` yields for each of `records`.

    Unless the fields would give the same texts when read as a table, the columns `title` and
    `abstract` are added in front.
    """
    columns, rows = align_rows(
        {name: _join_values(values) for name, values in fields.items()} for fields in iter_fields()
    )
    if cells := _match_text_columns(columns, rows, records):
        return cells
    columns = [
        f"{name}_source" if normalize_name(name) in _TEXT_NAMES else name for name in columns
    ]
    rows = [
        (record.title, record.abstract, *row) for record, row in zip(records, rows, strict=True)
    ]
    return Cells((*TEXT_COLUMNS, *columns), rows, abstract_index=1, title_index=0)


def build_text_cells(records: Sequence[Record]) -> Cells:
    """Tabulate `records` from a format that has no fields."""
    rows = [(record.title, record.abstract, "\n".join(record.left_out)) for record in records]
    return Cells((*TEXT_COLUMNS, "other_text"), rows, abstract_index=1, title_index=0)


def split_values(cell: str) -> list[list[str]]:
    """Return the lines of each value in `cell`, the cell of a citation's field."""
    values: list[list[str]] = []
    for line in cell.split(REPEATED_VALUE_SEPARATOR):
        if values and line.startswith(" "):
            values[-1].append(line.lstrip())
        else:
            values.append([line])
    return values


def _join_values(values: Sequence[str]) -> str:
    """Start each of `values` on a new line, and indent its continuation lines."""
    return REPEATED_VALUE_SEPARATOR.join(value.strip().replace("\n", "\n ") for value in values)


def _match_text_columns(
    columns: list[str], rows: list[tuple[str, ...]], records: Sequence[Record]
) -> Cells | None:
    """Return the table if its usual title and abstract columns have the texts of `records`."""
    try:
        layout = find_layout(columns, Columns())
    except ColumnError, FormatError:
        return None
    for row, record in zip(rows, records, strict=True):
        candidate = layout.build_record(row.__getitem__)
        candidate = replace(record, abstract=candidate.abstract, title=candidate.title)
        if candidate != record and clean_record(candidate)[0] != clean_record(record)[0]:
            return None
    return Cells(tuple(columns), rows, layout.abstract_index, layout.title_index)
