import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xai_core.errors import InputError
from xai_core.readers.dispatch import read_content, read_file, read_paste

INPUT_DIRECTORY = Path(__file__).with_name("inputs")
EXPECTED_READINGS = json.loads((INPUT_DIRECTORY / "expected.json").read_bytes())
SINGLE_RECORD_INPUTS = [
    name for name, expected in EXPECTED_READINGS.items() if len(expected["texts"]) == 1
]

ROWS = [
    ["PMID", "Title", "ABSTRACT", "Label"],
    ["11", "Ménière's disease", 'Vertigo; "roaring", tinnitus.\nDiet helped | a little.', "3"],
    ["12", "A letter", "[No abstract available]", "5"],
    ["13", "Is it cancer?", "=SUM(A1) tumours grew.", "Neoplasms"],
]
PADDED_ROWS = [["Search of 3 May"], [], *ROWS[:2], [], ["", "", "", ""], ROWS[0], *ROWS[2:]]
TEXTS_BY_ID = {
    "11": 'Ménière\'s disease. Vertigo; "roaring", tinnitus. Diet helped | a little.',
    "13": "Is it cancer? =SUM(A1) tumours grew.",
}


def write_delimited(rows, delimiter=",", encoding="utf-8"):
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter).writerows(rows)
    return output.getvalue().encode(encoding)


def write_workbook(**rows_by_sheet):
    workbook, output = openpyxl.Workbook(), io.BytesIO()
    for name, rows in rows_by_sheet.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet for cell in row if cell.value):
            cell.data_type = "s"
    workbook.save(output)
    return output.getvalue()


def write_tagged(template, indent=""):
    return "".join(
        template.format(id=pmid, title=title, abstract=abstract.replace("\n", f"\n{indent}"))
        for pmid, title, abstract, _ in ROWS[1:]
    ).encode()


