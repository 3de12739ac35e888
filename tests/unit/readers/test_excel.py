import io
import zipfile

import openpyxl
import pytest

from xai_core.domain.abstract import Abstract
from xai_core.errors import InputError
from xai_core.readers import limits
from xai_core.readers.dispatch import read_content

SHEET_PATH = "xl/worksheets/sheet1.xml"
ROWS = [["id", "abstract"], ["a", "Stroke"]]


def create_workbook(rows=ROWS):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


def read_workbook(workbook, path="", end_tag="", inserted_xml=""):
    """Read `workbook`, with `inserted_xml` before `end_tag` in the member at `path`."""
    saved, patched = io.BytesIO(), io.BytesIO()
    workbook.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(patched, "w") as target:
        for name in source.namelist():
            xml = source.read(name).decode()
            assert name != path or end_tag in xml
            target.writestr(
                name, xml.replace(end_tag, inserted_xml + end_tag) if name == path else xml
            )
    return read_content("a.xlsx", patched.getvalue())


def test_parse_workbook_numbers_are_ids_and_labels_and_errors_are_missing():
    rows = [["id", "abstract", "label"], [31415926, "Stroke", 3.0], [7, "#VALUE!", 1]]
    reading = read_workbook(create_workbook(rows))
    assert reading.abstracts == (Abstract("31415926", "Stroke", ("nervous",)),)
    assert reading.without_abstract == ("7",)


def test_parse_workbook_carriage_return_escape_is_removed():
    reading = read_workbook(create_workbook([["abstract"], ["Fever._x000D_\nRash."]]))
    assert reading.abstracts[0].text == "Fever. Rash."


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_parse_workbook_hidden_sheet_is_skipped_with_warning(state):
    workbook = create_workbook()
    workbook.copy_worksheet(workbook.active).sheet_state = state
    reading = read_workbook(workbook)
    assert len(reading.abstracts) == 1
    assert reading.warnings == ("Hidden sheets were skipped: Sheet Copy.",)


def test_parse_workbook_sheet_without_abstract_column_is_skipped():
    workbook = create_workbook()
    workbook.create_sheet().append(["id", "title", "label"])
    assert len(read_workbook(workbook).abstracts) == 1


@pytest.mark.parametrize(
    ("path", "end_tag", "inserted_xml"),
    [
        (SHEET_PATH, "</sheetData>", '<row r="99999999999"/>'),
        (SHEET_PATH, "</sheetData>", '<row><c r="XFD1048576" t="str"><v> </v></c></row>' * 5000),
        ("xl/styles.xml", "</cellXfs>", "<xf/>" * 100_000),
    ],
    ids=["row number", "last column", "styles"],
)
def test_parse_workbook_sparse_cells_and_styles_are_not_expanded(
    monkeypatch, path, end_tag, inserted_xml
):
    monkeypatch.setattr(limits, "MAX_XML_ELEMENTS", 20_000)
    reading = read_workbook(create_workbook(), path, end_tag, inserted_xml)
    assert reading.abstracts == (Abstract("a", "Stroke"),)


@pytest.mark.parametrize(
    ("limit_name", "limit", "inserted_xml", "cause"),
    [
        ("MAX_COLUMNS", 50, f"<row>{'<c/>' * 51}</row>", "50 cells in a row"),
        ("MAX_XML_ELEMENTS", 500, "<row/>" * 500, "500 XML elements"),
        ("MAX_WORKBOOK_OBJECTS", 500, "<a/>" * 500, "500 strings and other objects"),
        ("MAX_UNPACKED_BYTES", 10**6, " " * 10**6, "1 MB when unpacked"),
    ],
    ids=["columns", "elements", "objects", "bytes"],
)
def test_parse_workbook_over_limit_raises(monkeypatch, limit_name, limit, inserted_xml, cause):
    monkeypatch.setattr(limits, limit_name, limit)
    with pytest.raises(InputError, match=f"^a.xlsx .*{cause}"):
        read_workbook(create_workbook(), SHEET_PATH, "</sheetData>", inserted_xml)
