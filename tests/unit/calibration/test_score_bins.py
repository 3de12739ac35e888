from dataclasses import replace

import pytest

from tests.support.factories import make_case, make_study
from xai_core.calibration.score_bins import MIN_CASE_COUNT, compute_score_bin_accuracy


def make_bin_study(case, correct_count, error_count):
    correct = replace(case, true_labels=(case.label,))
    misclassified = replace(case, true_labels=("nervous",))
    return make_study([correct] * correct_count + [misclassified] * error_count + [case])


@pytest.mark.parametrize(
    ("score", "expected_range"),
    [(1.0, (0.99, 1.0)), (0.95, (0.9, 0.99)), (0.75, (0.7, 0.9)), (0.6, (0.0, 0.7)), (0.1, None)],
)
def test_compute_score_bin_accuracy_counts_labeled_cases_in_bin(score, expected_range):
    case = make_case(scores={"neoplasms": score}, methods=())
    score_bin = compute_score_bin_accuracy(make_bin_study(case, 24, 6), case.prediction)
    assert score_bin.score_range == expected_range
    assert score_bin.case_count == 30
    assert score_bin.accuracy == 0.8


def test_compute_score_bin_accuracy_below_min_case_count_returns_none():
    case = make_case(methods=())
    study = make_bin_study(case, MIN_CASE_COUNT - 1, 0)
    assert compute_score_bin_accuracy(study, case.prediction) is None


def test_compute_score_bin_accuracy_ignores_other_bins():
    study = make_bin_study(make_case(scores={"neoplasms": 0.95}, methods=()), 40, 0)
    prediction = make_case(scores={"neoplasms": 0.75}, methods=()).prediction
    assert compute_score_bin_accuracy(study, prediction) is None
