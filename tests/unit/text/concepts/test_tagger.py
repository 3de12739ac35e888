from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xai_core.text.concepts.tagger import tag_concepts
from xai_core.text.normalization import normalize_text
from xai_core.text.segmentation import segment_text


def list_mentions(text):
    return [(text[m.start : m.end], m.concept.name) for m in tag_concepts(text)]


@pytest.mark.parametrize(
    ("term", "expected_name"),
    [
        ("heart attack", "Myocardial Infarction"),
        ("dilated cardiomyopathy", "Cardiomyopathy, Dilated"),
        ("Cardiomyopathy, Dilated", "Cardiomyopathy, Dilated"),
        ("LIVER NEOPLASMS", "Liver Neoplasms"),
        ("oesophageal tumours", "Esophageal Neoplasms"),
        ("subarachnoid haemorrhages", "Subarachnoid Hemorrhage"),
        ("diarrhoea", "Diarrhea"),
        ("goitre", "Goiter"),
        ("cardiac catheterisation", "Cardiac Catheterization"),
        ("biopsies", "Biopsy"),
        ("fistulae", "Fistula"),
        ("pulmonary emboli", "Pulmonary Embolism"),
        ("Crohn’s disease", "Crohn Disease"),
        ("Guillain-Barré syndrome", "Guillain-Barre Syndrome"),
        ("β-blockers", "Adrenergic beta-Antagonists"),
        ("ﬁbrosis", "Fibrosis"),
        ("AIDS", "Acquired Immunodeficiency Syndrome"),
        ("hearing aids", "Hearing Aids"),
        ("common cold", "Common Cold"),
        ("lead poisoning", "Lead Poisoning"),
        ("hepatitis A", "Hepatitis A"),
        ("E. coli", "Escherichia coli"),
        ("rectal carcinoma", "Rectal Neoplasms"),
        ("carcinoma of the pancreas", "Pancreatic Neoplasms"),
        ("renal transplant", "Kidney Transplantation"),
        ("hepatic", "Liver"),
        ("ketosis", "Ketosis"),
        ("stroke volume", "Stroke Volume"),
        ("non-small cell lung cancer", "Carcinoma, Non-Small-Cell Lung"),
    ],
)
def test_tag_concepts_term_is_one_mention_with_exact_offsets(term, expected_name):
    assert list_mentions(f"İ ≥5 µg 中文: we studied {term}.") == [(term, expected_name)]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Will this lead to a cold review of the role of time? It was in all of us.",
        "Lead II aids the reader, and the rate rose in the combined treatment arm.",
        "On the other hand, we face a strain that met the gold standard.",
        "The Glasgow Coma Scale, stroke work and the New York Heart Association class.",
        "Mix the sugar, butter, milk, salt and water, and bake the cake in a tin.",
    ],
)
def test_tag_concepts_common_words_have_no_mention(text):
    assert list_mentions(text) == []


@pytest.mark.parametrize(
    ("text", "expected_terms"),
    [
        ("They had hepatitis a year ago.", ["hepatitis"]),
        ("It spared the heart. Failure was rare.", ["heart"]),
        (
            "They had hypertension, pulmonary edema and gout.",
            ["hypertension", "pulmonary edema", "gout"],
        ),
        ("They had hypertension, portal flow was low.", ["hypertension"]),
    ],
)
def test_tag_concepts_term_does_not_cross_a_phrase_boundary(text, expected_terms):
    assert [term for term, _ in list_mentions(text)] == expected_terms


@pytest.mark.parametrize(
    ("text", "expected_mentions"),
    [
        (
            "After myocardial infarction (MI), a second MI is common.",
            [("myocardial infarction", "Myocardial Infarction"), ("MI", "Myocardial Infarction")],
        ),
        (
            "Brain abscesses (BAs; n = 3) grew. One BA burst in the ba group.",
            [("Brain abscesses", "Brain Abscess"), ("BA", "Brain Abscess")],
        ),
        (
            "Cardiac tamponade (CT) is rare. CT kills.",
            [("Cardiac tamponade", "Cardiac Tamponade"), ("CT", "Cardiac Tamponade")],
        ),
        ("The clotting trend (CT) rose. CT fell.", []),
        (
            "We used magnetic resonance (MR) imaging, then MR angiography.",
            [
                ("magnetic resonance (MR) imaging", "Magnetic Resonance Imaging"),
                ("MR angiography", "Magnetic Resonance Angiography"),
            ],
        ),
        (
            "Renal abscess (RA) is rare. RA kills.",
            [("Renal", "Kidney"), ("abscess", "Abscess"), ("RA", "Abscess")],
        ),
        ("They had asthma (UK). The UK is large.", [("asthma", "Asthma")]),
    ],
)
def test_tag_concepts_defined_abbreviation_is_read_as_its_long_form(text, expected_mentions):
    assert list_mentions(text) == expected_mentions


@pytest.mark.parametrize(
    ("text", "expected_terms"),
    [
        ("No stroke occurred. Asthma did.", ["stroke"]),
        ("There was no evidence of fever, sepsis, or anemia.", ["fever", "sepsis", "anemia"]),
        ("No myocardial infarction (MI) or stroke occurred.", ["myocardial infarction", "stroke"]),
        ("He had no fever but severe asthma.", ["fever"]),
        ("Patients without stroke had asthma.", ["stroke"]),
        ("Without aspirin, stroke is common.", ["aspirin"]),
        ("There was no pain after cholecystectomy.", ["pain"]),
        ("None of the patients developed sepsis.", ["sepsis"]),
        ("They did not have epilepsy.", ["epilepsy"]),
        ("Despite asthma, fever and anemia were absent.", ["fever", "anemia"]),
        ("Pulmonary embolism (PE) was ruled out.", ["Pulmonary embolism"]),
        ("Sepsis did not occur.", ["Sepsis"]),
        ("They were pain-free, like the non-stroke group.", ["pain", "stroke"]),
        ("Patients with or without diabetes were enrolled.", []),
        ("There was no significant increase of pain.", []),
        ("Aspirin did not reduce stroke, and not only stroke.", []),
        ("Stroke cannot be ruled out.", []),
        ("Stroke was not ruled out.", []),
        ("Patients with asthma were excluded.", []),
        ("NO relaxes arteries.", []),
    ],
)
def test_tag_concepts_negates_only_denied_mentions(text, expected_terms):
    assert [text[m.start : m.end] for m in tag_concepts(text) if m.is_negated] == expected_terms


FRAGMENTS = [
    "heart",
    "failure",
    "(HF)",
    "HF",
    "HFs",
    "(HF;",
    "no",
    "-",
    ",",
    ". ",
    " ",
    " ",
    "İ",
    "(",
]


@settings(max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=2)).map(" ".join).map(normalize_text))
def test_segment_text_any_text_has_ordered_disjoint_concept_occurrences(suffix):
    text = f"heart failure (HF) {suffix}"
    occurrences = segment_text(text, "concept").occurrences
    offsets = [offset for item in occurrences for offset in (item.start, item.end)]
    assert all(first <= second for first, second in pairwise([0, *offsets, len(text)]))
