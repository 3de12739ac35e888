import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xai_core.readers.cleanup import clean_record
from xai_core.readers.record import Record
from xai_core.text.normalization import normalize_text

BODY = "The ulcers healed sooner with the drug than with placebo."
GERMAN = (
    "Die Geschwüre heilten mit dem Mittel schneller als ohne. Es gab für die Gruppe nur wenige."
)


def clean_text(text, title=""):
    return clean_record(Record(text, title))[0]


@pytest.mark.parametrize(
    "notice",
    [
        "© 2022 Elsevier B.V. All rights reserved.",
        "Copyright © 2020 Example Press.",
        "Copyright 2023 Alpha et al.",
        "Copyright The Author(s) 2021.",
        "(C) 2019 Example Inc. All rights reserved.",
        "(c) 2008 Wiley-Liss, Inc.",
        "Crown Copyright © 2011. Published by Example Ltd.",
        "Published by Example Press.",
        "This article is protected by copyright. All rights reserved.",
        "This is an open access article under the CC BY license.",
        "(PsycINFO Database Record (c) 2016 APA, all rights reserved)",
        "[ABSTRACT FROM AUTHOR]",
        "Keywords: ulcer; placebo",
        GERMAN,
        "溃疡在用药后比安慰剂组愈合更快。两组之间的差异具有统计学意义。",
    ],
)
def test_clean_record_trailing_notice_or_translation_is_left_out(notice):
    text, left_out = clean_record(Record(f"{BODY} {notice}"))
    assert text == BODY
    assert left_out == (notice,)


@pytest.mark.parametrize(
    "prefix",
    [
        "© 2015 Elsevier B.V. ",
        "© 2015 Elsevier Ltd. All rights reserved.",
        "© 2016, The Author(s). ",
        "© 2017 Elsevier Ltd ",
        "© 2016. Example Society. ",
        "© The Author(s) 2018. ",
        "UNLABELLED: ",
        "Abstract: ",
        "Abstract ",
        f"{GERMAN} ",
    ],
)
def test_clean_record_leading_notice_or_label_is_left_out(prefix):
    text, left_out = clean_record(Record(f"{prefix}{BODY} {BODY}"))
    assert text == f"{BODY} {BODY}"
    assert left_out == (prefix.strip(),)


@pytest.mark.parametrize(
    "text",
    [
        "p<0.05, a<b and c>d, x<b>y, <5 and >9, <script> R&D &para &unknown;",
        "p<0.05, a<b, <i>TERT</i> & <script>",
        "© 2017 Example Society Ulcers healed sooner with the drug. Relapse was rare in both "
        "groups that were followed up, and the drug was well tolerated by nearly all patients.",
        "We used SPSS© and the Pain© 2010 scale in ten.",
        "Copyright law limits sharing. Copyright was held by publishers.",
        "We enrolled (a) adults and (b) children. (c) 2000 controls were added.",
        "Trials published by Cochrane were read. Licensed drugs were excluded.",
        "Abstract reasoning declined. Unlabelled cells were counted.",
        "Both pre- and post-operative, short- as well as long-term care.",
        "No abstract was available for ten of the trials, so these were read in full text.",
        "Sjögren and Ménière were studied at the Hôpital de la Pitié in São Paulo.",
    ],
)
def test_clean_record_similar_abstract_text_is_unchanged(text):
    assert clean_record(Record(text)) == (text, ())


@pytest.mark.parametrize(
    ("raw_text", "expected_text"),
    [
        ("10<sup>9</sup>/L, 10<sup>-3</sup>, 2<sup>nd</sup>", "10^9/L, 10^-3, 2nd"),
        ("CO<inf>2</inf> in m<SUP>2</SUP>", "CO2 in m2"),
        ("<h4>Aim</h4>To test.<br/>Done", "Aim: To test. Done"),
        ('<jats:title>Abstract</jats:title><jats:p id="1">Fever.</jats:p>', "Fever."),
        ("&lt;i&gt;TERT&lt;/i&gt; &amp;lt; &#946; &#x3b2;&nbsp;x", "TERT < β β x"),
        ("carci-\nnoma, carci- noma, long-\r\nterm", "carcinoma, carcinoma, long-term"),
        ("cholangio-\ncarcinoma, HPV-\n18, follow-\nup", "cholangiocarcinoma, HPV-18, follow-up"),
        (
            "work-\nup, pre-\nand post-care, work-up, re-\nsults",
            "work-up, pre- and post-care, work-up, results",
        ),
        ("Fever._x000D__x000A_Rash.", "Fever. Rash."),
    ],
)
def test_clean_record_markup_is_removed_and_listed(raw_text, expected_text):
    text, left_out = clean_record(Record(raw_text))
    assert text == expected_text
    assert left_out


@pytest.mark.parametrize("encoding", ["cp1252", "mac_roman"])
def test_clean_record_mojibake_is_repaired(encoding):
    text = "Ménière’s disease, 50 µg"
    assert clean_text(text.encode().decode(encoding)) == text


@pytest.mark.parametrize(
    "placeholder",
    [
        *("", " - ", "N/A", "n.a.", "NaN", "#N/A", "#NAME?", "#REF!", "[No abstract available]"),
        *("Abstract not available.", "No abstract is available for this article.", "(no abstract)"),
        *("0", "[Figure: see text]", "This is a letter and does not have an abstract."),
        *("Not available", "<p>Abstract unavailable</p>", "This article has no abstract."),
        *("© 2020 Example Press.", "[No abstract available] © 2020 Example Press."),
    ],
)
def test_clean_record_placeholder_returns_empty_text(placeholder):
    assert clean_text(placeholder, "A title") == ""


def test_clean_record_title_repeated_in_abstract_occurs_once():
    assert clean_text(f"Ulcers. {BODY}", "Ulcers") == f"Ulcers. {BODY}"


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(
    st.lists(
        st.text(max_size=3)
        | st.sampled_from(["<i>", "</h4>", "&#", ";", "© 2020 ", ". ", "ab-\n", "cd", BODY, GERMAN])
    )
)
def test_clean_record_any_text_returns_normalized_text(fragments):
    text = clean_text("".join(fragments))
    assert text == normalize_text(text)
