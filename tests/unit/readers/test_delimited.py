import csv
import io

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from xai_core.errors import InputError
from xai_core.readers.columns import ColumnError, Columns
from xai_core.readers.dispatch import read_content


def read_texts(content, name="a.csv"):
    return [abstract.text for abstract in read_content(name, content.encode()).abstracts]


@pytest.mark.parametrize(
    "text",
    [
        "Tumours were sorted by stage, class, category, and site.",
        "We screened each report by\ntitle, abstract, keywords,\nand full text.",
        "Reports were read by title, abstract, text\nand sorted by year, place, size.",
        "Title, abstract, and text were read.\nMost were short, few were long, and all were old.",
        "1.\tFever was common.\n2.\tRash was rare.",
        "Of 1,200 patients with fever\nsome 1,100 recovered.",
    ],
)
def test_is_delimited_prose_returns_false(text):
    assert read_texts(text, "a.txt") == [" ".join(text.split())]


def test_is_delimited_spaced_header_returns_true():
    assert read_texts("id, abstract\n1, Fever.\n2, Rash.\n", "a.txt") == ["Fever.", "Rash."]


def test_parse_delimited_total_row_does_not_change_label_numbering():
    reading = read_content("a.csv", b"id,abstract,label\n1,Fever,3\n2,Rash,4\nTotal,,7\n")
    assert reading.abstracts[0].true_labels == ("nervous",)


def test_find_layout_web_of_science_header_in_lower_case_ignores_keywords():
    content = b"pt\t id\tab\tut\nJ\tRISK\tFever\tWOS:1\n"
    assert read_content("a.txt", content).abstracts[0].id == "WOS:1"


def test_parse_delimited_one_column_needs_no_quotes():
    assert read_texts("abstract\nFever, cough; rash\nStroke\n") == ["Fever, cough; rash", "Stroke"]


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize("header", ["Abstract,abstract_text", "first,second"])
def test_find_layout_ambiguous_column_raises_with_choices(header, name):
    content = f"{header}\nFever,Stroke\n".encode()
    with pytest.raises(ColumnError, match=f"^{name}: .*--abstract-column") as caught:
        read_content(name, content)
    assert caught.value.choices == header.split(",")
    (abstract,) = read_content(name, content, Columns(caught.value.choices[1])).abstracts
    assert abstract.text == "Stroke"


@pytest.mark.parametrize("last_line", ["", "4\n"])
@pytest.mark.parametrize(
    "cells", [['"Silent stroke', "Rash", 'Size 5"'], ['"Silent" MI', "a", "b"]]
)
def test_parse_delimited_unquoted_tsv_keeps_quotation_marks(cells, last_line):
    rows = "".join(f"{index}\t{cell}\t2020\n" for index, cell in enumerate(cells))
    assert read_texts(f"id\tabstract\tyear\n{rows}{last_line}", "a.tsv") == cells


def test_parse_delimited_surplus_cell_after_abstract_warns_and_drops_later_cells():
    content = b"id,abstract,funding,label\n1,The fever fell.,Grant A,Grant B,3\n"
    reading = read_content("a.csv", content)
    assert reading.abstracts[0].text == "The fever fell."
    assert reading.abstracts[0].true_labels == ()
    assert reading.warnings[0].endswith("line 2.")


@pytest.mark.parametrize(
    "row", ["Fever, or rash.,The fever fell on day three.,2020", "Fever,It fell, then rose.,2020"]
)
def test_parse_delimited_surplus_cell_up_to_abstract_raises(row):
    with pytest.raises(InputError, match="4 cells on line 2"):
        read_texts(f"title,abstract,year\n{row}\n")


@pytest.mark.parametrize(
    ("content", "is_cut"),
    [
        ("id,abstract,year\n1,Fever fell.,2020\n2,Rash was", True),
        ("id,abstract\n1,Fever fell.\n2,Rash was", True),
        ("id,abstract\n1,Fever fell.\n2,Rash was rare.", False),
        ("id,abstract,note\n1,Fever fell.\n2,Rash was rare.\n", False),
    ],
)
def test_parse_delimited_cut_last_row_warns(content, is_cut):
    assert ("cut short" in read_content("a.csv", content.encode()).summary) == is_cut


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.text(alphabet='ab ,;|\t"\né', max_size=20), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
)
def test_parse_delimited_any_cell_round_trips(cells, delimiter):
    output = io.StringIO()
    rows = [["id", "abstract"], *([index, f"{cell}x"] for index, cell in enumerate(cells))]
    csv.writer(output, delimiter=delimiter).writerows(rows)
    lines = output.getvalue().splitlines()
    # A multi-line cell with one tab on each line is the same text as several unquoted rows.
    assume(len(lines) == len(rows) or any(line.count("\t") != 1 for line in lines if line.strip()))
    assert read_texts(output.getvalue()) == [" ".join(f"{cell}x".split()) for cell in cells]
