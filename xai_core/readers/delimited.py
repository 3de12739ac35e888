"""CSV, TSV and other delimited text."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

from xai_core.readers import limits
from xai_core.readers.cells import check_cell_count
from xai_core.readers.columns import (
    HEADER_SEARCH_ROWS,
    Columns,
    TableLayout,
    find_header,
    find_layout,
    get_parts_by_name,
    has_final_labels,
    is_web_of_science,
    normalize_name,
)
from xai_core.readers.escapes import unescape_formula
from xai_core.readers.record import (
    Cells,
    FormatError,
    ParsedFile,
    Record,
    format_items,
    is_placeholder,
)

_DELIMITERS = ",;\t|"
_SAMPLE_CHARACTERS = 2**17  # the csv module's default limit on a cell
_MAX_HEADER_CELL_WORDS = 5
_SENTENCE_END = re.compile(r"""[.!?)\]"]\s*$|©""")
_QUOTED_CELL = re.compile(r'"((?:[^"]++|"")*+)"')
_LINE = re.compile(r"[^\n]*\n|[^\n]+")

type _NumberedRow = tuple[int, list[str]]  # the row's last line number, and its cells
type _RowReader = Callable[[], Iterator[_NumberedRow]]


class _RowError(FormatError):
    """A row's quoting or cell count is invalid."""


@dataclass(frozen=True)
class _Sample:
    """The first `rows` of a text under one `delimiter`, and the `parts` that its header names."""

    delimiter: str
    rows: list[list[str]]
    header_index: int
    parts: set[str]

    @property
    def header(self) -> list[str]:
        return self.rows[self.header_index] if self.rows else []

    @property
    def data_rows(self) -> list[list[str]]:
        return [row for row in self.rows[self.header_index + 1 :] if any(row)]

    @property
    def score(self) -> tuple[int, bool, int]:
        width = len(self.header)
        return len(self.parts), not any(any(row[width:]) for row in self.data_rows), width


def is_delimited(text: str, columns: Columns) -> bool:
    """Return whether `text` is a table rather than prose, given the column names in `columns`."""
    return any(
        _is_table(_sample_rows(text, delimiter, columns), text, columns)
        for delimiter in _DELIMITERS
    )


def parse_delimited(text: str, columns: Columns) -> ParsedFile:
    """Parse the table `text`, with the delimiter under which its header best matches `columns`."""
    samples = (_sample_rows(text, delimiter, columns) for delimiter in _DELIMITERS)
    sample = max(samples, key=lambda candidate: candidate.score)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    if sample.delimiter != "\t" or '"' not in text:
        return _parse_rows(
            partial(_read_quoted_rows, text, sample.delimiter), sample, text, columns
        )
    # Spreadsheets quote tab-separated cells. Databases do not, so a quotation mark there is text.
    tab_counts = _count_tabs(text, sample.header_index)
    if len(tab_counts) == 1 and tab_counts != {0}:
        return _parse_rows(partial(_read_unquoted_rows, text), sample, text, columns)
    try:
        return _parse_rows(partial(_read_quoted_rows, text, "\t"), sample, text, columns)
    except _RowError:
        if 0 in tab_counts:
            raise
        return _parse_rows(partial(_read_unquoted_rows, text), sample, text, columns)


