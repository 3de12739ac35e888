"""Cases with known concepts, chosen attribution values and a risk model with fixed weights."""

from dataclasses import replace

from tests.support.factories import make_case
from xai_core.domain.explanation import DEFAULT_METHODS, Explanation
from xai_core.domain.risk import LABEL_STATES, RiskCoefficients, RiskFigures, RiskModel
from xai_core.services.profiles import load_profile

CARDIAC_ABSTRACT = (
    "Aspirin after myocardial infarction. We followed 200 patients with hypertension and diabetes "
    "mellitus for two years, with one failure to attend an appointment. No stroke occurred. Heart "
    "failure and atrial fibrillation were less common with aspirin than with warfarin. "
    "Gastrointestinal bleeding was rare."
)
GERMAN_ABSTRACT = (
    "Wir haben die Patienten mit einem Tumor der Leber untersucht, und die Ergebnisse sind in der "
    "Studie nicht von denen der anderen Gruppe zu unterscheiden, die auch behandelt wurde."
)


def make_risk_profile(fitted_cases=(), **weights):
    """Return a profile whose risk model is fitted on `fitted_cases`, and has shared `weights`.

    With no `weights`, the risk falls as the label's score rises.
    """
    figures = dict.fromkeys(RiskFigures.__struct_fields__) | {"row_count": 60, "error_count": 20}
    model = RiskModel(
        id="fixed",
        source="Fixed weights",
        counts_key="",
        row_count=60,
        high_risk_threshold=0.3,
        coefficients=RiskCoefficients(
            shared=weights or {"score_log_odds": 1.0},
            by_class={},
            no_class_probabilities=dict.fromkeys(LABEL_STATES, 0.0),
        ),
        figures=RiskFigures(**figures | {"auroc": 0.8, "auroc_interval": (0.7, 0.9)}),
        fitted_text_hashes=tuple(sorted(case.text_hash[:12] for case in fitted_cases)),
    )
    return replace(load_profile(), risk_model=model)


def make_valued_case(values, text=CARDIAC_ABSTRACT, **fields):
    """Return a case in which every method gives the words `values`, and other words 0."""
    case = make_case(text, **fields)
    explanation = Explanation(tuple(values.get(name, 0.0) for name in case.features.names))
    explanations = dict.fromkeys(DEFAULT_METHODS, explanation)
    return replace(case, results=replace(case.results, explanations=explanations))


def make_risk_cases(correct_count, error_count, profile, **fields):
    """Return correct cases that score 0.99, then errors at 0.6 with a true runner-up."""
    scores = [{"neoplasms": 0.99}] * correct_count
    scores += [{"digestive": 0.6, "neoplasms": 0.55}] * error_count
    defaults = {"profile": profile, "methods": (), "true_labels": ("neoplasms",)}
    return [
        make_case(f"Leukemia in record {index}.", scores=row_scores, **defaults | fields)
        for index, row_scores in enumerate(scores)
    ]
