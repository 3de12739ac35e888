from math import inf, nan

import numpy as np
import pytest

from xai_core.calibration import acceptance
from xai_core.calibration.acceptance import (
    EffortPoint,
    certify_threshold,
    compute_effort_curve,
    compute_observed_effort_curve,
)
from xai_core.errors import InputError

MAX_ERROR = 0.1
RISKS = np.sort(1 / (1 + np.exp(-np.random.default_rng(0).normal(-2.2, 1.4, 1000))))
ERROR_PROBABILITIES = {
    "calibrated": RISKS,
    "miscalibrated": np.sqrt(RISKS) / 2,
    "borderline": np.full(len(RISKS), MAX_ERROR + 1e-4),
    "reversed": np.linspace(0.13, 0.06, len(RISKS)),
    "just_acceptable": np.full(len(RISKS), 0.07),
}


def draw_sample(generator, probabilities, size):
    indices = generator.integers(len(RISKS), size=size)
    errors = generator.random(size) < probabilities[indices]
    return list(zip(RISKS[indices].tolist(), errors.tolist(), strict=True))


@pytest.mark.parametrize("population", ERROR_PROBABILITIES)
def test_certify_threshold_random_samples_bound_fails_at_most_five_percent(population, monkeypatch):
    monkeypatch.setattr(acceptance, "_estimate_additional_count", lambda *_: None)  # for speed
    generator, probabilities = np.random.default_rng(1), ERROR_PROBABILITIES[population]
    failure_count = 0
    for _ in range(1000):
        result = certify_threshold(draw_sample(generator, probabilities, 300), RISKS, MAX_ERROR)
        if result.threshold is not None:
            assert result.error_upper_bound <= MAX_ERROR
            error_rate = probabilities[result.threshold >= RISKS].mean()
            failure_count += error_rate > result.error_upper_bound
    assert failure_count <= 50


def test_certify_threshold_calibrated_risks_accepts_most_acceptable_records():
    generator = np.random.default_rng(2)
    thresholds = [
        certify_threshold(draw_sample(generator, RISKS, 500), RISKS, MAX_ERROR).threshold or 0
        for _ in range(50)
    ]
    acceptable_count = np.sum(RISKS.cumsum() / np.arange(1, len(RISKS) + 1) <= MAX_ERROR)
    assert np.searchsorted(RISKS, thresholds).mean() > 0.75 * acceptable_count


def test_certify_threshold_underestimated_risks_still_accepts_safest_records():
    sample = draw_sample(np.random.default_rng(3), 4 * RISKS / (1 + 3 * RISKS), 1000)
    assert np.searchsorted(RISKS, certify_threshold(sample, RISKS, 0.3).threshold) > 500


def test_certify_threshold_no_errors_reports_exact_binomial_bound():
    result = certify_threshold([(0.01, False)] * 100, [0.01] * 500, MAX_ERROR)
    assert result.threshold == 0.01
    assert result.error_upper_bound == pytest.approx(1 - 0.05 ** (1 / 100))
    assert result.additional_count is None


@pytest.mark.parametrize("risk", [inf, nan])
def test_certify_threshold_non_finite_risk_is_never_accepted(risk):
    sample = [(0.02, False)] * 99 + [(0.02, True)] + [(risk, False)] * 50
    result = certify_threshold(sample, [0.02, 0.02, risk] * 100, MAX_ERROR)
    assert result.threshold == 0.02
    assert result.sample_size == 150
    assert result.accepted_sample_size == 100
    assert result.accepted_error_count == 1


@pytest.mark.parametrize("population_risks", [[], [inf]])
def test_certify_threshold_no_finite_risk_certifies_nothing(population_risks):
    assert certify_threshold([(0.0, False)] * 99, population_risks, MAX_ERROR).threshold is None


def test_certify_threshold_small_sample_estimates_sufficient_additional_count():
    generator, outcomes = np.random.default_rng(3), []
    for _ in range(60):
        sample = draw_sample(generator, RISKS, 25)
        if additional_count := certify_threshold(sample, RISKS, MAX_ERROR).additional_count:
            sample += draw_sample(generator, RISKS, additional_count)
            outcomes.append(certify_threshold(sample, RISKS, MAX_ERROR).threshold is not None)
    assert len(outcomes) > 40
    assert 0.5 < np.mean(outcomes) < 0.95


@pytest.mark.parametrize("risk", [0.0, 0.5, 1.0])
def test_certify_threshold_empty_sample_estimates_minimum_count(risk):
    assert 29 <= certify_threshold([], [risk] * 200, MAX_ERROR).additional_count < 35


def test_certify_threshold_many_errors_has_no_additional_count():
    sample = draw_sample(np.random.default_rng(4), np.full(len(RISKS), 0.4), 200)
    result = certify_threshold(sample, RISKS, MAX_ERROR)
    assert result.threshold is None
    assert result.additional_count is None


@pytest.mark.parametrize("max_error", [0, 1, -0.1, 10, nan, inf])
def test_certify_threshold_invalid_max_error_raises_input_error(max_error):
    with pytest.raises(InputError, match=f"max_error .* got {max_error}"):
        certify_threshold([], [0.1], max_error)


def test_compute_effort_curve_tied_and_infinite_risks_reviews_riskiest_first():
    assert compute_effort_curve([0.25, inf, 1.0, 0.25]) == (
        EffortPoint(0.25, 0.375, 0.5),
        EffortPoint(0.5, 0.125, 0.25),
        EffortPoint(1.0, 0.0, None),
    )


@pytest.mark.parametrize(("risks", "expected_count"), [([], 0), ([inf], 1), (RISKS, 101)])
def test_compute_effort_curve_any_population_has_bounded_point_count(risks, expected_count):
    assert len(compute_effort_curve(risks)) == expected_count


def test_compute_observed_effort_curve_sample_counts_unreviewed_errors():
    assert compute_observed_effort_curve([(0.9, True), (0.1, False)]) == (
        EffortPoint(0.0, 0.5, 0.5),
        EffortPoint(0.5, 0.0, 0.0),
        EffortPoint(1.0, 0.0, None),
    )
