"""A workbook of text and number cells, streamed to its file.

openpyxl is not used: it buffers each sheet in a temporary file, where an interrupted export would
leave abstracts that erasure cannot find.
"""

import zipfile
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import batched, chain
from typing import BinaryIO

from openpyxl.utils import get_column_letter

from xai_core.errors import InputError
from xai_core.readers.escapes import (
    OVERFLOW_HEADER,
    OVERFLOW_SHEET_NAME,
    escape_workbook_text,
    format_overflow_marker,
    is_formula,
)
from xai_core.readers.limits import MAX_COLUMNS

MAX_CELL_LENGTH = 32_767  # in UTF-16 code units

type _Row = Sequence[str | float | None]

_SHEET_NAME = "Final labels"
_PART_LENGTH = 16_000  # a character is at most two code units
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN_NAMESPACE = f"{_SCHEMAS}/spreadsheetml/2006/main"
_RELATIONSHIPS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
# Style 1 has a quote prefix, so that the text stays text when its cell is edited.
_STYLES = (
    f'<styleSheet xmlns="{_MAIN_NAMESPACE}">'
    '<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs count="2"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>'
    '<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0" quotePrefix="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
    "</styleSheet>"
)
_SHEET_START = (
    f'<worksheet xmlns="{_MAIN_NAMESPACE}"><sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
    '</sheetView></sheetViews><sheetFormatPr defaultColWidth="18" defaultRowHeight="15"/>'
    "<sheetData>"
)


def write_workbook(file: BinaryIO, header: Sequence[str], rows: Iterable[_Row]) -> None:
    """Write `header` and `rows` to `file`. A text over MAX_CELL_LENGTH continues in a second sheet.

    Raises:
        InputError: `header` has more columns than a sheet. Nothing is written.
    """
    if len(header) > MAX_COLUMNS:
        raise InputError(
            f"The export has {len(header):,} columns and a workbook's limit is {MAX_COLUMNS:,}. "
            "Export it as CSV."
        )
    sheet_names = [_SHEET_NAME]
    overflow_rows: list[_Row] = []
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        sheet = _iter_sheet(chain([header], rows), overflow_rows)
        _write_part(archive, "xl/worksheets/sheet1.xml", sheet)
        if overflow_rows:
            sheet_names.append(OVERFLOW_SHEET_NAME)
            sheet = _iter_sheet([OVERFLOW_HEADER, *overflow_rows], [])
            _write_part(archive, "xl/worksheets/sheet2.xml", sheet)
        for path, xml in _build_package_parts(sheet_names).items():
            _write_part(archive, path, [xml])


def _write_part(archive: zipfile.ZipFile, path: str, chunks: Iterable[str]) -> None:
    with archive.open(path, "w") as part:
        for chunk in chain([_DECLARATION], chunks):
            part.write(chunk.encode(errors="replace"))


def _iter_sheet(rows: Iterable[_Row], overflow_rows: list[_Row]) -> Iterator[str]:
    """Yield the XML of `rows`, and append the rest of each long text to `overflow_rows`."""
    yield _SHEET_START
    for row_number, row in enumerate(rows, start=1):
        cells = (
            _format_cell(f"{get_column_letter(column_number)}{row_number}", value, overflow_rows)
            for column_number, value in enumerate(row, start=1)
            if value is not None and value != ""
        )
        yield f'<row r="{row_number}">{"".join(cells)}</row>'
    yield "</sheetData></worksheet>"


def _format_cell(reference: str, value: str | float, overflow_rows: list[_Row]) -> str:
    if not isinstance(value, str):
        return f'<c r="{reference}"><v>{value}</v></c>'
    if (
        len(value) > _PART_LENGTH
        and len(value.encode("utf-16-le", "replace")) > 2 * MAX_CELL_LENGTH
    ):
        value, *parts = map("".join, batched(value, _PART_LENGTH, strict=False))
        value += format_overflow_marker(reference)
        overflow_rows += [(reference, part) for part in parts]
    style = ' s="1"' if is_formula(value) else ""
    text = escape(escape_workbook_text(value), quote=False)
    return (
        f'<c r="{reference}"{style} t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
    )


def _build_package_parts(sheet_names: Sequence[str]) -> dict[str, str]:
    """Return the XML of every part except the sheets, by path."""
    types_by_path = {
        f"worksheets/sheet{number}.xml": "worksheet" for number in range(1, len(sheet_names) + 1)
    } | {"styles.xml": "styles"}
    overrides = "".join(
        f'<Override PartName="/xl/{path}" ContentType="{_CONTENT_TYPE}.{part_type}+xml"/>'
        for path, part_type in (types_by_path | {"workbook.xml": "sheet.main"}).items()
    )
    sheets = "".join(
        f'<sheet name="{name}" sheetId="{number}" r:id="rId{number}"/>'
        for number, name in enumerate(sheet_names, start=1)
    )
    return {
        "[Content_Types].xml": (
            f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Default Extension="xml" ContentType="application/xml"/>{overrides}</Types>'
        ),
        "_rels/.rels": _format_relationships({"xl/workbook.xml": "officeDocument"}),
        "xl/workbook.xml": (
            f'<workbook xmlns="{_MAIN_NAMESPACE}" xmlns:r="{_RELATIONSHIPS}">'
            f"<bookViews><workbookView/></bookViews><sheets>{sheets}</sheets></workbook>"
        ),
        "xl/_rels/workbook.xml.rels": _format_relationships(types_by_path),
        "xl/styles.xml": _STYLES,
    }


def _format_relationships(types_by_path: dict[str, str]) -> str:
    entries = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATIONSHIPS}/{part_type}" Target="{path}"/>'
        for number, (path, part_type) in enumerate(types_by_path.items(), start=1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{entries}</Relationships>'
