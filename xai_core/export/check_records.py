"""The `checks` object of a case's JSON record."""

from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from xai_core.analysis.patterns import format_pattern_evidence
from xai_core.domain.case import Case
from xai_core.domain.check_results import (
    Counterfactual,
    FaithfulnessResult,
    PatternCheckResult,
    RandomizationResult,
    StabilityResult,
)


def build_checks_record(case: Case) -> dict[str, Any]:
    """Return the results of the checks of `case`, by check key.

    A check with no dedicated serializer comes last, and is written as its result's fields.
    """
    record = {
        key: serialize_result(case, case.findings[key])
        for key, serialize_result in _SERIALIZERS.items()
        if key in case.findings
    }
    for key in sorted(case.findings.keys() - record.keys()):
        record[key] = msgspec.to_builtins(case.findings[key])
    return record


def get_feature_names(case: Case, feature_indices: Iterable[int]) -> list[str]:
    """Return the canonical names of the features of `case` at `feature_indices`."""
    names = case.features.names
    return [names[index] for index in feature_indices]


def _serialize_patterns(case: Case, _result: PatternCheckResult) -> list[dict[str, Any]]:
    return [
        {
            "name": pattern.key,
            "evidence": format_pattern_evidence(case, pattern),
            "words": get_feature_names(case, pattern.feature_indices),
        }
        for pattern in case.patterns or ()
    ]


def _serialize_counterfactual(case: Case, result: Counterfactual) -> dict[str, Any]:
    return {
        "words": get_feature_names(case, result.feature_indices),
        "label": result.label,
        "scores": dict(result.scores),
    }


def _serialize_stability(case: Case, result: StabilityResult) -> dict[str, Any]:
    k = case.results.default_k
    return {
        method: {
            "self_agreement": jaccard,
            "unsettled": get_feature_names(
                case, result.find_unstable_features(method, case.explanations[method], k)
            ),
        }
        for method, jaccard in result.compute_self_agreement(case.explanations, k).items()
    }


def _serialize_faithfulness(_case: Case, result: FaithfulnessResult) -> dict[str, Any]:
    rankings = {
        ranking: {"gain": result.compute_gain(ranking)}
        | {
            perturbation: {
                "deletion": curves[ranking].deletion,
                "insertion": curves[ranking].insertion,
                "comprehensiveness": result.compute_comprehensiveness(perturbation, ranking),
                "sufficiency": result.compute_sufficiency(perturbation, ranking),
            }
            for perturbation, curves in result.curves.items()
        }
        for ranking in result.rankings
    }
    return {
        "counts": result.feature_counts,
        "borne_out": result.faithful_methods,
        "rankings": rankings,
    }


def _serialize_randomization(_case: Case, result: RandomizationResult) -> dict[str, Any]:
    return {
        method: {
            "jaccard": result.jaccard[method],
            "correlation": result.correlation[method],
            "changed": result.depends_on_weights(method),
        }
        for method in result.methods
    }


_SERIALIZERS: dict[str, Callable[[Case, Any], Any]] = {
    PatternCheckResult.key: _serialize_patterns,
    Counterfactual.key: _serialize_counterfactual,
    StabilityResult.key: _serialize_stability,
    FaithfulnessResult.key: _serialize_faithfulness,
    RandomizationResult.key: _serialize_randomization,
}
