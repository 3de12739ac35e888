"""Point estimates with 95% confidence intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import isclose, sqrt

lazy import numpy as np
lazy from numpy.typing import NDArray

RESAMPLE_COUNT = 2000
MIN_SAMPLE_SIZE = 10  # below it, a percentile bootstrap covers far less than 95%

_RESAMPLE_BATCH_SIZE = 100  # bounds the memory of a bootstrap
_Z_SCORE = 1.959964
_QUANTILES = (0.025, 0.975)


@dataclass(frozen=True)
class Estimate:
    """A statistic and its 95% interval. An interval never has zero width.

    Attributes:
        value: None if the sample does not define the statistic.
        sample_size: The number of observations.
        low, high: None if the sample is too small, or if every resample has the same value.
        is_sample_too_small: Whether the sample is too small to support a conclusion.
    """

    value: float | None
    sample_size: int
    low: float | None = None
    high: float | None = None
    is_sample_too_small: bool = False

    def is_above(self, reference: float) -> bool:
        """Return whether there is an interval and all of it exceeds `reference`."""
        return self.low is not None and self.low > reference

    def is_below(self, reference: float) -> bool:
        """Return whether there is an interval and all of it is less than `reference`."""
        return self.high is not None and self.high < reference


EMPTY_ESTIMATE = Estimate(None, 0, is_sample_too_small=True)


def compute_wilson_interval(proportion: float, sample_size: int) -> tuple[float, float]:
    """Return the Wilson score interval of a `proportion` of `sample_size` observations."""
    denominator = sample_size + _Z_SCORE**2
    center = (proportion * sample_size + _Z_SCORE**2 / 2) / denominator
    variance = sample_size * proportion * (1 - proportion)
    half_width = _Z_SCORE * sqrt(variance + _Z_SCORE**2 / 4) / denominator
    return max(0.0, center - half_width), min(1.0, center + half_width)


def estimate_proportion(success_count: int, sample_size: int) -> Estimate:
    """Estimate `success_count / sample_size`, with a Wilson interval."""
    if not sample_size:
        return EMPTY_ESTIMATE
    value = success_count / sample_size
    if sample_size < MIN_SAMPLE_SIZE:
        return Estimate(value, sample_size, is_sample_too_small=True)
    return Estimate(value, sample_size, *compute_wilson_interval(value, sample_size))


def estimate_paired_difference(win_count: int, loss_count: int, pair_count: int) -> Estimate:
    """Estimate `(win_count - loss_count) / pair_count`, with a Bonett-Price interval.

    A bootstrap interval would have zero width if no pair were discordant.
    """
    if not pair_count:
        return EMPTY_ESTIMATE
    value = (win_count - loss_count) / pair_count
    if pair_count < MIN_SAMPLE_SIZE:
        return Estimate(value, pair_count, is_sample_too_small=True)
    center = (win_count - loss_count) / (pair_count + 2)
    discordant_fraction = (win_count + loss_count + 2) / (pair_count + 2)
    half_width = _Z_SCORE * sqrt((discordant_fraction - center**2) / (pair_count + 2))
    low, high = max(-1.0, center - half_width), min(1.0, center + half_width)
    return Estimate(value, pair_count, low, high)


def bootstrap_mean(values: Sequence[float]) -> Estimate:
    """Estimate the mean of `values`, with a percentile bootstrap interval."""
    if not values:
        return EMPTY_ESTIMATE
    sample, generator = np.array(values), np.random.default_rng(0)
    if len(sample) < MIN_SAMPLE_SIZE:
        return Estimate(float(sample.mean()), len(sample), is_sample_too_small=True)
    means = [
        generator.choice(sample, (_RESAMPLE_BATCH_SIZE, len(sample))).mean(axis=1)
        for _ in range(RESAMPLE_COUNT // _RESAMPLE_BATCH_SIZE)
    ]
    return create_bootstrap_estimate(float(sample.mean()), len(sample), np.concatenate(means))


def estimate_auroc(error_values: Sequence[float], correct_values: Sequence[float]) -> Estimate:
    """Estimate the probability that one of `error_values` is below one of `correct_values`.

    Ties count half. The interval is a stratified bootstrap, and requires MIN_SAMPLE_SIZE values
    in each group.
    """
    return _bootstrap_auroc(tuple(error_values), tuple(correct_values))


def create_bootstrap_estimate(
    value: float, sample_size: int, resampled_values: NDArray[np.float64]
) -> Estimate:
    """Return `value` on `sample_size` observations, with the quantiles of `resampled_values`."""
    low, high = np.quantile(resampled_values, _QUANTILES).tolist()
    if isclose(low, high, abs_tol=1e-12):
        return Estimate(value, sample_size)
    return Estimate(value, sample_size, low, high)


@lru_cache(maxsize=12)  # a large study takes about a second, and a page repeats it on each rerun
def _bootstrap_auroc(
    error_values: tuple[float, ...], correct_values: tuple[float, ...]
) -> Estimate:
    sample_size = len(error_values) + len(correct_values)
    min_group_size = min(len(error_values), len(correct_values))
    if not min_group_size:
        return Estimate(None, sample_size, is_sample_too_small=True)
    # Values are replaced by their dense ranks, so that a resample needs no sorting.
    levels, ranks = np.unique([*error_values, *correct_values], return_inverse=True)
    groups = np.split(ranks, [len(error_values)])

    def compute_area(error_ranks: NDArray[np.intp], correct_ranks: NDArray[np.intp]) -> float:
        error_counts = np.bincount(error_ranks, minlength=len(levels))
        correct_counts = np.bincount(correct_ranks, minlength=len(levels))
        ordered_pair_count = correct_counts @ (error_counts.cumsum() - error_counts / 2)
        return float(ordered_pair_count / (len(error_ranks) * len(correct_ranks)))

    value = compute_area(*groups)
    if min_group_size < MIN_SAMPLE_SIZE:
        return Estimate(value, sample_size, is_sample_too_small=True)
    generator = np.random.default_rng(0)
    areas = [
        compute_area(*(generator.choice(group, len(group)) for group in groups))
        for _ in range(RESAMPLE_COUNT // 2)
    ]
    estimate = create_bootstrap_estimate(value, sample_size, np.array(areas))
    if estimate.low is not None:
        return estimate
    # Separated or constant groups resample to one value. The variance of an AUROC is at most that
    # of a proportion of the smaller group, so the Wilson interval is conservative.
    return Estimate(value, sample_size, *compute_wilson_interval(value, min_group_size))
