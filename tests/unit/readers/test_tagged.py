import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xai_core.readers.dispatch import read_content

ENGLISH = "The seizures were more frequent after short nights."
SPANISH = "Las crisis fueron más frecuentes después de las noches cortas."


def read_ris(fields):
    (abstract,) = read_content("a.ris", f"TY  - JOUR\n{fields}\nER  - \n".encode()).abstracts
    return abstract


def test_parse_tagged_ovid_ris_skips_lines_between_records():
    record = (
        "{0}. \nTY  - JOUR\nID  - {0}\nA2  - Alpha, A.B., Beta, T.I., Gamma\nN2  - Fever {0}.\n"
        "ER  - \nNL  - J Examples\nLink to the Ovid Full Text or citation: https://example.org\n\n"
    )
    reading = read_content("a.ris", (record.format(1) + record.format(2)).encode())
    assert [abstract.text for abstract in reading.abstracts] == ["Fever 1.", "Fever 2."]


@pytest.mark.parametrize("abstract", ["The fever fell.", "The fever fell"])
@pytest.mark.parametrize(
    "line",
    [
        *("PMID  - 123", "PMID- 123", "PMCID  - PMC1", "ZZ  - 7", "KW  - acute viral fever"),
        *("JO  - Journal of fever", "CT  - Fever Congress", "N1  - cited by two others"),
    ],
)
def test_parse_tagged_field_after_abstract_is_not_included(abstract, line):
    assert read_ris(f"AB  - {abstract}\n{line}").text == abstract


@pytest.mark.parametrize(
    "lines",
    [
        "Lesions were seen on\nCT  - and on MRI - in ten.",
        "Lesions were seen on\nCT  - Hounsfield units were high.\nTen died.",
        "Ten were scanned.\nCT  - scans showed two lesions.",
        "Ten patients had\nAD  - the commonest dementia - at entry.",
    ],
)
def test_parse_tagged_wrapped_line_like_tag_continues_abstract(lines):
    assert read_ris(f"AB  - {lines}\nPY  - 2020").text == " ".join(lines.split())


@pytest.mark.parametrize(
    "fields",
    [
        f"AB  - {ENGLISH}\nAB  - {SPANISH}",
        f"AB  - {SPANISH}\nN2  - {ENGLISH}",
        f"AB  - {SPANISH}\nAB  - {ENGLISH}\nAB  - {ENGLISH}",
    ],
)
def test_parse_tagged_translation_is_left_out(fields):
    abstract = read_ris(fields)
    assert abstract.text == ENGLISH
    assert abstract.left_out == (SPANISH,)


def test_parse_tagged_only_foreign_abstract_is_kept():
    assert read_ris(f"AB  - {SPANISH}\nAB  - Copyright 2020 Example Press.").text == SPANISH


def test_parse_tagged_repeated_abstract_tag_joins_sections():
    assert read_ris("AB  - Aim: a.\nAB  - Result: b.\nN2  - Other.").text == "Aim: a. Result: b."


def test_parse_medline_other_abstract_and_book_title_are_read():
    content = f"PMID- 1\nBTI - Epilepsy\nOAB - {SPANISH}\nOABL- spa\nOAB - {ENGLISH}\nOABL- eng\n"
    assert read_content("a.nbib", content.encode()).abstracts[0].text == f"Epilepsy. {ENGLISH}"


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.sampled_from(
        [
            "TY  - JOUR\nAB  - {}\nPY  - 2020\nER  - \n",
            "RT Journal Article\nAB {}\nYR 2020\n",
            "%0 Journal Article\n%X {}\n%D 2020\n",
            "<1. >\nAB  - {}\nYR  - 2020\n",
        ]
    ),
    st.lists(
        st.sampled_from(["the scans", "showed lesions", "CT scans were", "5% of"]), min_size=1
    ),
    st.integers(20, 80),
)
def test_parse_tagged_any_wrap_width_returns_same_text(template, phrases, width):
    text = f"Then {' '.join(phrases)} ended."
    reading = read_content("a.txt", (template.format(textwrap.fill(text, width)) * 2).encode())
    assert [abstract.text for abstract in reading.abstracts] == [text, text]
