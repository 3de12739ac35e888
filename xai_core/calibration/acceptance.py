"""The error-risk threshold below which labels are accepted unread, and the cost of reviewing.

The procedure is Learn then Test (Angelopoulos et al., 2021). Each candidate threshold has the null
hypothesis that its accepted labels have an error rate above `max_error`, and an exact binomial
p-value. The fallback procedure (Wiens, 2003) tests the candidates in ascending order: each has a
share of the significance level, and passes its level to the next if it is certified. The
candidates and shares depend only on the population's risks and the sample size, so the probability
of any false certification is at most the significance level, however wrong the risks are.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, log, log1p

import numpy as np
from numpy.typing import NDArray
lazy from scipy import special

from xai_core.errors import InputError

SIGNIFICANCE_LEVEL = 0.05

type _Array = NDArray[np.float64]
type RiskSample = Sequence[tuple[float, bool]]

_CANDIDATE_COUNT = 50
# Each entry is a factor by which the true odds of error may differ from the risk's, and the share
# of the significance level for the candidate that is best to start from in that event.
_START_SHARES = ((1.0, 0.65), (2.0, 0.2), (4.0, 0.1), (0.0, 0.05))
_START_POWER_RATIO = 0.99
_PRIOR_RECORD_COUNT = 10
_MAX_ADDITIONAL_COUNT = 100_000
_PROJECTION_Z_SCORE = 0.67  # the upper quartile of the projected error count
_CURVE_INTERVAL_COUNT = 100
_EPSILON = 1e-9


@dataclass(frozen=True)
class Certification:
    """The result of testing thresholds on a random sample.

    Attributes:
        threshold: Labels with a risk of at most this are accepted. None if none is certified.
        error_upper_bound: A 95% upper bound on the error rate of the population's labels within
            `threshold`. Raising the threshold spends the margin below `max_error`, so the bound
            is lower than `max_error` only if every finite risk is accepted.
        sample_size: The number of sampled records.
        accepted_sample_size, accepted_error_count: The sampled records and errors within
            `threshold`; 0 without one.
        additional_count: Without a threshold, an estimate of how many more random records would
            certify one, which may exceed the unreviewed records. None if there is a threshold,
            or if the estimated error rates are too high for any sample.
    """

    threshold: float | None
    error_upper_bound: float | None
    sample_size: int
    accepted_sample_size: int
    accepted_error_count: int
    additional_count: int | None


@dataclass(frozen=True)
class EffortPoint:
    """The result of reviewing the riskiest `reviewed_fraction` of the records.

    Attributes:
        remaining_error: The errors that are left, as a fraction of all records.
        accepted_error: The error rate of the unreviewed records, which is what a policy bounds.
            None if every record is reviewed.
    """

    reviewed_fraction: float
    remaining_error: float
    accepted_error: float | None


@dataclass(frozen=True)
class _Candidates:
    """Ascending `thresholds`, and the population's `fractions` within each.

    `predicted_rates` has the error rate within each threshold, for each of _START_SHARES.
    """

    thresholds: _Array
    fractions: _Array
    predicted_rates: _Array


def validate_max_error(max_error: float) -> None:
    """Raise InputError unless `max_error` is strictly between 0 and 1."""
    if not 0 < max_error < 1:
        raise InputError(f"max_error must be above 0 and below 1, such as 0.1; got {max_error}.")


def certify_threshold(
    sample: RiskSample, population_risks: Sequence[float], max_error: float
) -> Certification:
    """Certify the highest threshold whose accepted labels have an error rate within `max_error`.

    Args:
        sample: The error risk of each record of a random sample, and whether its label is wrong.
            The guarantee assumes that the sample size was not chosen by looking at the errors.
        population_risks: The risk of every record, including the sampled ones. A risk that is
            not finite is never accepted.
        max_error: The highest acceptable error rate.

    Raises:
        InputError: `max_error` is not strictly between 0 and 1.
    """
    validate_max_error(max_error)
    sample_size = len(sample)
    candidates = _create_candidates(population_risks)
    if candidates is None:
        return Certification(None, None, sample_size, 0, 0, None)
    risks, cumulative_errors = _sort_sample(sample)
    indices = np.searchsorted(risks, candidates.thresholds, side="right")
    counts, error_counts = indices.astype(float), cumulative_errors[indices]
    certified = _test_candidates(candidates, sample_size, counts, error_counts, max_error)
    if certified is None:
        additional_count = _estimate_additional_count(
            candidates, sample_size, counts, error_counts, max_error
        )
        return Certification(None, None, sample_size, 0, 0, additional_count)
    index, level = certified
    count, error_count = int(counts[index]), int(error_counts[index])
    bound = max_error
    if index == len(counts) - 1:  # no later test needs the level, so it can tighten the bound
        bound = min(bound, float(special.bdtri(error_count, count, level)))
    threshold = float(candidates.thresholds[index])
    return Certification(threshold, bound, sample_size, count, error_count, None)


def compute_effort_curve(population_risks: Sequence[float]) -> tuple[EffortPoint, ...]:
    """Return the error that `population_risks` predict at up to 101 amounts of review.

    A record whose risk is not finite is always reviewed, so the curve starts after those.
    """
    risks = _sort_finite_risks(population_risks)
    return _build_curve(risks, _accumulate(risks), len(population_risks))


def compute_observed_effort_curve(sample: RiskSample) -> tuple[EffortPoint, ...]:
    """Return the counterpart of `compute_effort_curve` from the errors in the random `sample`."""
    risks, cumulative_errors = _sort_sample(sample)
    return _build_curve(risks, cumulative_errors, len(sample))


def _accumulate(values: _Array) -> _Array:
    """Return the sum of the first n `values`, for each n from 0."""
    return np.concatenate([[0.0], values.cumsum()])


def _sort_finite_risks(risks: Sequence[float]) -> _Array:
    values = np.asarray(risks, dtype=float)
    return np.sort(values[np.isfinite(values)])


def _sort_sample(sample: RiskSample) -> tuple[_Array, _Array]:
    """Return the finite risks of `sample` in ascending order, and their accumulated errors."""
    risks = np.array([risk for risk, _ in sample], dtype=float)
    errors = np.array([is_error for _, is_error in sample], dtype=float)
    order = np.argsort(risks)
    order = order[np.isfinite(risks[order])]
    return risks[order], _accumulate(errors[order])


def _find_quantile_counts(sorted_risks: _Array, quantile_count: int) -> NDArray[np.intp]:
    """Return how many `sorted_risks` are within each distinct quantile. Ties are never split."""
    ranks = -(-np.arange(1, quantile_count + 1) * len(sorted_risks) // quantile_count)
    return np.unique(np.searchsorted(sorted_risks, sorted_risks[ranks - 1], side="right"))


def _create_candidates(population_risks: Sequence[float]) -> _Candidates | None:
    risks = _sort_finite_risks(population_risks)
    if not len(risks):
        return None
    counts = _find_quantile_counts(risks, _CANDIDATE_COUNT)
    probabilities = risks.clip(0, 1 - _EPSILON)
    predicted_rates = [
        _accumulate(factor * probabilities / (1 + (factor - 1) * probabilities))[counts] / counts
        for factor, _ in _START_SHARES
    ]
    return _Candidates(risks[counts - 1], counts / len(population_risks), np.array(predicted_rates))


def _allocate_levels(candidates: _Candidates, sample_size: int, max_error: float) -> _Array:
    """Return each candidate's initial level, which is largest where a test is likeliest to pass."""
    counts = np.floor(candidates.fractions * sample_size)
    # The most errors that pass each test, interpolated so that the power varies smoothly.
    critical_counts = np.nan_to_num(special.bdtrik(SIGNIFICANCE_LEVEL, counts, max_error))
    levels = np.zeros(len(counts))
    for rates, (_, share) in zip(candidates.predicted_rates, _START_SHARES, strict=True):
        powers = _compute_binomial_cdf(critical_counts, counts, rates.clip(0, 1))
        powers[counts < _compute_min_count(max_error)] = 0
        levels[np.flatnonzero(powers >= _START_POWER_RATIO * powers.max())[-1]] += share
    return levels * SIGNIFICANCE_LEVEL