ENTRIES = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
RIS = write_tagged("TY  - JOUR\nID  - {id}\nT1  - {title}\nAB  - \nN2  - {abstract}\nER  -\n\n")
MEDLINE = write_tagged("PMID- {id}\nTI  - {title}\nAB  - {abstract}\nAU  - Author A\n\n", " " * 6)
TABLES = {
    "a.csv": write_delimited(ROWS),
    "semicolons.CSV": b"\xef\xbb\xbfsep=;\r\n" + write_delimited(ROWS, ";"),
    "padded.csv": write_delimited(PADDED_ROWS),
    "windows-1252.csv": write_delimited(ROWS, encoding="cp1252"),
    "tabs.txt": write_delimited(ROWS, "\t"),
    "utf-16.txt": write_delimited(ROWS, "\t", "utf-16"),
    "utf-16-no-mark.txt": write_delimited(ROWS, "\t", "utf-16-le"),
    "stdin": write_delimited(ROWS, "|"),
    "a.xlsx": write_workbook(cover=[["Exported today"]], data=PADDED_ROWS),
    "a.jsonl": "\n\n".join(map(json.dumps, ENTRIES)).encode(),
    "array.json": json.dumps(ENTRIES, indent=1).encode(),
}
CITATIONS = {
    "a.ris": RIS,
    "ris.txt": b"Provider: a database\r\n\r\n" + RIS.replace(b"\n", b"\r\n"),
    "ris.csv": RIS,
    "narrow.ris": RIS.replace(b"  -", b" -"),
    "retyped.ris": RIS.replace(b"N2  -", "N2\u00a0 \u2013".encode()),
    "zero-width.ris": RIS.replace(b"N2  -", "\u200bN2  -".encode()),
    "colored.ris": b"".join(b"\x1b[32m%b\x1b[0m\n" % line for line in RIS.splitlines()),
    "a.nbib": MEDLINE,
    "zero-width.nbib": "\u200b".encode() + MEDLINE,
    "a.bib": write_tagged("@article{{{id},\n title = {{{title}}},\n abstract = {{{abstract}}}}}\n"),
    "a.enw": write_tagged("%0 Journal Article\n%M {id}\n%T {title}\n%X {abstract}\n\n"),
    "refworks.txt": write_tagged("RT Journal Article\nID {id}\nT1 {title}\nAB {abstract}\n\n"),
    "wos.txt": write_tagged("PT J\nTI {title}\nAB {abstract}\nUT {id}\nER\n\n", "   "),
    "no-break.enw": write_tagged("%0\xa0Book\n%M\xa0{id}\n%T\xa0{title}\n%X\xa0{abstract}\n\n"),
    "indented.ris": b"".join(b"  %b\n" % line for line in RIS.splitlines()),
    "no-start-tag.enw": write_tagged("%A Alpha\n%M {id}\n%T {title}\n%X {abstract}\n\n"),
    "no-start-tag.txt": write_tagged("ID {id}\nT1 {title}\nAB {abstract}\n\n"),
    "no-delimiters.txt": write_tagged("TI  - {title}\nAB  - {abstract}\nUI  - {id}\n\n"),
    "a.ovd": write_tagged("<{id}. >\nUI  - {id}\nTI  - {title}\nAB  - {abstract}\nLG  - English\n"),
    "ovid.txt": b"Search Strategy:\n1 vertigo\n\n"
    + write_tagged("<1>\nUnique Identifier\n {id}\nTitle\n {title}\nAbstract\n {abstract}\n", " "),
    "embase.txt": write_tagged(
        "RECORD 1\nTITLE\n  {title}\nABSTRACT\n  {abstract}\nDOI\n  {id}\n\n", "  "
    ),
    "cochrane.txt": write_tagged("Record #1 of 3\nID: {id}\nTI: {title}\nAB: {abstract}\nYR: 1\n"),
}
FILES = TABLES | CITATIONS
FUZZ_SEEDS = [
    *FILES.items(),
    *((name, (INPUT_DIRECTORY / name).read_bytes()) for name in EXPECTED_READINGS),
]
SYNTAX_FRAGMENTS = [
    *(b"", b"\n", b"\t", b",", b'"', b"{", b"}", b"[", b"<", b"&", b"\\", b"\0", b"\xff", b"-\n"),
    *(b"\nER  - \n", b"\nAB  - ", b"\nER\n", b"\nPMID- 1\n", b"\nAbstract\n", b"null", b"<sup>"),
    " © 2020 ".encode(),
]


@pytest.mark.parametrize("name", FILES)
def test_read_content_each_format_returns_same_abstracts(name):
    reading = read_content(name, FILES[name])
    assert {abstract.id: abstract.text for abstract in reading.abstracts} == TEXTS_BY_ID
    assert reading.summary.startswith("Read 3 records; 1 had no abstract: 12. Format: ")


@pytest.mark.parametrize("name", TABLES)
def test_read_content_table_returns_labels(name):
    labels = [abstract.true_labels for abstract in read_content(name, TABLES[name]).abstracts]
    assert labels == [("nervous",), ("neoplasms",)]


@pytest.mark.parametrize("name", EXPECTED_READINGS)
def test_read_file_sample_returns_expected_reading(name):
    reading, expected = read_file(INPUT_DIRECTORY / name), EXPECTED_READINGS[name]
    assert [abstract.text for abstract in reading.abstracts] == expected["texts"]
    assert [abstract.id for abstract in reading.abstracts] == expected["ids"]
    assert reading.format_name == expected["format"]


@pytest.mark.parametrize("name", EXPECTED_READINGS)
def test_read_content_sample_without_extension_returns_same_texts(name):
    reading = read_content("stdin", (INPUT_DIRECTORY / name).read_bytes())
    assert [abstract.text for abstract in reading.abstracts] == EXPECTED_READINGS[name]["texts"]


