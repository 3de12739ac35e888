"""Every input row with its final label, as CSV, XLSX, JSON Lines or RIS."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from math import isfinite
from typing import BinaryIO

from xai_core.domain.source_table import FINAL_LABEL_COLUMNS, FinalLabelRow
from xai_core.errors import InputError
from xai_core.export.csv_tables import iter_csv
from xai_core.readers.columns import normalize_name
from xai_core.readers.escapes import escape_control_characters
lazy from xai_core.export.final_labels_ris import iter_ris_records
lazy from xai_core.export.final_labels_xlsx import write_workbook

FINAL_LABEL_SUFFIXES = (".csv", ".xlsx", ".jsonl", ".ris")

type _Cell = str | float | None

_RESERVED_NAMES = frozenset(map(normalize_name, FINAL_LABEL_COLUMNS))
_NEGATIVE_NUMBER = re.compile(r"-(?:[1-9][0-9]*|0)(?:\.[0-9]+)?")
_UNESCAPED_LINE_BREAK = re.compile(r"[\x85\u2028\u2029]")


def validate_suffix(suffix: str) -> str:
    """Return the file name `suffix` in lower case, or raise InputError if it is not supported."""
    if suffix.lower() not in FINAL_LABEL_SUFFIXES:
        raise InputError(
            f"The output file's suffix must be one of {', '.join(FINAL_LABEL_SUFFIXES)}; "
            f"got {suffix!r}."
        )
    return suffix.lower()


def write_final_labels(
    file: BinaryIO,
    suffix: str,
    columns: Sequence[str],
    format_name: str,
    rows: Iterable[FinalLabelRow],
    *,
    abstract_index: int | None = None,
    title_index: int | None = None,
) -> None:
    """Stream `rows` to `file`: the input's columns, and then FINAL_LABEL_COLUMNS.

    Args:
        file: Left open. It need not be seekable.
        suffix: One of FINAL_LABEL_SUFFIXES.
        columns, format_name: Those of the input's `SourceTable`. A column with the name of one of
            FINAL_LABEL_COLUMNS gains the suffix "_input".
        rows: Consumed once. A row with fewer values than `columns` is padded with empty cells.
        abstract_index, title_index: Those of the `SourceTable`, for RIS. By default the columns
            are found by their usual names, and failing that the longest cell is the abstract.

    Raises:
        InputError: `suffix` is not supported. Nothing is written.
    """
    suffix = validate_suffix(suffix)
    # JSON keys and RIS notes identify a column by its name alone.
    names = _rename_columns(columns, require_unique=suffix in (".jsonl", ".ris"))
    header = [*names, *FINAL_LABEL_COLUMNS]
    cell_rows = (_build_cells(row, len(columns)) for row in rows)
    match suffix:
        case ".xlsx":
            write_workbook(file, header, cell_rows)
            return
        case ".csv":
            csv_rows = ([*map(_convert_csv_cell, cells)] for cells in cell_rows)
            chunks = iter_csv([*map(escape_control_characters, header)], csv_rows)
        case ".jsonl":
            chunks = _iter_json_lines(header, cell_rows)
        case _:
            chunks = iter_ris_records(
                columns, header, format_name, cell_rows, abstract_index, title_index
            )
    for chunk in chunks:
        file.write(chunk.encode(errors="replace"))


def _rename_columns(columns: Sequence[str], *, require_unique: bool) -> list[str]:
    """Rename reserved `columns`; with `require_unique`, also empty and repeated ones."""
    unavailable_names = {name.casefold() for name in columns}
    names = []
    kept_names = set()
    for index, column in enumerate(columns):
        if normalize_name(column) in _RESERVED_NAMES:
            stem = f"{column}_input"
        elif require_unique and not column.strip():
            stem = f"column_{index + 1}"
        elif require_unique and column in kept_names:
            stem = column
        else:
            kept_names.add(column)
            names.append(column)
            continue
        name, number = stem, 1
        while name.casefold() in unavailable_names:
            number += 1
            name = f"{stem}_{number}"
        unavailable_names.add(name.casefold())
        names.append(name)
    return names


def _build_cells(row: FinalLabelRow, column_count: int) -> list[_Cell]:
    error_risk = row.error_risk
    return [
        *row.values,
        *[""] * (column_count - len(row.values)),
        *(row.id, row.case, row.model_label),
        float(error_risk) if error_risk is not None and isfinite(error_risk) else None,
        *(row.final_label, row.review_status, row.decided_by, row.reason),
    ]


def _convert_csv_cell(cell: _Cell) -> object:
    if not isinstance(cell, str):
        return cell
    # A negative number is no formula, and an apostrophe would keep scripts from parsing it.
    if _NEGATIVE_NUMBER.fullmatch(cell) and str(number := Decimal(cell)) == cell:
        return number
    return escape_control_characters(cell)


def _iter_json_lines(header: Sequence[str], cell_rows: Iterable[list[_Cell]]) -> Iterator[str]:
    for cells in cell_rows:
        line = json.dumps(dict(zip(header, cells, strict=True)), ensure_ascii=False)
        yield _UNESCAPED_LINE_BREAK.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"
