from dataclasses import replace

import msgspec
import pytest

from xai_core.domain.concept_counts import (
    ClassCounts,
    ConceptCounts,
    count_concepts,
    get_counts_key,
)
from xai_core.services.profiles import load_profile

TAXONOMY = load_profile().taxonomy
TEXT = (
    "Ulcerative colitis and the pancreas. Patients with ulcerative colitis had liver neoplasms "
    "and asthma. There was no hypertension."
)


@pytest.fixture(scope="module")
def counts():
    return count_concepts(TEXT, TAXONOMY)


def test_count_concepts_class_mentions_are_split_by_section(counts):
    assert counts.get_class_counts(TAXONOMY)["digestive"] == ClassCounts(
        title_diseases=1,
        body_diseases=2,
        title_exclusive=1,
        body_exclusive=1,
        title_others=1,
        distinct_diseases=2,
    )


def test_count_concepts_disease_in_two_classes_is_not_exclusive(counts):
    expected = ClassCounts(body_diseases=1, distinct_diseases=1)
    assert counts.get_class_counts(TAXONOMY)["neoplasms"] == expected


def test_count_concepts_disease_in_two_classes_counts_once_in_total(counts):
    assert counts.disease_count == 5


def test_count_concepts_disease_outside_classes_is_unclassified(counts):
    assert counts.body_unclassified == 1


def test_count_concepts_negated_mention_is_counted(counts):
    assert counts.get_class_counts(TAXONOMY)["cardiovascular"].negated_diseases == 1


def test_count_concepts_reordered_classes_returns_same_counts(counts):
    assert count_concepts(TEXT, replace(TAXONOMY, classes=TAXONOMY.classes[::-1])) == counts


def test_count_concepts_no_prefixes_returns_no_class_counts():
    assert count_concepts(TEXT, TAXONOMY.attach_prefixes({})).classes == ()


def test_count_concepts_empty_text_returns_zeros():
    assert count_concepts("", TAXONOMY) == ConceptCounts(classes=(ClassCounts(),) * 5)


def test_concept_counts_stored_json_decodes_by_position():
    stored = b"[1,2,3,4,5,6,[[1,2,3,4,5,6,7,8]]]"
    assert msgspec.json.decode(stored, type=ConceptCounts) == ConceptCounts(
        title_diseases=1,
        body_diseases=2,
        title_unclassified=3,
        body_unclassified=4,
        negated_diseases=5,
        mention_count=6,
        classes=(
            ClassCounts(
                title_diseases=1,
                body_diseases=2,
                title_exclusive=3,
                body_exclusive=4,
                title_others=5,
                body_others=6,
                negated_diseases=7,
                distinct_diseases=8,
            ),
        ),
    )


def test_get_class_counts_other_class_count_returns_zeros():
    counts = ConceptCounts(classes=(ClassCounts(title_diseases=3),))
    assert set(counts.get_class_counts(TAXONOMY).values()) == {ClassCounts()}


def test_get_counts_key_changed_prefixes_differs():
    changed = TAXONOMY.attach_prefixes(TAXONOMY.mesh_prefixes | {"general": ("C01",)})
    assert get_counts_key(changed) != get_counts_key(TAXONOMY)


def test_get_counts_key_reordered_classes_is_equal():
    reordered = replace(TAXONOMY, classes=TAXONOMY.classes[::-1])
    assert get_counts_key(reordered) == get_counts_key(TAXONOMY)
