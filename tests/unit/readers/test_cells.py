import io
from datetime import date
from pathlib import Path

import openpyxl
import pytest

from xai_core.domain.abstract import Abstract
from xai_core.domain.source_table import SourceRow
from xai_core.errors import InputError
from xai_core.hashing import hash_text
from xai_core.readers import limits
from xai_core.readers.dispatch import Reading, read_content, read_file

INPUT_DIRECTORY = Path(__file__).with_name("inputs")


def read_cells(name, content):
    table = read_content(name, content if isinstance(content, bytes) else content.encode()).table
    return [table.columns, *(row.values for row in table.rows)]


def save_workbook(workbook):
    output = io.BytesIO()
    workbook.save(output)
    return output.getvalue()


def test_table_csv_keeps_every_row_and_column():
    content = b"Export\nid,note,abstract,note,\n1,a,<b>Fever</b> rose.,b,c\n\n1,007,N/A\n"
    reading = read_content("a.csv", content)
    assert reading.table.columns == ("id", "note", "abstract", "note", "")
    assert reading.column_names == ("id", "note", "abstract")
    assert reading.table.rows == (
        SourceRow("1", ("1", "a", "<b>Fever</b> rose.", "b", "c"), hash_text("Fever rose.")),
        SourceRow("1-2", ("1", "007", "N/A", "", ""), None),
    )


def test_table_row_wider_than_header_moves_later_cells_to_unnamed_columns():
    assert read_cells("a.csv", "abstract,year\nThe fever rose.,A,2020\nIt fell.,2021\n") == [
        ("abstract", "year", "", ""),
        ("The fever rose.", "", "A", "2020"),
        ("It fell.", "2021", "", ""),
    ]


def test_table_workbook_has_displayed_values():
    workbook = openpyxl.Workbook()
    workbook.active.append(["abstract", None, "date", "rate", "rate", "included"])
    workbook.active.append(["Fever.", "unnamed", date(2024, 5, 3), 0.25, "#N/A", True])
    workbook.active["C2"].number_format = "mm-dd-yy"  # the built-in format of the system's locale
    workbook.active["D2"].number_format = "0%"
    assert read_cells("a.xlsx", save_workbook(workbook)) == [
        ("abstract", "", "date", "rate", "rate", "included"),
        ("Fever.", "unnamed", "2024-05-03", "25%", "#N/A", "TRUE"),
    ]


def test_table_several_sheets_joins_columns_by_name():
    workbook = openpyxl.Workbook()
    first, second = workbook.create_sheet("first"), workbook.create_sheet("second")
    first.append(["Abstract", "year"])
    first.append(["Fever.", 2020])
    second.append(["year", "note", "AB"])
    second.append([2021, "new", "Cough."])
    assert read_cells("a.xlsx", save_workbook(workbook)) == [
        ("Abstract", "year", "note", "sheet"),
        ("Fever.", "2020", "", "first"),
        ("Cough.", "2021", "new", "second"),
    ]


def test_table_json_serializes_nested_values():
    content = '{"abstract": "Fever.", "by": [{"a": 1}]}\n{"n": 0, "abstract": "Cough.", "by": null}'
    assert read_cells("a.jsonl", content) == [
        ("abstract", "by", "n"),
        ("Fever.", '[{"a": 1}]', ""),
        ("Cough.", "", "0"),
    ]


def test_table_ris_separates_repeated_tags_from_wrapped_lines():
    content = "TY  - JOUR\nAU  - One\nAU  - Two\nAD  - Long\naddress\nAB  - Fever.\nER  - \n"
    assert read_cells("a.ris", content) == [
        ("TY", "AU", "AD", "AB"),
        ("JOUR", "One\nTwo", "Long\n address", "Fever."),
    ]


def test_table_bibtex_with_latex_adds_decoded_text_columns():
    assert read_cells("a.bib", "@article{k, abstract={M{\\'e}ni{\\`e}re}, year={2020}}") == [
        ("title", "abstract", "entry_type", "citation_key", "abstract_source", "year"),
        ("", "Ménière", "article", "k", "M{\\'e}ni{\\`e}re", "2020"),
    ]


def test_table_medline_keeps_repeated_fields():
    content = "PMID- 1\nAB  - Fever\n      rose.\nMH  - Humans\nMH  - Fever\n"
    assert read_cells("a.nbib", content) == [
        ("PMID", "AB", "MH"),
        ("1", "Fever rose.", "Humans\nFever"),
    ]


def test_table_xml_keeps_every_element():
    content = (
        "<xml><records><record><authors><author><style>One</style></author><author>Two</author>"
        "</authors><abstract>Fever.</abstract></record></records></xml>"
    )
    assert read_cells("a.xml", content) == [
        ("title", "abstract", "authors/author", "record/abstract"),
        ("", "Fever.", "One\nTwo", "Fever."),
    ]


@pytest.mark.parametrize(
    ("name", "column"),
    [("wos-tagged.txt", "SO"), ("xls.xls", "DOI"), ("ovid-tagged.txt", "SOURCE")],
)
def test_table_other_formats_keep_unclassified_fields(name, column):
    table = read_file(INPUT_DIRECTORY / name).table
    assert table.rows[0].values[table.columns.index(column)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "abstract,a,b\nFever.\nCough.\n"),
        ("a.jsonl", '{"abstract": "Fever.", "a": 1}\n{"b": 1}'),
        ("a.ris", "TY  - JOUR\nAB  - Fever.\nER  - \nTY  - JOUR\nPY  - 2020\nER  - \n"),
    ],
)
def test_table_over_cell_limit_raises_input_error(name, content, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TABLE_CELLS", 5)
    with pytest.raises(InputError, match=f"{name} has more than the limit of 5 cells"):
        read_cells(name, content)


def test_table_reading_without_file_has_its_abstracts():
    table = Reading((Abstract("a", "Fever."),), ("b",)).table
    assert [row.values[table.abstract_index] for row in table.rows] == ["Fever.", ""]
