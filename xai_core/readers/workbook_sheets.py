"""A workbook's sheets. Rows are sparse, since one stray cell can make a sheet's grid enormous."""

import io
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import IO, Any

lazy import xlrd
lazy from openpyxl.reader.excel import ExcelReader
lazy from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH
lazy from openpyxl.worksheet._reader import WorkSheetParser

from xai_core.readers import limits
from xai_core.readers.escapes import unescape_workbook_text
from xai_core.readers.number_formats import GENERAL_FORMAT, format_number, get_format_code
from xai_core.readers.xml_stream import CHUNK_BYTES, XmlHandler

_CELL_ELEMENT_NAMES = frozenset(["row", "c", "v", "f", "is", "t"])
_STYLES_PATH = "xl/styles.xml"

type Sheet = tuple[str, Iterator[Row] | None]  # the name, and the rows unless it is hidden


@dataclass(frozen=True, slots=True)
class Row:
    """A row's cells by column index.

    Attributes:
        values: The unformatted text of each cell that is neither blank nor an error.
        displayed: The text that a spreadsheet displays in each cell. Empty unless requested.
    """

    values: dict[int, str]
    displayed: dict[int, str]


@dataclass(frozen=True)
class _Styles:
    """The number format of each style index, and the date of day 0."""

    format_codes: dict[int, str]
    epoch: datetime

    def format_cell(self, value: object, style_index: int) -> str:
        if isinstance(value, bool):
            return str(value).upper()
        if isinstance(value, int | float):
            format_code = self.format_codes.get(style_index, GENERAL_FORMAT)
            return format_number(value, format_code, self.epoch)
        return str(value)


class _PartValidator(XmlHandler):
    """Counts the elements of a workbook's XML parts before openpyxl builds objects from them."""

    def __init__(self) -> None:
        super().__init__()
        self._object_count = 0
        self._child_counts = [0] * (limits.MAX_XML_DEPTH + 1)  # of the open element at each depth

    def handle_start(self, name: str, attributes: dict[str, str]) -> None:
        depth = len(self.path)
        self._child_counts[depth] = 0
        self._child_counts[depth - 1] += 1
        if self._child_counts[depth - 1] > limits.MAX_COLUMNS and self.path[-2].endswith("row"):
            raise limits.create_limit_error(limits.MAX_COLUMNS, "cells in a row")
        if name not in _CELL_ELEMENT_NAMES and name.rpartition(":")[2] not in _CELL_ELEMENT_NAMES:
            self._object_count += 1
            if self._object_count > limits.MAX_WORKBOOK_OBJECTS:
                raise limits.create_limit_error(
                    limits.MAX_WORKBOOK_OBJECTS, "strings and other objects"
                )


class _ValidatingArchive(zipfile.ZipFile):
    """Validates a member each time it is opened, since many sheets can refer to one member."""

    def __init__(self, content: bytes) -> None:
        super().__init__(io.BytesIO(content))
        limits.check_unpacked_size(sum(member.file_size for member in self.infolist()))
        self._validator = _PartValidator()
        self._opened_bytes = 0

    def open(self, name: Any, *args: Any, **kwargs: Any) -> IO[bytes]:
        self._opened_bytes += self.getinfo(name).file_size
        limits.check_unpacked_size(self._opened_bytes)
        with super().open(name) as member:
            self._validator.parse_chunks(iter(partial(member.read, CHUNK_BYTES), b""))
        return super().open(name, *args, **kwargs)


class _StyleHandler(XmlHandler):
    """Collects only the number formats; openpyxl would also build every font, fill and border."""

    def __init__(self) -> None:
        super().__init__()
        self.custom_codes: dict[int, str] = {}
        self.format_ids: list[int] = []

    def handle_start(self, name: str, attributes: dict[str, str]) -> None:
        format_id = attributes.get("numFmtId", "")
        match [element.rpartition(":")[2] for element in self.path[-2:]]:
            case ["numFmts", "numFmt"] if format_id.isdecimal():
                self.custom_codes[int(format_id)] = attributes.get("formatCode", "")
            case ["cellXfs", "xf"]:
                self.format_ids.append(int(format_id) if format_id.isdecimal() else 0)


