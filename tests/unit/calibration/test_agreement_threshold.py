import pytest

from xai_core.calibration.agreement_threshold import compute_agreement_threshold

AGREEMENTS = [index / 10 for index in reversed(range(11))]


def test_compute_agreement_threshold_returns_percentile():
    threshold = compute_agreement_threshold("ward", AGREEMENTS, 25, is_calibrated=True)
    assert threshold.value == pytest.approx(0.25)
    assert threshold.case_count == 11
    assert threshold.study_name == "ward"


def test_compute_agreement_threshold_percentile_zero_returns_none():
    assert compute_agreement_threshold("ward", AGREEMENTS, 0, is_calibrated=True) is None


def test_compute_agreement_threshold_no_agreements_returns_none():
    assert compute_agreement_threshold("ward", [], 20, is_calibrated=True) is None