def _sample_rows(text: str, delimiter: str, columns: Columns) -> _Sample:
    lines = io.StringIO(text[:_SAMPLE_CHARACTERS], newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = list(islice(reader, HEADER_SEARCH_ROWS))
    return _Sample(delimiter, rows, *find_header(rows, columns))


def _is_table(sample: _Sample, text: str, columns: Columns) -> bool:
    header, data_rows = sample.header, sample.data_rows
    if len(header) < 2:
        return columns.abstract is not None and "abstract" in sample.parts
    has_short_names = all(
        len(cell.split()) <= _MAX_HEADER_CELL_WORDS and not cell.endswith(".") for cell in header
    )
    is_first_row = not any(map(any, sample.rows[: sample.header_index]))
    is_rectangular = {len(row) for row in data_rows[:-1] or data_rows} == {len(header)}
    joined_header = sample.delimiter.join(header)
    # Prose has a space after each comma or semicolon, which the csv reader has skipped.
    if joined_header not in text[:_SAMPLE_CHARACTERS].replace('"', ""):
        is_rectangular = {len(row) for row in data_rows} == {len(header)}
        if not ("abstract" in sample.parts and has_short_names and is_first_row and is_rectangular):
            return False
        lengths = [sum(map(len, cells)) for cells in zip(*data_rows, strict=True)]
        longest_name = normalize_name(header[lengths.index(max(lengths))])
        return get_parts_by_name(columns).get(longest_name) in ("abstract", "title")
    if len(sample.parts) > 1:
        return True
    if "abstract" in sample.parts:
        return has_short_names and any(len(row) > 1 for row in data_rows)
    has_names = all(cell[:1].isalpha() for cell in header[1:])
    return has_short_names and has_names and is_first_row and is_rectangular


def _iter_lines(text: str) -> Iterator[str]:
    return (match[0] for match in _LINE.finditer(text))


def _count_tabs(text: str, header_index: int) -> set[int]:
    """Return the distinct tab counts of the non-blank lines below the header.

    A quoted cell with a tab raises the count of its line, so a surplus counts as 0, like a line of
    a multi-line cell, unless it is a trailing tab.
    """
    last_line_start = text.rstrip().rfind("\n") + 1
    is_last_line_unquoted = text.find('"', last_line_start) < 0  # it may be cut short
    body = text[:last_line_start] if is_last_line_unquoted else text
    lines = islice(_iter_lines(body), header_index, None)
    header_count = next(lines, "").count("\t")
    return {
        0 if line.rstrip().count("\t") > header_count else line.count("\t")
        for line in lines
        if not line.isspace()
    }


def _read_quoted_rows(text: str, delimiter: str) -> Iterator[_NumberedRow]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line_number = 0
    try:
        for row in reader:
            line_number = reader.line_num
            yield line_number, row
    except csv.Error as error:
        cause = str(error).replace("\t", "\\t")
        raise _RowError(
            f"has an invalid row from line {line_number + 1} to line {reader.line_num}: {cause}. "
            "Check its quotation marks, and whether the file is cut short."
        ) from error


def _read_unquoted_rows(text: str) -> Iterator[_NumberedRow]:
    for line_number, line in enumerate(_iter_lines(text), start=1):
        cells = line.removesuffix("\n").split("\t")
        yield line_number, list(map(_unquote_cell, cells)) if '"' in line else cells


def _unquote_cell(cell: str) -> str:
    match = _QUOTED_CELL.fullmatch(cell.lstrip(" "))
    return match[1].replace('""', '"') if match else cell


def _split_header(
    read_rows: _RowReader, header_index: int
) -> tuple[list[str], Iterator[_NumberedRow]]:
    """Return the header and the data rows, without blank rows and repeats of the header."""
    rows: Iterator[_NumberedRow] = islice(read_rows(), header_index, None)
    _, header = next(rows, (0, []))
    rows = ((number, row) for number, row in rows if any(map(str.strip, row)) and row != header)
    if not has_final_labels(header):
        return header, rows
    # Only in an export of final labels is a leading apostrophe known to be an escape.
    rows = ((number, list(map(unescape_formula, row))) for number, row in rows)
    return list(map(unescape_formula, header)), rows


def _load_cells(read_rows: _RowReader, header_index: int, layout: TableLayout) -> Cells:
    header, data_rows = _split_header(read_rows, header_index)
    width = column_count = len(header)
    rows: list[tuple[str, ...]] = []
    for _, row in data_rows:
        if any(map(str.strip, row[width:])):
            # The cells after the abstract may be shifted, so they go in columns with no name.
            split_index = layout.abstract_index + 1
            row[split_index:split_index] = [""] * (width - split_index)
        else:
            del row[width:]
        column_count = max(column_count, len(row))
        check_cell_count(len(rows) + 1, column_count)
        rows.append(tuple(row))
    columns, *rows = (row + ("",) * (column_count - len(row)) for row in [tuple(header), *rows])
    return Cells(columns, rows, layout.abstract_index, layout.title_index)


def _parse_rows(read_rows: _RowReader, sample: _Sample, text: str, columns: Columns) -> ParsedFile:
    header, data_rows = _split_header(read_rows, sample.header_index)
    layout = find_layout(header, columns)
    width = len(header)
    wide_line_numbers, cell_counts = [], []

    def iter_records() -> Iterator[Record]:
        for line_number, row in data_rows:
            cell_counts.append(len(row))
            if len(row) > width and any(map(str.strip, row[width:])):
                if not _is_abstract_intact(row, width, layout):
                    raise _RowError(
                        f"has {len(row)} cells on line {line_number}, and {width} in its header. "
                        f"Put quotation marks around a cell that contains {sample.delimiter!r}."
                    )
                wide_line_numbers.append(line_number)
                del row[layout.abstract_index + 1 :]  # the later cells may be shifted
            yield _build_record(row, layout)

    records = limits.collect_records(iter_records())
    warnings = []
    if wide_line_numbers:
        warnings.append(
            "Rows with more cells than the header were read only up to the abstract: line "
            f"{format_items(wide_line_numbers)}."
        )
    is_last_cell_open = layout.abstract_index == width - 1 and text[-1] not in '\n"'
    if records and _is_last_row_cut(records, cell_counts, width, is_last_cell_open):
        warnings.append(f"The last row (record {len(records):,}) seems to be cut short.")
    format_name = "CSV"
    if sample.delimiter == "\t":
        format_name = "Web of Science tab-separated" if is_web_of_science(header) else "TSV"
    load_cells = partial(_load_cells, read_rows, sample.header_index, layout)
    return ParsedFile(format_name, records, warnings, load_cells, header)


def _build_record(row: list[str], layout: TableLayout) -> Record:
    return layout.build_record(lambda index: row[index] if index < len(row) else "")


def _is_abstract_intact(row: list[str], width: int, layout: TableLayout) -> bool:
    """Return whether the surplus cells of `row` arose after its abstract."""
    index = layout.abstract_index
    if index == width - 1:
        return False
    abstract, next_cell = row[index], row[index + 1]
    if is_placeholder(abstract):
        return bool(abstract.strip())
    # A surplus before the abstract shifts it right by at most the number of surplus cells.
    shifted_cells = row[index + 1 : index + 1 + len(row) - width]
    is_longest = all(len(cell) < len(abstract) for cell in shifted_cells)
    is_complete = " " in abstract and _SENTENCE_END.search(abstract[-200:])
    return bool(is_complete) and is_longest and not re.match(r"[a-z]+ ", next_cell)


def _is_last_row_cut(
    records: list[Record], cell_counts: list[int], width: int, is_last_cell_open: bool
) -> bool:
    if cell_counts[-1] < min([width, *cell_counts[:-1]]):
        return True
    if not is_last_cell_open or is_placeholder(records[-1].abstract):
        return False
    *earlier_ends, last_end = (
        bool(_SENTENCE_END.search(record.abstract[-200:])) for record in records[-10:]
    )
    return not last_end and sum(earlier_ends) > len(earlier_ends) / 2
