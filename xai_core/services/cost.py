"""Estimates of work and time. None needs a tokenizer or a loaded model.

A pass is one model input. A scoring is one pass for each of a class's hypotheses.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from xai_core.attribution.registry import METHODS, MethodSpec
from xai_core.checks.registry import CHECKS
from xai_core.domain.case import Case
from xai_core.domain.progress import Progress
from xai_core.domain.request import CaseRequest
from xai_core.services.steps import Step

_CHARACTERS_PER_TOKEN = 5
_HYPOTHESIS_TOKENS = 15


@dataclass(frozen=True)
class CostEstimate:
    """A number of passes, and the `seconds` that they take; None until the model has run."""

    pass_count: float
    seconds: float | None


def estimate_pass_tokens(text: str) -> float:
    """Return the tokens in one pass over `text`."""
    return len(text) / _CHARACTERS_PER_TOKEN + _HYPOTHESIS_TOKENS


def estimate_pass_count(request: CaseRequest, keys: Iterable[str]) -> float:
    """Return the passes that the methods and checks `keys` make for `request`."""
    classes = request.profile.taxonomy.scored_classes
    passes_per_scoring = fmean(len(category.hypotheses) for category in classes)
    return passes_per_scoring * sum(_estimate_scorings(request, key) for key in keys)


def estimate_request_tokens(request: CaseRequest) -> float:
    """Return the tokens of `request`'s methods and checks, or with none, of its prediction."""
    pass_count = estimate_pass_count(request, request.step_keys)
    pass_count = pass_count or len(request.profile.taxonomy.output_keys)
    return pass_count * estimate_pass_tokens(request.text)


def compute_case_progress(
    case: Case, step: Step, scoring_count: float, seconds_per_scoring: float | None
) -> Progress:
    """Return the progress of `case` once `step` has made `scoring_count` scorings.

    The time left is estimated from `seconds_per_scoring`, if that is known.
    """
    request, total, remaining = case.request, 0.0, 0.0
    for key in request.step_keys:
        cost = _estimate_scorings(request, key)
        if case.results.get_result(key) is None:
            done = scoring_count if key == step.spec.key else 0
            if preview := case.explanations.get(key):
                preview_cost = METHODS[key].estimate_cost(
                    len(case.features), preview.evaluation_count
                )
                done = max(done, preview_cost)
            total, remaining = total + cost, remaining + max(0, cost - done)
        elif not case.has_requested_explanations:  # a later check starts again from zero
            total += cost
    verb = "Running" if isinstance(step.spec, MethodSpec) else "Checking:"
    return Progress(
        f"{verb} {step.spec.display_name}",
        1 - remaining / max(total, 1),
        None if seconds_per_scoring is None else remaining * seconds_per_scoring,
    )


def _estimate_scorings(request: CaseRequest, key: str) -> float:
    feature_count, profile = len(request.features), request.profile
    if method := METHODS.get(key):
        return method.estimate_cost(feature_count, profile.budget)
    class_count = len(profile.taxonomy.scored_classes)
    return CHECKS[key].estimate_cost(feature_count, class_count, profile.budget)
