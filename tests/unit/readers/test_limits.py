import json
import subprocess
import sys
from pathlib import Path

import pytest

from xai_core.errors import InputError
from xai_core.readers import limits
from xai_core.readers.dispatch import read_content, read_file

PUBMED_TEXT = "1. J Examples. 2020 Feb;63(2):103-9.\n\nA title.\n\nThe heart failed.\n\nPMID: 1\n\n"
PUBMED_ARTICLE = "<PubmedArticle><AbstractText>Stroke</AbstractText></PubmedArticle>"
TEMPLATES_AND_RECORDS = {
    "a.csv": ("abstract\n{}", "Stroke\n"),
    "a.jsonl": ("{}", '{"abstract": "Stroke"}\n'),
    "a.ris": ("{}", "TY  - JOUR\nAB  - Stroke\nER  - \n"),
    "a.nbib": ("{}", "PMID- 1\nAB  - Stroke\n\n"),
    "a.xml": ("<PubmedArticleSet>{}</PubmedArticleSet>", PUBMED_ARTICLE),
    "a.txt": ("{}", PUBMED_TEXT),
    "a.bib": ("{}", "@article{a, abstract={Stroke}}\n"),
    "a.ciw": ("{}", "PT J\nAB Stroke\nER\n"),
}
READ_WITH_RESOURCE_LIMITS = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from xai_core.errors import InputError
from xai_core.readers.dispatch import read_file
try:
    read_file(sys.argv[1])
except InputError as error:
    print(error)
"""


@pytest.mark.parametrize("name", TEMPLATES_AND_RECORDS)
def test_read_content_one_record_over_limit_raises(monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_RECORDS", 5)
    template, record = TEMPLATES_AND_RECORDS[name]
    assert len(read_content(name, template.format(record * 5).encode()).abstracts) == 5
    with pytest.raises(InputError, match=f"^{name} has more than the limit of 5 records"):
        read_content(name, template.format(record * 6).encode())


def test_read_file_full_size_with_too_many_records_raises_within_resource_limits(tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes(b"abstract\n" + b"Stroke\n" * (limits.MAX_BYTES // 7 - 2))
    command = [sys.executable, "-c", READ_WITH_RESOURCE_LIMITS, path]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    path.unlink()
    assert "a.csv has more than the limit of 100,000 records" in result.stdout


def test_read_file_endless_file_raises():
    with pytest.raises(InputError, match="zero is over the limit of 100 MB"):
        read_file("/dev/zero")


def test_read_content_long_plain_text_raises():
    with pytest.raises(InputError, match="225,000 characters and the limit is 200,000"):
        read_content("a.txt", b"Heart failure.\n" * 15_000)


@pytest.mark.parametrize(
    ("limit_name", "content", "cause"),
    [
        ("MAX_XML_DEPTH", "<Pubmed>" + "<Abstract><AbstractText>" * 8000, "100 levels"),
        ("MAX_XML_ELEMENTS", "<Pubmed>" + "<a/>" * 100, "100 XML elements"),
        ("MAX_XML_NAMES", "<Pubmed>" + "".join(f"<a{n}/>" for n in range(100)), "100 distinct"),
        ("MAX_XML_TAG_BYTES", "<Pubmed><a" + " " * 200, "100 bytes in one tag"),
        ("MAX_JSON_VALUES", "[" + "{}," * 100, "100 JSON values"),
        ("MAX_BIBTEX_DELIMITERS", "@misc{a," + "a={b}," * 100, "100 BibTeX delimiters"),
        (
            "MAX_UNPACKED_BYTES",
            json.dumps({"abstract_inverted_index": {"word": list(range(26))}}),
            "when unpacked",
        ),
    ],
    ids=["depth", "elements", "names", "tag", "json", "bibtex", "inverted index"],
)
def test_read_content_structure_over_limit_raises(monkeypatch, limit_name, content, cause):
    monkeypatch.setattr(limits, limit_name, 100)
    with pytest.raises(InputError, match=f"^stdin .*{cause}"):
        read_content("stdin", content.encode())


def test_read_file_xls_over_cell_limit_raises(monkeypatch):
    monkeypatch.setattr(limits, "MAX_XLS_CELLS", 2)
    with pytest.raises(InputError, match="2 cells"):
        read_file(Path(__file__).with_name("inputs") / "xls.xls")


@pytest.mark.timeout(30)  # quadratic time would take minutes
@pytest.mark.parametrize(
    ("name", "content", "abstract_count"),
    [
        ("most.csv", "abstract\n" + "Stroke\n" * limits.MAX_RECORDS, limits.MAX_RECORDS),
        ("wide.csv", "abstract" + "," * 60_000 + "\n" + "Stroke\n" * 30_000, 30_000),
        ("keys.jsonl", "".join(f'{{"text": "Stroke", "{n}": 0}}\n' for n in range(30_000)), 30_000),
        ("blank-lines.txt", PUBMED_TEXT + "\n" * 500_000 + "End", 1),
        ("paragraphs.txt", PUBMED_TEXT.replace("failed.", "failed.\n\nand on" * 50_000), 1),
    ],
    ids=["most", "wide", "keys", "blank lines", "paragraphs"],
)
def test_read_content_extreme_shape_under_limits_is_read(name, content, abstract_count):
    assert len(read_content(name, content.encode()).abstracts) == abstract_count
