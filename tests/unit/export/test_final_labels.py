import csv
import io
import json
from pathlib import Path

import openpyxl
import pytest
import rispy
from hypothesis import given, settings
from hypothesis import strategies as st

from xai_core.domain.source_table import FINAL_LABEL_COLUMNS, FinalLabelRow
from xai_core.errors import InputError
from xai_core.export.final_labels import FINAL_LABEL_SUFFIXES, write_final_labels
from xai_core.readers.columns import Columns
from xai_core.readers.dispatch import read_content, read_file

INPUT_DIRECTORY = Path(__file__).parents[1] / "readers" / "inputs"
INPUT_NAMES = list(json.loads((INPUT_DIRECTORY / "expected.json").read_bytes()))
OUTCOME = ("c1", "neoplasms", 0.25, "digestive", "decided", "reviewer")
FRAGMENTS = [
    *("=", "-", "@", "'", '"', ",", "\t", " ", "\n", "\r", "\0", "\x1b", "\x85", "\u2028"),
    *("\uffff", "_x000D_", "_x005F_", "<", "&amp;", "\nER  - ", "\nTY  - JOUR", "carci-\nnoma"),
    *("fever", "é"),
]


def write_rows(suffix, columns, rows, format_name="CSV", **options):
    output = io.BytesIO()
    write_final_labels(output, suffix, columns, format_name, iter(rows), **options)
    return output.getvalue()


def write_values(suffix, columns, values):
    return write_rows(suffix, columns, [FinalLabelRow("r1", values, *OUTCOME)])


def export_reading(suffix, reading, **options):
    table = reading.table
    rows = [FinalLabelRow(row.id, row.values, *OUTCOME) for row in table.rows]
    return write_rows(suffix, table.columns, rows, table.format_name, **options)


def parse_csv(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def get_texts(reading):
    return [(abstract.id, abstract.text) for abstract in reading.abstracts]


@pytest.mark.parametrize("name", INPUT_NAMES)
def test_write_final_labels_any_input_format_reads_back_same_abstracts(name):
    reading = read_file(INPUT_DIRECTORY / name)
    for suffix in FINAL_LABEL_SUFFIXES:
        restored = read_content(f"out{suffix}", export_reading(suffix, reading))
        assert get_texts(restored) == get_texts(reading), suffix
        assert restored.without_abstract == reading.without_abstract, suffix


@pytest.mark.parametrize("suffix", FINAL_LABEL_SUFFIXES)
@settings(max_examples=40, deadline=None)
@given(text=st.lists(st.sampled_from(FRAGMENTS), max_size=6).map("".join))
def test_write_final_labels_special_characters_read_back_same_abstract(suffix, text):
    entry = {"abstract": f"{text} The fever rose.", "note": text}
    reading = read_content("a.jsonl", json.dumps(entry).encode())
    restored = read_content(f"out{suffix}", export_reading(suffix, reading))
    assert get_texts(restored) == get_texts(reading)


def test_write_final_labels_csv_appends_contract_columns():
    rows = [FinalLabelRow("a", ("Fever.",), *OUTCOME), FinalLabelRow("b", (), reason="no abstract")]
    assert parse_csv(write_rows(".CSV", ("abstract",), rows)) == [
        ["abstract", *FINAL_LABEL_COLUMNS],
        ["Fever.", "a", "c1", "neoplasms", "0.25", "digestive", "decided", "reviewer", ""],
        ["", "b", "", "", "", "", "", "", "no abstract"],
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("=1+1", "'=1+1"),
        ("\t@A1", "'\t@A1"),
        ("-2+3", "'-2+3"),
        ("'=1", "''=1"),
        ("-0.50", "-0.50"),
    ],
)
def test_write_final_labels_csv_escapes_formulas(text, expected):
    header, row = parse_csv(write_values(".csv", ("=name",), (text,)))
    assert header[0] == "'=name"
    assert row[0] == expected


def test_write_final_labels_json_lines_has_distinct_keys():
    columns = ("ID", "id_input", "Final Label", "", "note", "note")
    record = json.loads(write_values(".jsonl", columns, tuple("abcdef")))
    assert list(record) == [
        *("ID_input_2", "id_input", "Final Label_input", "column_4", "note", "note_2"),
        *FINAL_LABEL_COLUMNS,
    ]
    assert record["error_risk"] == 0.25
    assert record["left_out_reason"] is None


def test_write_final_labels_infinite_risk_is_null():
    content = write_rows(".jsonl", (), [FinalLabelRow("a", (), error_risk=float("inf"))])
    assert json.loads(content)["error_risk"] is None


def test_write_final_labels_workbook_has_text_cells_and_numeric_risk():
    content = write_values(".xlsx", ("=a", "b", "c"), ("=1+1", "007", "#N/A"))
    header, row = openpyxl.load_workbook(io.BytesIO(content)).active
    assert header[0].data_type == "s"
    assert [cell.value for cell in row[:7]] == ["=1+1", "007", "#N/A", "r1", *OUTCOME[:3]]
    assert [cell.data_type for cell in row[:7]] == [*"ssssss", "n"]


def test_write_final_labels_workbook_long_cell_continues_without_loss():
    values = ("fever rose " * 4000, "\U0001f600" * 17_000, "a\x00b\r_x0041_")
    content = write_values(".xlsx", ("abstract", "long", "control"), values)
    sheets = openpyxl.load_workbook(io.BytesIO(content))
    texts = [str(value) for sheet in sheets for row in sheet.values for value in row]
    assert max(len(text.encode("utf-16-le")) // 2 for text in texts) <= 32_767
    reading = read_content("out.xlsx", content)
    assert reading.table.rows[0].values[:3] == values
    assert get_texts(reading) == [("r1", values[0].strip())]


def test_write_final_labels_ris_input_keeps_tags_and_adds_keyword():
    content = b"TY  - BOOK\nAU  - One\nAU  - Two\nKW  - old\nCOVID-19\nAB  - Fever.\nER  - \n"
    [entry] = rispy.loads(export_reading(".ris", read_content("a.ris", content)).decode())
    assert entry["type_of_reference"] == "BOOK"
    assert entry["authors"] == ["One", "Two"]
    assert entry["keywords"] == ["old", "COVID-19", "digestive"]


def test_write_final_labels_ris_line_breaks_add_no_field():
    text = "a-\nER  - \r\nTY  - JOUR\u2028KW  - injected"
    content = write_values(".ris", ("abstract", text), (text, text)).decode()
    tags = [line.strip()[:2] for line in content.splitlines() if line]
    assert [tag for tag in tags if tag != "N1"] == ["TY", "ID", "AB", "KW", "ER"]


def test_write_final_labels_ris_uses_named_text_columns():
    content = b"name,body,extra\nHeading,Fever.,a much longer cell\n"
    reading = read_content("a.csv", content, Columns(abstract="body", title="name"))
    table = reading.table
    content = export_reading(
        ".ris", reading, abstract_index=table.abstract_index, title_index=table.title_index
    )
    assert get_texts(read_content("out.ris", content)) == get_texts(reading)
    assert b"N1  - extra: a much longer cell\r\n" in content


def test_write_final_labels_ris_without_usual_names_uses_longest_cell():
    assert b"AB  - The fever rose.\r\n" in write_values(
        ".ris", ("a", "b"), ("1", "The fever rose.")
    )


def test_write_final_labels_unknown_suffix_raises_input_error():
    with pytest.raises(InputError, match=r"\.csv, \.xlsx, \.jsonl, \.ris; got '\.pdf'"):
        write_rows(".pdf", (), [])
