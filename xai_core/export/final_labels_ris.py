"""Final labels as RIS: the label is a keyword, and each column without a tag is a note."""

import re
from collections.abc import Iterable, Iterator, Sequence

from xai_core.domain.source_table import FINAL_LABEL_COLUMNS, RIS_FORMAT_NAME
from xai_core.readers.cells import TEXT_COLUMNS, split_values
from xai_core.readers.columns import ColumnError, Columns, find_layout
from xai_core.readers.escapes import escape_control_characters
from xai_core.readers.record import FormatError

type _Field = tuple[str, list[str]]  # a tag, and the lines of one value

_TAG = re.compile(r"(?!ER\Z)[A-Z][A-Z0-9]{1,7}")
_FIELD_START = re.compile(r"[A-Z][A-Z0-9]{1,7}\s+[-\u2013]|ER$")
_LINE_END_HYPHENS = ("-", "\u2010", "\xad")
# TY opens a record. A line after the abstract can be read as its continuation, except N1 and KW.
_TAG_RANKS = {"TY": -1, "AB": 1, "N2": 1, "N1": 2, "KW": 3}


def iter_ris_records(
    columns: Sequence[str],
    header: Sequence[str],
    format_name: str,
    cell_rows: Iterable[Sequence[str | float | None]],
    abstract_index: int | None,
    title_index: int | None,
) -> Iterator[str]:
    """Yield a RIS record for each of `cell_rows`.

    Args:
        columns, format_name: The input's. If the format is RIS, the columns are its tags.
        header: A unique name for each of `columns`, and then FINAL_LABEL_COLUMNS.
        cell_rows: A cell for each name of `header`.
        abstract_index, title_index: The columns of the text, or None to detect them.
    """
    if abstract_index is None:
        abstract_index, title_index = _find_text_indices(columns)
    for cells in cell_rows:
        texts = ["" if cell is None else str(cell) for cell in cells]
        values = texts[: len(columns)]
        outcome = dict(zip(FINAL_LABEL_COLUMNS, texts[len(columns) :], strict=True))
        if format_name == RIS_FORMAT_NAME:
            fields, used_indices = _restore_fields(columns, values)
        else:
            fields, used_indices = _map_text_fields(values, abstract_index, title_index)
        tags = {tag for tag, _ in fields}
        defaults = {"TY": "JOUR", "ID": outcome["id"]}
        fields += [(tag, [value]) for tag, value in defaults.items() if tag not in tags]
        fields += [
            ("N1", [f"{name}: {text}"])
            for index, (name, text) in enumerate(zip(header, texts, strict=True))
            if index not in used_indices and text.strip()
        ]
        if outcome["final_label"]:
            fields.append(("KW", [outcome["final_label"]]))
        fields.sort(key=lambda field: _TAG_RANKS.get(field[0], 0))
        yield "".join(_format_field(*field) for field in fields) + "ER  - \r\n\r\n"


def _find_text_indices(columns: Sequence[str]) -> tuple[int | None, int | None]:
    try:
        layout = find_layout(columns, Columns())
    except ColumnError, FormatError:
        return None, None
    return layout.abstract_index, layout.title_index


def _restore_fields(columns: Sequence[str], values: list[str]) -> tuple[list[_Field], set[int]]:
    """Return the fields of a RIS input's row, and the indices of the columns that they cover."""
    fields: list[_Field] = []
    used_indices = set()
    for index, (column, value) in enumerate(zip(columns, values, strict=True)):
        if _TAG.fullmatch(column):
            used_indices.add(index)
            repeats = split_values(value) if value else []
            fields += [(column, lines) for lines in (repeats[:1] if column == "TY" else repeats)]
        elif column in TEXT_COLUMNS:  # the reader's copy of tagged fields
            used_indices.add(index)
    return fields, used_indices


def _map_text_fields(
    values: list[str], abstract_index: int | None, title_index: int | None
) -> tuple[list[_Field], set[int]]:
    """Return the TI and AB fields of a row, and the indices of the columns that they cover."""
    if abstract_index is None and values:
        abstract_index = values.index(max(values, key=len))
    indices = {"TI": title_index, "AB": abstract_index}
    fields = [
        (tag, _split_at_line_end_hyphens(values[index]))
        for tag, index in indices.items()
        if index is not None and values[index].strip()
    ]
    return fields, {index for index in indices.values() if index is not None}


def _split_at_line_end_hyphens(text: str) -> list[str]:
    """Join the lines of `text`, except where the break tells a reader that a word is split."""
    groups: list[list[str]] = [[]]
    for line in text.strip().split("\n"):
        groups[-1].append(line)
        if line.rstrip().endswith(_LINE_END_HYPHENS):
            groups.append([])
    return [" ".join(lines) for lines in groups if lines]


def _format_field(tag: str, lines: list[str]) -> str:
    """Format `lines` under `tag`. A later line that resembles a field joins the previous line."""
    first_line, *later_lines = (
        escape_control_characters(" ".join(line.splitlines()).strip()) for line in lines
    )
    continuations = (
        f" {line}" if _FIELD_START.match(line) else f"\r\n      {line}"
        for line in later_lines
        if line
    )
    return f"{tag}  - {first_line}{''.join(continuations)}\r\n"