def iter_xlsx_sheets(content: bytes, *, with_display: bool) -> Iterator[Sheet]:
    """Yield the sheets of the XLSX `content`. `with_display` fills each `Row.displayed`."""
    # load_workbook would also parse every style, and pad rows and columns up to the last index.
    archive = _ValidatingArchive(content)
    reader = ExcelReader(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    reader.archive = archive
    reader.read_manifest()
    reader.read_strings()
    reader.read_workbook()
    styles = _read_xlsx_styles(archive, reader.wb.epoch) if with_display else None
    for sheet, relationship in reader.parser.find_sheets():
        if sheet.state not in ("visible", None):
            yield sheet.name, None
        elif relationship.Type.endswith("/worksheet"):
            open_part = partial(archive.open, relationship.target)
            yield sheet.name, _iter_xlsx_rows(open_part, reader.shared_strings, styles)


def iter_xls_sheets(content: bytes, *, with_display: bool) -> Iterator[Sheet]:
    """Yield the sheets of the XLS `content`. `with_display` fills each `Row.displayed`."""
    workbook = xlrd.open_workbook(
        file_contents=content,
        logfile=io.StringIO(),
        on_demand=True,
        ragged_rows=True,
        formatting_info=with_display,
    )
    styles = None
    if with_display:
        styles = _create_styles(
            [style.format_key for style in workbook.xf_list],
            {key: entry.format_str for key, entry in workbook.format_map.items()},
            MAC_EPOCH if workbook.datemode else WINDOWS_EPOCH,
        )
    cell_count = 0
    for index in range(workbook.nsheets):
        sheet = workbook.sheet_by_index(index)
        cell_count += sheet.nrows * sheet.ncols
        if cell_count > limits.MAX_XLS_CELLS:
            raise limits.create_limit_error(limits.MAX_XLS_CELLS, "cells")
        yield sheet.name, None if sheet.visibility else _iter_xls_rows(sheet, styles)


def _create_styles(format_ids: list[int], custom_codes: dict[int, str], epoch: datetime) -> _Styles:
    codes = (get_format_code(format_id, custom_codes) for format_id in format_ids)
    return _Styles(dict(enumerate(codes)), epoch)


def _read_xlsx_styles(archive: zipfile.ZipFile, epoch: datetime) -> _Styles:
    handler = _StyleHandler()
    if _STYLES_PATH in archive.namelist():
        with archive.open(_STYLES_PATH) as part:
            handler.parse_chunks(iter(partial(part.read, CHUNK_BYTES), b""))
    return _create_styles(handler.format_ids, handler.custom_codes, epoch)


def _iter_xlsx_rows(
    open_part: Callable[[], IO[bytes]], strings: list[str], styles: _Styles | None
) -> Iterator[Row]:
    with open_part() as part:
        parser = WorkSheetParser(part, strings, data_only=True)
        for _, cells in parser.parse():
            parser.row_dimensions.clear()  # otherwise kept for each formatted row
            values = {
                cell["column"]: text
                for cell in cells
                if cell["value"] is not None
                and cell["data_type"] != "e"  # an error, such as #REF!
                and (text := _format_value(cell["value"]))
            }
            if values:
                yield Row(values, _format_xlsx_cells(cells, styles) if styles else {})


def _format_xlsx_cells(cells: list[dict[str, Any]], styles: _Styles) -> dict[int, str]:
    return {
        cell["column"]: unescape_workbook_text(styles.format_cell(cell["value"], cell["style_id"]))
        for cell in cells
        if cell["value"] not in (None, "")
    }


def _iter_xls_rows(sheet: Any, styles: _Styles | None) -> Iterator[Row]:
    valueless_types = (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK, xlrd.XL_CELL_ERROR)
    for row_index in range(sheet.nrows):
        cells = zip(sheet.row_types(row_index), sheet.row_values(row_index), strict=True)
        values = {
            column_index: text
            for column_index, (cell_type, value) in enumerate(cells)
            if cell_type not in valueless_types and (text := _format_value(value))
        }
        if values:
            yield Row(values, _format_xls_cells(sheet.row(row_index), styles) if styles else {})


def _format_xls_cells(cells: list[Any], styles: _Styles) -> dict[int, str]:
    displayed = {}
    for column_index, cell in enumerate(cells):
        if cell.ctype == xlrd.XL_CELL_ERROR:
            displayed[column_index] = xlrd.error_text_from_code.get(cell.value, "#N/A")
        elif cell.value != "":
            value = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
            displayed[column_index] = styles.format_cell(value, cell.xf_index)
    return displayed


def _format_value(value: object) -> str:
    """Return `value` as text: empty if it is whitespace, and without ".0" if it is an integer."""
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    if "_x005F_" in text or "_xFFF" in text:  # `clean_record` decodes only control characters
        text = unescape_workbook_text(text)
    return "" if text.isspace() else text
