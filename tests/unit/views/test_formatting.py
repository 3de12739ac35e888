import pytest

from xai_core.metrics.intervals import EMPTY_ESTIMATE, Estimate
from xai_core.views.formatting import (
    format_count,
    format_interval,
    format_list,
    format_number,
    format_signed,
)


@pytest.mark.parametrize(
    ("estimate", "expected"),
    [
        (Estimate(0.1, 20, -0.2, 0.4), "0.10 (−0.20 to 0.40)"),
        (Estimate(1.0, 4, is_sample_too_small=True), "1.00 (too few to tell)"),
        (Estimate(1.0, 20), "1.00"),
        (Estimate(0.631, 100_000, 0.628, 0.634), "0.63"),
        (EMPTY_ESTIMATE, "–"),
    ],
)
def test_format_interval_never_shows_zero_width(estimate, expected):
    assert format_interval(estimate) == expected


@pytest.mark.parametrize(("value", "expected"), [(-0.001, "0.00"), (-0.5, "−0.50"), (None, "–")])
def test_format_number_handles_sign_and_none(value, expected):
    assert format_number(value) == expected


@pytest.mark.parametrize(
    ("value", "expected"), [(0.25, "+0.250"), (-0.000123, "−0.00012"), (0, "+0.000")]
)
def test_format_signed_keeps_two_significant_digits(value, expected):
    assert format_signed(value) == expected


@pytest.mark.parametrize(
    ("count", "expected"), [(0, "0 cases"), (1, "1 case"), (1000, "1,000 cases")]
)
def test_format_count_pluralizes_noun(count, expected):
    assert format_count(count, "case") == expected


@pytest.mark.parametrize(
    ("names", "expected"), [("a", "a"), ("ab", "a and b"), ("abc", "a, b and c")]
)
def test_format_list_joins_names(names, expected):
    assert format_list(names) == expected