@pytest.mark.parametrize("name", SINGLE_RECORD_INPUTS)
def test_read_paste_sample_returns_same_text(name):
    text = read_paste((INPUT_DIRECTORY / name).read_text("utf-8")).text
    assert [" ".join(text.split())] == EXPECTED_READINGS[name]["texts"]


@pytest.mark.parametrize(
    "raw_text", ["", " ...", "Heart\r\n failure ", "a \ud800", "a " * 10**5 * 2]
)
def test_read_paste_plain_text_returns_it_unchanged(raw_text):
    assert read_paste(raw_text).text == raw_text


@pytest.mark.parametrize(
    ("raw_text", "cause"),
    [
        ("[No abstract available]", "only a placeholder"),
        (RIS.decode(), "holds 2 abstracts"),
        ("<!DOCTYPE html><p>Fever", "a web page"),
    ],
    ids=["placeholder", "several", "html"],
)
def test_read_paste_without_one_abstract_raises(raw_text, cause):
    with pytest.raises(InputError, match=f"^The text .*{cause}"):
        read_paste(raw_text)


def test_read_content_non_ascii_character_after_long_ascii_prefix_is_decoded():
    content = "abstract\n" + "Fever and rash.\n" * 15_000 + "β-blockers.\n"
    assert read_content("a.csv", content.encode()).abstracts[-1].text == "β-blockers."


def test_read_content_legacy_encoding_warns():
    reading = read_content("a.txt", "Ménière".encode("cp1252"))
    assert reading.abstracts[0].text == "Ménière"
    assert "Windows-1252" in reading.summary


INVALID_FILES = [
    ("a.txt", b"\n", "is empty"),
    ("a.txt", b"", "is empty"),
    ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
    ("a.pdf", b"%PDF-1.4\n", "a PDF"),
    ("a.rtf", b"{\\rtf1 Fever}", "RTF"),
    ("a.txt", "Fever and rash".encode("utf-16")[:-1], "not valid utf-16"),
    ("a.csv", b"id,abstract\n", "no abstract"),
    ("a.csv", b"id,abstract\n1,Fever, then rash\n", "3 cells on line 2"),
    ("a.csv", b'id,abstract\n1,"Fever\n2,Rash\n', "line 2 to line 3.* quotation"),
    ("a.csv", b"abstract,abstract\nFever,Rash\n", "two columns"),
    ("a.csv", b"PMID,Title,Citation\n1,Fever,J Examples\n", '"PubMed" format'),
    ("a.jsonl", b'{"text": "Fever"}\n{"text":', "line 2"),
    ("a.jsonl", b'{"text": "Fever"}\n3', "not an object on line 2"),
    ("a.json", b'{"results": []}', "no records"),
    ("a.json", b'[{"a":' * 200_000, "nesting"),
    ("a.ris", RIS[:-8], "line 16: it may be cut short"),
    ("a.ris", RIS.replace(b"ER  -", b"", 1), "line 1: it may be cut short"),
    ("a.ris", b"Fever", "does not hold"),
    ("a.txt", CITATIONS["wos.txt"][:-5], "cut short"),
    ("a.nbib", b"PMID- 1\nAB  - Fever\nand rash\n", "neither a tag nor an indent"),
    ("a.xlsx", TABLES["a.xlsx"][:900], "Excel"),
    ("a.xls", (INPUT_DIRECTORY / "xls.xls").read_bytes()[:900], "Excel"),
    ("a.xml", b"<?xml version='1.0'?><PubmedArticleSet>", "invalid XML"),
    ("a.xml", b"<!DOCTYPE Pubmed [<!ENTITY b 'c'>]><Pubmed>&b;</Pubmed>", "entities"),
    ("a.xml", b"<?xml version='1.0'?><feed/>", "not PubMed's"),
    ("a.xml", b"<?xml version='1.0'?><xml><records/></xml>", "0 EndNote XML records"),
    ("a.xml", b"<?xml version='1.0' encoding='shift_jis'?><Pubmed/>", "encoding"),
    ("a.xml", b"<?xml version='1.0' encoding='unknown'?><Pubmed/>", "encoding"),
    ("a.bib", b"@article{a, abstract={Fever}", "invalid BibTeX entry on line 1"),
    ("a.txt", b"Title: A\nAbstract: The fever fell on the third day.\n" * 2, "unknown tagged"),
]