def _test_candidates(
    candidates: _Candidates,
    sample_size: int,
    counts: _Array,
    error_counts: _Array,
    max_error: float,
) -> tuple[int, float] | None:
    """Return the index of the highest certified candidate and the level of its test, or None."""
    p_values = _compute_binomial_cdf(error_counts, counts, max_error).tolist()
    certified, level = None, 0.0
    for index, share in enumerate(_allocate_levels(candidates, sample_size, max_error).tolist()):
        level += share
        if level and p_values[index] <= level:
            certified = index, level
        else:
            level = 0.0
    return certified


def _compute_binomial_cdf(error_counts: _Array, counts: _Array, rates: _Array | float) -> _Array:
    """Return P(at most `error_counts` errors in `counts` records). Counts may be fractional."""
    correct_counts = counts - error_counts
    values = special.betainc(correct_counts.clip(min=_EPSILON), error_counts + 1, 1 - rates)
    return np.where(correct_counts > 0, values, 1.0)


def _compute_min_count(max_error: float) -> float:
    """Return the number of records, all correct, that certifies `max_error`."""
    return log(SIGNIFICANCE_LEVEL) / log1p(-max_error)


def _estimate_additional_count(
    candidates: _Candidates,
    sample_size: int,
    counts: _Array,
    error_counts: _Array,
    max_error: float,
) -> int | None:
    """Return the first number of further records whose projected errors certify a candidate."""
    # A candidate with few sampled records takes the observed rate of a higher one. Each rate is
    # then shrunk toward the predicted rate, which is all that an empty sample has.
    min_count = _compute_min_count(max_error)
    first_index = np.searchsorted(counts, min(min_count, counts[-1] / 2))
    indices = np.maximum(np.arange(len(counts)), first_index)
    prior_errors = _PRIOR_RECORD_COUNT * candidates.predicted_rates[0]
    rates = (error_counts[indices] + prior_errors) / (counts[indices] + _PRIOR_RECORD_COUNT)
    if rates.min() >= max_error:
        if error_counts[-1]:
            return None
        rates = np.zeros(len(counts))  # only the risks predict failure, and they may be wrong

    additional_count = 1
    while additional_count <= _MAX_ADDITIONAL_COUNT:
        added_counts = additional_count * candidates.fractions
        added_errors = added_counts * rates
        added_errors += _PROJECTION_Z_SCORE * np.sqrt(added_errors * (1 - rates).clip(min=0))
        if _test_candidates(
            candidates,
            sample_size + additional_count,
            counts + added_counts,
            error_counts + added_errors,
            max_error,
        ):
            return additional_count
        additional_count = ceil(additional_count * 1.15)
    return None


def _build_curve(
    sorted_risks: _Array, cumulative_errors: _Array, record_count: int
) -> tuple[EffortPoint, ...]:
    if not record_count:
        return ()
    points = []
    if len(sorted_risks):
        for count in _find_quantile_counts(sorted_risks, _CURVE_INTERVAL_COUNT)[::-1].tolist():
            errors = float(cumulative_errors[count])
            points.append(
                EffortPoint(1 - count / record_count, errors / record_count, errors / count)
            )
    return (*points, EffortPoint(1.0, 0.0, None))
