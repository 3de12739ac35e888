import textwrap

import pytest

from xai_core.errors import InputError
from xai_core.readers.dispatch import read_content, read_paste

TITLE = "Tumour growth after surgery for cholangiocarcinoma"
BODY = (
    "We followed 48 patients (median age 61) whose tumour had been removed, and scanned them twice "
    "a year. Metastases appeared in the lungs or bones of nineteen."
)
EXPORT = f"""1. J Examples. 2020 Feb;63(2):103-9. doi: 10.0000/example.1. Epub 2019 Mar 25.

{TITLE}.

Author A(1), Author B(2).

Author information:
(1)Department of Cardiology, Example Hospital.
(2)Institute of Neurology, Example University.

Comment in J Examples. 2020 Mar;63(3):201.

{BODY}

Copyright © 2020 Example Press.

DOI: 10.0000/example.1
PMID: 12345678 [Indexed for MEDLINE]"""
WEB_PAGE = f"""Clinical Trial J Examples
. 2020 Feb;63(2):103-9. doi: 10.0000/example.1.
{TITLE}
Author A 1, Author B 2
Affiliations expand
PMID: 12345678 DOI: 10.0000/example.1
Free article
Abstract
{BODY}

Keywords: bile duct; heart.

Copyright © 2020 Example Press.

Similar articles
Stroke in the young.
"""
PASTES = {
    "export": EXPORT,
    "wrapped": "\r\n".join(textwrap.fill(line, 50) for line in EXPORT.split("\n")),
    "no blank lines": EXPORT.replace("\n\n", "\n"),
    "web page": WEB_PAGE,
    "no authors": f"J Examples. 1999;4:1-2.\n\n{TITLE}.\n\n{BODY}\n\nPMID: 12345678",
    "title first": (
        f"{TITLE}\nAuthor A\nJ Examples. 1999;4:1-2.\nExample Hospital\n{BODY}\nPMID: 12345678"
    ),
}
LETTER = "3. J Examples. 2021;1:5.\n\nA letter.\n\nAuthor C.\n\nPMID: 9"
SEVERAL_RECORDS = "\n\n\n".join([EXPORT, EXPORT.replace("1. J", "2. J"), LETTER])


@pytest.mark.parametrize("name", PASTES)
def test_read_paste_pubmed_record_keeps_title_and_abstract_and_lists_rest(name):
    abstract = read_paste(PASTES[name])
    assert abstract.id == "12345678"
    assert abstract.text == f"{TITLE}. {BODY}"
    left_out = " ".join(abstract.left_out)
    assert "J Examples" in left_out
    assert len(f"{left_out} {abstract.text}".split()) == len(PASTES[name].split())


def test_read_paste_pmid_without_citation_is_unchanged():
    text = f"{TITLE}.\n\n{BODY}\n\nPMID: 12345678"
    assert read_paste(text).text == text


def test_read_content_numbered_export_returns_each_record():
    reading = read_content("abstracts.txt", SEVERAL_RECORDS.encode())
    assert [abstract.text for abstract in reading.abstracts] == [f"{TITLE}. {BODY}"] * 2
    assert reading.without_abstract == ("9",)


def test_read_paste_numbered_export_raises():
    with pytest.raises(InputError, match="holds 2 abstracts"):
        read_paste(SEVERAL_RECORDS)