@pytest.mark.parametrize(
    ("name", "content", "cause"), INVALID_FILES, ids=[cause for *_, cause in INVALID_FILES]
)
def test_read_content_invalid_file_raises_with_name_and_cause(name, content, cause):
    with pytest.raises(InputError, match=f"^{name} .*{cause}"):
        read_content(name, content)


def test_read_file_missing_path_raises(tmp_path):
    with pytest.raises(InputError, match=r"a\.csv cannot be read: No such file"):
        read_file(tmp_path / "a.csv")


def test_read_file_closed_stdin_raises(monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    with pytest.raises(InputError, match="stdin cannot be read"):
        read_file("-")


def test_read_file_stdin_imports_no_unused_parser():
    program = (
        "import sys; from xai_core.readers.dispatch import read_file;"
        "print(read_file('-').abstracts[0].id, *sys.modules)"
    )
    result = subprocess.run(
        [sys.executable, "-c", program], input=RIS, capture_output=True, check=True
    )
    record_id, *module_names = result.stdout.decode().split()
    assert record_id == "11"
    parser_names = {"Bio", "bibtexparser", "ftfy", "openpyxl", "rispy", "spellchecker", "xlrd"}
    assert parser_names.isdisjoint(module_names)


@settings(derandomize=True, database=None, deadline=None, max_examples=1000)
@given(st.sampled_from(range(len(FUZZ_SEEDS))), st.data())
def test_read_content_mutated_file_returns_records_or_one_line_error(seed_index, data):
    name, content = FUZZ_SEEDS[seed_index]
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(content)))
        end = start + data.draw(st.integers(0, 60))
        content = content[:start] + data.draw(st.sampled_from(SYNTAX_FRAGMENTS)) + content[end:]
    try:
        abstracts = read_content(name, content).abstracts
    except InputError as error:
        message = str(error)
    else:
        assert all(abstract.id and abstract.text for abstract in abstracts)
        assert len({abstract.id for abstract in abstracts}) == len(abstracts)
        return
    assert message.startswith(name)
    assert len(message.splitlines()) == 1


EXPORT_COUNTS = {
    "cochrane.csv": (3, 0),
    "scopus.csv": (10, 0),
    "scopus.ris": (10, 0),
    "pubmed.ris": (49, 1),
    **dict.fromkeys(["covidence.csv", "rayyan.csv", "embase.csv", "embase.xlsx"], (8, 2)),
    **dict.fromkeys(["covidence_endnote.ris", "embase.ris", "zotero.ris"], (8, 2)),
}


@pytest.fixture
def exports_directory():
    directory = Path(os.environ.get("XAI_AUDIT_EXPORTS", ""))
    if not (directory / "scopus.ris").is_file():
        pytest.skip("XAI_AUDIT_EXPORTS does not name a directory of database exports")
    return directory


@pytest.mark.parametrize("name", EXPORT_COUNTS)
def test_read_file_database_export_returns_expected_counts(exports_directory, name):
    reading = read_file(exports_directory / name)
    abstract_count, missing_count = EXPORT_COUNTS[name]
    assert len(reading.abstracts) == abstract_count
    assert len(reading.without_abstract) == missing_count
    assert reading.warnings == ()
    assert not any("©" in abstract.text for abstract in reading.abstracts)


def test_read_file_pubmed_csv_export_raises_with_remedy(exports_directory):
    with pytest.raises(InputError, match='"PubMed" format'):
        read_file(exports_directory / "pubmed.csv")
