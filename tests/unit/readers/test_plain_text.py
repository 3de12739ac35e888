import textwrap

import pytest

from xai_core.readers.dispatch import read_file, read_paste

TITLE = "Ulcer healing with acid suppression"
BODY = "The ulcers healed sooner with the drug than with placebo.\nRelapse was rare in both groups."
TEXT = " ".join(f"{TITLE}. {BODY}".split())
PAGES = {
    "navigation": f"""Skip to main content\nAbstract\nReferences\nJournal of Examples
Volume 4, Issue 2\n{TITLE}\nAnn Alpha1, Ben Beta2 & Cy Gamma1\nShow more\nAbstract\n{BODY}
Download PDF\nIntroduction\nUlcers are common in all of the countries of the world.""",
    "pdf": f"""ORIGINAL ARTICLE\nUlcer healing\nwith acid suppression\nAlpha A, Beta B
Department of Medicine, Example University\nABSTRACT\n{BODY}\nKey words: ulcer""",
    "labeled": f"Title: {TITLE}\nAuthors: Alpha\nAbstract: {BODY}\nDOI: 10.5555/1",
    "no heading": f"{TITLE}\nA. Alpha, B. Beta\nExample Hospital, Town\n{BODY}\nKeywords: ulcer",
}


@pytest.mark.parametrize("name", PAGES)
def test_parse_plain_text_page_keeps_title_and_abstract(name):
    abstract = read_paste(PAGES[name])
    assert abstract.text == TEXT
    assert any("Alpha" in line for line in abstract.left_out)


def test_parse_plain_text_paragraphs_are_one_abstract(tmp_path):
    path = tmp_path / "saved.txt"
    path.write_text("Abstract\r\n" + TEXT.replace(". ", ".\r\n\r\n"), "utf-8-sig")
    (abstract,) = read_file(path).abstracts
    assert abstract.id == "saved"
    assert abstract.text == TEXT
    assert abstract.left_out == ("Abstract",)


@pytest.mark.parametrize("heading", ["", "Abstract\n"])
def test_parse_plain_text_section_headings_are_kept(heading):
    text = f"Introduction\n{BODY}\nMethods\n{BODY}\nSummary\n{BODY}"
    assert read_paste(heading + text).text.split() == text.split()


@pytest.mark.parametrize("width", range(20, 80, 7))
def test_parse_plain_text_wrapped_prose_is_unchanged(width):
    text = textwrap.fill(f"Hepatitis B, Vitamin D and ulcers. {TEXT} Search, references.", width)
    assert read_paste(text).text == text
