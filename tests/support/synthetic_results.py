"""Cases with chosen outcomes, check results and log entries, built without a model."""

from dataclasses import replace
from itertools import count

from tests.support.factories import make_case, make_study
from tests.support.texts import ABSTRACT
from xai_core.domain.check_results import (
    RANDOM_RANKING,
    CheckResult,
    Counterfactual,
    FaithfulnessResult,
    PatternCheckResult,
    PerturbationCurves,
    RandomizationResult,
    StabilityResult,
)
from xai_core.domain.explanation import CONSENSUS, DEFAULT_METHODS
from xai_core.domain.review import LogEntry, ReviewAnnotation

MARKUP = 'p<0.05, a<b, <i>TERT</i> & "x" </script><script>'


class PluginResult(CheckResult, frozen=True):
    """The result of a check that has no dedicated renderer or serializer."""

    key = "plugin"
    outcome: str
    distances: dict[str, float]


def make_labeled_cases(correct_count=0, error_count=0, *, methods=(), first_index=0, **fields):
    """Return cases of distinct texts that are labeled neoplasms, with the correct ones first."""
    predictions = ["neoplasms"] * correct_count + ["digestive"] * error_count
    return [
        make_case(
            f"{ABSTRACT} Record {index}.",
            scores={predicted_label: 0.9},
            methods=methods,
            **{"name": f"test:{index}", "true_labels": ("neoplasms",)} | fields,
        )
        for index, predicted_label in zip(count(first_index), predictions)
    ]


def make_separated_study(correct_count, error_count, *, errors_agree=False, **manifest_fields):
    """Return a study whose methods agree fully on one outcome, and by chance on the other."""
    cases = make_labeled_cases(correct_count, error_count, methods=DEFAULT_METHODS)
    for index, case in enumerate(cases):
        if case.is_misclassified == errors_agree:
            explanations = dict.fromkeys(DEFAULT_METHODS, case.explanations["shap"])
            cases[index] = replace(case, results=replace(case.results, explanations=explanations))
    return make_study(cases, **manifest_fields)


def add_check_results(case, *check_results):
    """Return `case` with `check_results`."""
    findings = {**case.findings, **{result.key: result for result in check_results}}
    return replace(case, results=replace(case.results, findings=findings))


def make_faithfulness_result(gains):
    """Return a result with the given `gains` by ranking. Other rankings have a gain of 0."""
    curves = {}
    for ranking in (*DEFAULT_METHODS, CONSENSUS, RANDOM_RANKING):
        gain = gains.get(ranking, 0.0)
        curves[ranking] = PerturbationCurves((0.5 - gain,) * 5, (0.5 + gain,) * 5)
    return FaithfulnessResult(
        DEFAULT_METHODS, 0.9, (1, 2, 4, 8, 20), {"masking": curves, "deletion": curves}
    )


def make_checked_case(**fields):
    """Return an explained case with a result for each built-in check."""
    case = make_case(**fields)
    scores = dict.fromkeys(case.prediction.scores, 0.01) | {"digestive": 0.8}
    counterfactual = Counterfactual(DEFAULT_METHODS, 10, (0, 1), "digestive", scores)
    explanations = case.explanations
    return add_check_results(
        case,
        RandomizationResult(
            ("shap", "lime"),
            {"shap": (0.4, 0.3, 0.2, 0.1), "lime": (0.9,) * 4},
            {"shap": (0.4, 0.3, 0.2, -0.1), "lime": (0.9,) * 4},
        ),
        make_faithfulness_result({"lime": 0.3, "shap": 0.2, CONSENSUS: 0.25}),
        StabilityResult(
            ("shap", "lime"), 1, {"shap": explanations["shap"], "lime": explanations["occlusion"]}
        ),
        counterfactual,
        PatternCheckResult(DEFAULT_METHODS, counterfactual, (0, 1), scores),
    )


def make_log_entry(**fields):
    """Return a log entry that confirms neoplasms, with `fields` replaced."""
    defaults = {
        "number": 1,
        "time": "2026-01-02T03:04:05+00:00",
        "reviewer": "reviewer-1",
        "case_id": "0123456789abcdef",
        "action": "confirm",
        "label": "neoplasms",
        "digest": "d" * 64,
        "chain": "c" * 64,
        "annotation": ReviewAnnotation(),
    }
    return LogEntry(**defaults | fields)
