"""Agreement between reviewers beyond chance: Cohen's and Fleiss' kappa."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Literal

lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from scipy import special

from xai_core.metrics.intervals import (
    EMPTY_ESTIMATE,
    MIN_SAMPLE_SIZE,
    Estimate,
    compute_wilson_interval,
)

type _Array = NDArray[np.float64]

_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Kappa:
    """The agreement on the cases that at least two reviewers rated.

    Attributes:
        statistic: "cohen" if the same two reviewers rated every such case, and otherwise "fleiss".
        estimate: Kappa. Its value is None if there is no such case or only one distinct verdict.
        observed_agreement: The mean fraction of a case's reviewer pairs that agree, or None.
        rater_count: The number of distinct reviewers.
    """

    statistic: Literal["cohen", "fleiss"]
    estimate: Estimate
    observed_agreement: float | None
    rater_count: int


def estimate_kappa(ratings: Sequence[Mapping[str, str]]) -> Kappa:
    """Estimate kappa from `ratings`, which map reviewer to verdict for each case.

    A case with fewer than two verdicts is ignored. Every other case has equal weight, whatever
    its number of reviewers.
    """
    cases = [case for case in ratings if len(case) > 1]
    if not cases:
        return Kappa("cohen", EMPTY_ESTIMATE, None, 0)
    reviewers = sorted({reviewer for case in cases for reviewer in case})
    verdicts = sorted({verdict for case in cases for verdict in case.values()})
    # counts: (case, verdict)
    counts = np.array([list(map([*case.values()].count, verdicts)) for case in cases], dtype=float)
    rating_counts = counts.sum(axis=1)
    agreements = (counts * (counts - 1)).sum(axis=1) / (rating_counts * (rating_counts - 1))

    is_cohen = len(reviewers) == 2
    if is_cohen:
        first = np.array([[case[reviewers[0]] == name for name in verdicts] for case in cases])
        first, second = first.astype(float), counts - first
    else:
        first = second = counts / rating_counts[:, None]
    chance_terms = (first @ second.mean(axis=0) + second @ first.mean(axis=0)) / 2
    return Kappa(
        "cohen" if is_cohen else "fleiss",
        _estimate_corrected_agreement(agreements, chance_terms),
        float(agreements.mean()),
        len(reviewers),
    )


def _estimate_corrected_agreement(agreements: _Array, chance_terms: _Array) -> Estimate:
    """Estimate kappa from each case's observed `agreements` and its term of chance agreement."""
    case_count = len(agreements)
    observed, chance = float(agreements.mean()), float(chance_terms.mean())
    is_too_small = case_count < MIN_SAMPLE_SIZE
    if chance > 1 - _TOLERANCE:
        return Estimate(None, case_count, is_sample_too_small=is_too_small)
    value = (observed - chance) / (1 - chance)
    if is_too_small:
        return Estimate(value, case_count, is_sample_too_small=True)

    # The delta-method interval (Gwet, 2008) has zero width at perfect agreement and undercovers
    # near it, so it is extended to include the rescaled Wilson interval of the observed agreement.
    influences = (agreements - 2 * (1 - value) * chance_terms) / (1 - chance)
    standard_error = float(influences.std(ddof=1)) / sqrt(case_count)
    half_width = float(special.stdtrit(case_count - 1, 0.975)) * standard_error
    low, high = (
        (bound - chance) / (1 - chance) for bound in compute_wilson_interval(observed, case_count)
    )
    low, high = min(low, value - half_width), max(high, value + half_width)
    return Estimate(value, case_count, max(low, min(value, -1.0)), min(high, 1.0))
