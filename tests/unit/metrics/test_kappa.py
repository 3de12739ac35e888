import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from xai_core.metrics.kappa import estimate_kappa

# Fleiss (1971), table 1: how many of six psychiatrists gave each of five diagnoses to 30 patients.
DIAGNOSIS_COUNTS = (
    "00060 03003 01401 00006 03030 20400 00402 20310 20040 00006 10050 11040 03300 10050 02031 "
    "00501 30012 51000 02040 10203 00006 01050 02013 20040 10041 05010 40002 02040 10500 00006"
)


def draw_ratings(generator, case_count, skill, reviewers="ab"):
    """Each reviewer copies the true class with probability `skill`, so kappa is its square."""
    draws = generator.choice(list("xyz"), (case_count, len(reviewers) + 1), p=[0.6, 0.3, 0.1])
    is_copied = generator.random((case_count, len(reviewers))) < skill
    verdicts = np.where(is_copied, draws[:, :1], draws[:, 1:])
    return [dict(zip(reviewers, row, strict=True)) for row in verdicts.tolist()]


def test_estimate_kappa_two_reviewers_matches_scikit_learn():
    ratings = draw_ratings(np.random.default_rng(0), 80, 0.7)
    kappa = estimate_kappa(ratings)
    expected = cohen_kappa_score(*([case[name] for case in ratings] for name in "ab"))
    assert kappa.statistic == "cohen"
    assert kappa.estimate.value == pytest.approx(expected)


def test_estimate_kappa_published_diagnoses_matches_fleiss():
    ratings = []
    for counts in DIAGNOSIS_COUNTS.split():
        verdicts = "".join(str(index) * int(count) for index, count in enumerate(counts))
        ratings.append(dict(zip("abcdef", verdicts, strict=True)))
    kappa = estimate_kappa(ratings)
    assert kappa.statistic == "fleiss"
    assert kappa.rater_count == 6
    assert kappa.estimate.value == pytest.approx(0.430, abs=5e-4)


def test_estimate_kappa_unequal_reviewer_counts_weights_cases_equally():
    kappa = estimate_kappa([{"a": "x", "b": "x"}, {"a": "x", "b": "y", "c": "y"}, {"d": "y"}])
    assert kappa.observed_agreement == pytest.approx(2 / 3)
    assert kappa.estimate.value == pytest.approx((2 / 3 - 5 / 9) / (1 - 5 / 9))
    assert kappa.rater_count == 3
    assert kappa.estimate.is_sample_too_small
    assert kappa.estimate.low is None


@pytest.mark.parametrize("ratings", [[], [{"a": "x"}], [{"a": "x", "b": "x"}] * 20])
def test_estimate_kappa_no_pair_or_one_verdict_has_no_value(ratings):
    assert estimate_kappa(ratings).estimate.value is None


def test_estimate_kappa_perfect_agreement_has_interval_below_one():
    estimate = estimate_kappa([{"a": verdict, "b": verdict} for verdict in "xy" * 10]).estimate
    assert estimate.value == 1
    assert 0 < estimate.low < 0.9


@pytest.mark.parametrize(
    ("case_count", "skill", "reviewers"), [(20, 0.95, "ab"), (40, 0.6, "ab"), (30, 0.8, "abc")]
)
def test_estimate_kappa_random_samples_interval_covers_true_value(case_count, skill, reviewers):
    generator = np.random.default_rng(0)
    estimates = [
        estimate_kappa(draw_ratings(generator, case_count, skill, reviewers)).estimate
        for _ in range(300)
    ]
    assert np.mean([estimate.low <= skill**2 <= estimate.high for estimate in estimates]) > 0.93
