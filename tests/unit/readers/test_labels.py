import pytest

from xai_core.domain.abstract import Abstract
from xai_core.domain.taxonomy import Category, Taxonomy
from xai_core.errors import InputError
from xai_core.readers.labels import map_labels, parse_label_mapping, parse_labels
from xai_core.readers.taxonomy import load_taxonomy

FAST_TAXONOMY = load_taxonomy("fast")


def create_taxonomy(**names_by_key):
    return Taxonomy("a", tuple(Category(key, name, ("x",)) for key, name in names_by_key.items()))


def map_cells(cells, taxonomy=FAST_TAXONOMY, mapping=None):
    abstracts = [Abstract("a", "Fever", labels) for labels in parse_labels(cells)]
    return map_labels(abstracts, taxonomy, mapping)


def get_labels(mapped_labels):
    return [label for abstract in mapped_labels.abstracts for label in abstract.true_labels]


@pytest.mark.parametrize(
    ("cells", "expected_labels"),
    [
        (
            ["1", "5.0", "Digestive System Diseases", "nervous; 4", "NaN"],
            [("neoplasms",), ("general",), ("digestive",), ("nervous", "cardiovascular"), ()],
        ),
        (["0", "1", "Sport"], [("0",), ("1",), ("Sport",)]),
    ],
)
def test_parse_labels_maps_only_corpus_names_and_numbers(cells, expected_labels):
    assert parse_labels(cells) == expected_labels


@pytest.mark.parametrize(
    ("class_key", "cells"),
    [
        ("cardiovascular", ["Cardio", "CVD", "Cardio-vascular disease", "heart", "cardiovasc."]),
        ("neoplasms", ["neoplasm", "Cancers", "ONCOLOGY"]),
        ("digestive", ["2.0", "2E+00", "\uff12", "GI", "digestive disorders"]),
        ("nervous", ["Neuro", "Diseases of the nervous system"]),
    ],
)
def test_map_labels_unambiguous_spelling_is_mapped(class_key, cells):
    mapped_labels = map_cells(cells)
    assert get_labels(mapped_labels) == [class_key] * len(cells)
    assert mapped_labels.warning is None


def test_map_labels_unknown_label_is_kept_and_counted():
    mapped_labels = map_cells(["gene", "Renal", "Renal; CVD", "disease"])
    assert get_labels(mapped_labels) == ["gene", "Renal", "Renal", "cardiovascular", "disease"]
    assert mapped_labels.unmapped_counts == {"Renal": 2, "gene": 1, "disease": 1}
    assert mapped_labels.class_keys == {"CVD": "cardiovascular"}
    assert "Renal (2), gene (1)" in mapped_labels.warning


def test_map_labels_prefix_of_two_classes_is_unmapped():
    taxonomy = create_taxonomy(a="Cardiology", b="Cardiothoracic surgery")
    assert get_labels(map_cells(["Cardio", "cardiology", "B"], taxonomy)) == ["Cardio", "a", "b"]


def test_map_labels_corpus_spelling_matches_custom_class():
    taxonomy = create_taxonomy(**{"1": "Skin", "brain": "Nervous system"})
    assert get_labels(map_cells(["1", "nervous system"], taxonomy)) == ["1", "brain"]


def test_map_labels_user_mapping_takes_precedence():
    mapping = parse_label_mapping(["renal = General", "1=digestive", "heart=nervous"])
    labels = get_labels(map_cells(["RENAL", "1.0", "Heart"], mapping=mapping))
    assert labels == ["general", "digestive", "nervous"]


def test_map_labels_unknown_class_raises():
    with pytest.raises(InputError, match=r"'a' is mapped to 'kidney'.* neoplasms, digestive"):
        map_cells(["a"], mapping={"a": "kidney"})


@pytest.mark.parametrize("assignment", ["renal", "=general", "renal="])
def test_parse_label_mapping_invalid_assignment_raises(assignment):
    with pytest.raises(InputError, match="LABEL=CLASS"):
        parse_label_mapping([assignment])
