from dataclasses import replace
from math import e, log

import pytest

from xai_core.domain.concept_counts import ClassCounts, ConceptCounts
from xai_core.domain.prediction import Prediction
from xai_core.domain.risk import RiskAssessment, RiskCoefficients, describe_risk
from xai_core.services.profiles import load_profile

TAXONOMY = load_profile().taxonomy
COEFFICIENTS = RiskCoefficients(
    shared={"is_label": 1.0, "log_diseases": 1.0},
    by_class={"general": {"intercept": log(2)}},
    no_class_probabilities={
        "label": 0.0,
        "no_label_many_mentions": 0.1,
        "no_label_few_mentions": 0.9,
    },
)


def make_prediction(taxonomy=TAXONOMY, scope=1.0, **scores):
    outputs = {entry.hypotheses[0]: scores.get(entry.key, 0.0) for entry in taxonomy.scored_classes}
    return Prediction(taxonomy, outputs | {taxonomy.scope.hypothesis: scope})


def make_counts(total, title=None, **body):
    """Return `total` disease mentions, with each class's in `title` and `body`."""
    title = title or {}
    classes = tuple(
        ClassCounts(title_diseases=title.get(key, 0), body_diseases=body.get(key, 0))
        for key in sorted(TAXONOMY.classes_by_key)
    )
    title_count = sum(title.values())
    return ConceptCounts(title_count, total - title_count, mention_count=total, classes=classes)


def make_assessment(risk):
    return RiskAssessment(risk, None, {"digestive": 1 - risk, "neoplasms": risk})


def test_assess_risk_known_weights_returns_softmax_complement():
    assessment = COEFFICIENTS.assess_risk(make_prediction(digestive=1), make_counts(2, nervous=2))
    assert assessment.error_risk == pytest.approx(1 - e / (e + 3 + 2 + 1 + 1))


@pytest.mark.parametrize(("nervous_count", "expected"), [(1, None), (2, "nervous")])
def test_assess_risk_suggests_only_more_probable_class(nervous_count, expected):
    counts = make_counts(nervous_count, nervous=nervous_count)
    assessment = COEFFICIENTS.assess_risk(make_prediction(digestive=1), counts)
    assert assessment.suggested_label == expected


@pytest.mark.parametrize(("count", "expected"), [(0, (0.1, None)), (9, (0.9, "nervous"))])
def test_assess_risk_no_label_depends_on_mention_count(count, expected):
    result = COEFFICIENTS.assess_risk(make_prediction(scope=0), make_counts(count, nervous=count))
    assert (round(result.error_risk, 6), result.suggested_label) == expected


def test_assess_risk_no_class_counts_uses_other_features():
    assessment = COEFFICIENTS.assess_risk(make_prediction(digestive=1), ConceptCounts())
    assert assessment.error_risk == pytest.approx(1 - e / (e + 5))


def test_assess_risk_unknown_classes_use_shared_weights():
    classes = tuple(replace(entry, key=entry.key.upper()) for entry in TAXONOMY.classes)
    prediction = make_prediction(replace(TAXONOMY, classes=classes), DIGESTIVE=1)
    assessment = COEFFICIENTS.assess_risk(prediction, ConceptCounts())
    assert assessment.error_risk == pytest.approx(1 - e / (e + 4))


SCORES = "Its highest score is 0.90 for Digestive, and the next is 0.60 for Neoplasms."


@pytest.mark.parametrize(
    ("risk", "counts", "expected"),
    [
        (0.05, make_counts(9, digestive=7), "7 of its 9 disease terms belong to Digestive."),
        (0.05, make_counts(1, digestive=1), "Its only disease term belongs to Digestive."),
        (
            0.05,
            make_counts(9, {"digestive": 2}),
            "In the first sentence, 2 of its 2 disease terms belong to Digestive.",
        ),
        (0.05, make_counts(9, neoplasms=7), SCORES),
        (0.05, ConceptCounts(body_diseases=3), SCORES),
        (
            0.8,
            make_counts(9, neoplasms=7),
            "7 of its 9 disease terms belong to Neoplasms, and none to Digestive.",
        ),
        (
            0.8,
            make_counts(9, {"neoplasms": 2}, digestive=7),
            "In the first sentence, 2 of its 2 disease terms belong to Neoplasms, and none to "
            "Digestive.",
        ),
        (0.4, make_counts(9, digestive=1), "Only 1 of its 9 disease terms belongs to Digestive."),
        (
            0.4,
            make_counts(9, digestive=7, neoplasms=5),
            "7 of its 9 disease terms belong to Digestive, but 5 belong to Neoplasms.",
        ),
        (0.4, make_counts(3), "It has 3 disease terms, and none belongs to Digestive."),
        (0.4, make_counts(0), "It has no disease terms to confirm the label."),
        (0.4, make_counts(9, digestive=9), SCORES),
    ],
)
def test_describe_risk_gives_evidence_in_direction_of_risk(risk, counts, expected):
    prediction = make_prediction(digestive=0.9, neoplasms=0.6)
    assert describe_risk(prediction, counts, make_assessment(risk)) == expected


def test_describe_risk_residual_label_names_highest_score():
    description = describe_risk(make_prediction(nervous=0.3), ConceptCounts(), make_assessment(0.4))
    assert description.endswith("the highest score is 0.30 for Nervous system.")


@pytest.mark.parametrize(
    ("count", "expected"), [(0, "and has no medical terms."), (9, "but has 9 medical terms.")]
)
def test_describe_risk_no_label_counts_medical_terms(count, expected):
    description = describe_risk(make_prediction(scope=0), make_counts(count), make_assessment(0.5))
    assert description == f"It got no label, {expected}"
