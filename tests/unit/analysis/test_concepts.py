import pytest

from tests.support.concept_cases import CARDIAC_ABSTRACT, make_valued_case
from tests.support.factories import make_case
from tests.support.texts import CAKE
from xai_core.analysis.concepts import (
    compute_concept_agreement,
    compute_shuffled_concept_agreement,
    find_deciding_concepts,
    find_feature_concepts,
    sum_word_explanations,
)


def test_sum_word_explanations_divides_word_among_its_occurrences():
    case = make_valued_case({"failure": 0.4, "heart": 0.1, "aspirin": -0.3, "we": 0.05})
    summed = sum_word_explanations(case)
    values = dict(zip(summed.features.names, summed.explanations["lime"].values, strict=True))
    assert values["Heart Failure"] == pytest.approx(0.4 / 2 + 0.1)
    assert values["Aspirin"] == pytest.approx(-0.3)
    assert summed.explanations["lime"].remainder == pytest.approx(0.4 / 2 + 0.05)


@pytest.mark.parametrize("unit", ["concept", "sentence"])
def test_sum_word_explanations_keeps_total(unit):
    case = make_case(f"{CARDIAC_ABSTRACT} An aspirin-warfarin mixture was not tried.")
    summed = sum_word_explanations(case, unit).explanations["shap"]
    expected = sum(case.explanations["shap"].values)
    assert sum(summed.values) + summed.remainder == pytest.approx(expected)


def test_sum_word_explanations_of_other_unit_raises():
    with pytest.raises(ValueError, match="got 'concept'"):
        sum_word_explanations(sum_word_explanations(make_case()))


def test_compute_concept_agreement_of_identical_methods_is_one_at_five():
    agreement = compute_concept_agreement(make_valued_case({"stroke": 1.0}))
    assert agreement.k == 5
    assert agreement.adjusted == pytest.approx(1)


@pytest.mark.parametrize(
    "create_case",
    [
        lambda: make_case(CAKE),
        lambda: make_case(CARDIAC_ABSTRACT, methods=()),
        lambda: sum_word_explanations(make_case(CARDIAC_ABSTRACT), "sentence"),
    ],
    ids=["few_concepts", "unexplained", "sentences"],
)
def test_compute_concept_agreement_without_concept_values_is_none(create_case):
    assert compute_concept_agreement(create_case()) is None


def test_compute_shuffled_concept_agreement_of_identical_methods_is_lower():
    case = make_case(CARDIAC_ABSTRACT)
    case = make_valued_case(
        dict(zip(case.features.names, case.explanations["shap"].values, strict=True))
    )
    assert compute_shuffled_concept_agreement(case).adjusted < 0.6


def test_find_deciding_concepts_ranks_by_magnitude_and_marks_negation():
    first, second, *_ = find_deciding_concepts(make_valued_case({"stroke": -0.5, "warfarin": 0.2}))
    assert first.concept.name == "Stroke"
    assert first.value == pytest.approx(-0.5)
    assert first.negated_count == 1
    assert "nervous" in first.class_keys
    assert second.concept.name == "Warfarin"


def test_find_deciding_concepts_without_explanation_prefers_concepts_of_a_class():
    concepts = find_deciding_concepts(make_case(CARDIAC_ABSTRACT, methods=()))
    assert [summary.value for summary in concepts] == [None] * 5
    assert all(summary.class_keys for summary in concepts)


def test_find_feature_concepts_returns_each_concept_once():
    case = make_case(CARDIAC_ABSTRACT)
    indices = map(case.features.names.index, ["heart", "failure", "we"])
    names = [summary.concept.name for summary in find_feature_concepts(case, indices)]
    assert names == ["Heart Failure"]
