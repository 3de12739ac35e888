import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from xai_core.metrics.intervals import (
    EMPTY_ESTIMATE,
    MIN_SAMPLE_SIZE,
    Estimate,
    bootstrap_mean,
    compute_wilson_interval,
    estimate_auroc,
    estimate_paired_difference,
    estimate_proportion,
)

ESTIMATORS = {
    "proportion": lambda size: estimate_proportion(size, size),
    "paired_difference": lambda size: estimate_paired_difference(0, 0, size),
    "mean": lambda size: bootstrap_mean(list(range(size))),
    "auroc_errors": lambda size: estimate_auroc(range(size), range(50)),
    "auroc_correct": lambda size: estimate_auroc(range(50), range(size)),
}


@pytest.mark.parametrize(("success_count", "size"), [(0, 7), (3, 10), (153, 200), (5, 5)])
def test_compute_wilson_interval_matches_scipy(success_count, size):
    expected = binomtest(success_count, size).proportion_ci(method="wilson")
    assert compute_wilson_interval(success_count / size, size) == pytest.approx(expected, abs=1e-6)


def test_estimate_proportion_uses_wilson_interval():
    assert estimate_proportion(3, 10) == Estimate(0.3, 10, *compute_wilson_interval(0.3, 10))


def test_estimate_auroc_with_ties_matches_scikit_learn():
    generator = np.random.default_rng(0)
    errors, correct = generator.integers(0, 6, 40).tolist(), generator.integers(2, 9, 70).tolist()
    estimate = estimate_auroc(errors, correct)
    assert estimate.value == pytest.approx(roc_auc_score([0] * 40 + [1] * 70, errors + correct))
    assert 0.5 < estimate.low < estimate.value < estimate.high < 1


@pytest.mark.parametrize(
    ("estimate_statistic", "expected"),
    [(bootstrap_mean, 0), (lambda sample: estimate_auroc(sample[:25], sample[25:]), 0.5)],
    ids=["mean", "auroc"],
)
def test_bootstrap_interval_has_nominal_coverage(estimate_statistic, expected):
    generator = np.random.default_rng(0)
    estimates = [estimate_statistic(generator.normal(size=60).tolist()) for _ in range(100)]
    assert 88 <= sum(estimate.low < expected < estimate.high for estimate in estimates) < 100


@pytest.mark.parametrize(
    ("size", "win_rate", "loss_rate"), [(10, 0.1, 0.0), (50, 0.2, 0.1), (250, 0.05, 0.15)]
)
def test_estimate_paired_difference_with_few_discordant_pairs_has_nominal_coverage(
    size, win_rate, loss_rate
):
    expected, rates = win_rate - loss_rate, [win_rate, loss_rate, 1 - win_rate - loss_rate]
    samples = np.random.default_rng(0).multinomial(size, rates, 2000)
    estimates = [estimate_paired_difference(wins, losses, size) for wins, losses, _ in samples]
    assert np.mean([estimate.low < expected < estimate.high for estimate in estimates]) > 0.93
    assert np.mean([estimate.value for estimate in estimates]) == pytest.approx(expected, abs=0.01)
    max_width = 4 * np.sqrt((win_rate + loss_rate + 2 / size) / size)
    assert np.mean([estimate.high - estimate.low for estimate in estimates]) < max_width


@pytest.mark.parametrize("name", ["proportion", "paired_difference", "mean"])
def test_estimator_with_empty_sample_returns_no_value(name):
    assert ESTIMATORS[name](0) == EMPTY_ESTIMATE


def test_estimate_auroc_with_empty_group_returns_no_value():
    assert estimate_auroc([], [1, 2]) == Estimate(None, 2, is_sample_too_small=True)


def test_bootstrap_mean_of_one_value_returns_that_value():
    assert bootstrap_mean([3.0]) == Estimate(3.0, 1, is_sample_too_small=True)


@pytest.mark.parametrize("size", [1, 2, MIN_SAMPLE_SIZE - 1])
@pytest.mark.parametrize("name", ESTIMATORS)
def test_estimator_below_min_sample_size_returns_no_interval(name, size):
    estimate = ESTIMATORS[name](size)
    assert estimate.is_sample_too_small
    assert estimate.value is not None
    assert estimate.low is None
    assert estimate.high is None
    assert not estimate.is_above(-np.inf)
    assert not estimate.is_below(np.inf)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_estimator_at_min_sample_size_returns_interval(name):
    estimate = ESTIMATORS[name](MIN_SAMPLE_SIZE)
    assert not estimate.is_sample_too_small
    assert estimate.low < estimate.high


def test_bootstrap_mean_of_constant_values_returns_no_interval():
    estimate = bootstrap_mean([0.1] * 30)
    assert estimate.value == pytest.approx(0.1)
    assert estimate.low is None
    assert not estimate.is_sample_too_small


@pytest.mark.parametrize(("error_value", "expected"), [(0, 1.0), (1, 0.5), (2, 0.0)])
def test_estimate_auroc_with_constant_resamples_returns_nonzero_width(error_value, expected):
    estimate = estimate_auroc([error_value] * 12, [1] * 40)
    assert estimate == Estimate(expected, 52, *compute_wilson_interval(expected, 12))
    assert estimate.high - estimate.low > 0.2
