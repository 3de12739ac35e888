import pytest

from xai_core.metrics.calibration import (
    compute_calibration_error,
    compute_error_recall,
    compute_reliability_bins,
)
from xai_core.metrics.intervals import compute_wilson_interval


def test_compute_reliability_bins_sparse_risks_omits_empty_bins():
    bins = compute_reliability_bins([0.0, 0.05, 0.5, 1.0], [False, True, True, True])
    assert [(entry.low, entry.row_count, entry.error_count) for entry in bins] == [
        (0.0, 2, 1),
        (0.5, 1, 1),
        (0.9, 1, 1),
    ]


def test_compute_reliability_bins_large_bin_has_wilson_interval():
    (risk_bin,) = compute_reliability_bins([0.25] * 20, [True] * 5 + [False] * 15)
    assert (risk_bin.error_rate.low, risk_bin.error_rate.high) == compute_wilson_interval(0.25, 20)


def test_compute_reliability_bins_small_bin_is_marked_too_small():
    (risk_bin,) = compute_reliability_bins([0.25] * 3, [True, False, False])
    assert risk_bin.error_rate.is_sample_too_small


@pytest.mark.parametrize(
    ("risks", "errors", "expected"),
    [
        ([0.25] * 4, [True, False, False, False], 0.0),
        ([0.1, 0.1, 0.1, 0.8], [False, False, False, True], 0.125),
        ([0.0, 1.0], [True, False], 1.0),
        ([], [], None),
    ],
)
def test_compute_calibration_error_known_rows_returns_weighted_gap(risks, errors, expected):
    assert compute_calibration_error(risks, errors) == pytest.approx(expected)


@pytest.mark.parametrize(("fraction", "expected"), [(0, 0), (0.25, 0.5), (0.5, 0.5), (1, 1)])
def test_compute_error_recall_distinct_risks_counts_riskiest_rows(fraction, expected):
    errors = [False, True, True, False]
    assert compute_error_recall([0.1, 0.9, 0.2, 0.5], errors, fraction) == expected


def test_compute_error_recall_tied_risks_counts_in_proportion():
    assert compute_error_recall([0.5] * 10, [True] * 3 + [False] * 7, 0.3) == pytest.approx(0.3)


def test_compute_error_recall_no_errors_returns_none():
    assert compute_error_recall([0.1, 0.2], [False, False], 0.3) is None


def test_compute_error_recall_fraction_out_of_range_raises():
    with pytest.raises(ValueError, match="fraction must be between 0 and 1; got 30"):
        compute_error_recall([0.1], [True], 30)
