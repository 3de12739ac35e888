import math

import pytest

from tests.support.workflows import make_policy
from xai_core.views.sections.policy import build_policy_section, format_policy_summary

RISKS = [index / 100 for index in range(40)]
SAMPLE = [(risk, risk > 0.3) for risk in RISKS]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, "accepts 120 of 200 labels (60%): those with an error risk up to 25%."),
        ({"error_upper_bound": 0.04812}, "at most 4.9% of them are wrong"),
        ({"is_lapsed": True}, "has lapsed, and accepts nothing"),
        ({"threshold": None, "additional_count": 35}, "Review about 35 more at random"),
        ({"threshold": None, "additional_count": 101}, "too small: that needs about 101 more"),
        ({"threshold": None, "additional_count": 5, "uses_file_labels": True}, "too small"),
        ({"threshold": None}, "wrong too often"),
        ({"threshold": None, "sample_size": 0, "additional_count": 50}, "fitted on all its"),
        ({"threshold": None, "sample_size": 0, "uses_file_labels": True}, "on another study"),
    ],
)
def test_format_policy_summary_states_result_or_obstacle(fields, expected):
    assert expected in format_policy_summary(make_policy(**fields))


def test_build_policy_section_plots_both_curves_and_certified_point():
    predicted, observed, point = (
        build_policy_section(make_policy(), RISKS, SAMPLE).plot_figure().data
    )
    assert predicted.y[0] == pytest.approx(sum(RISKS) / 40)
    assert observed.y[0] == pytest.approx(9 / 40)
    assert max(observed.x) == pytest.approx(30 / 40)  # 10 sampled cases remain unread
    assert point.x == pytest.approx((0.4,))
    assert point.y == (0.1,)


def test_build_policy_section_during_blind_review_withholds_errors():
    section = build_policy_section(make_policy(), RISKS, SAMPLE, is_blind=True)
    assert [trace.name for trace in section.plot_figure().data] == ["Predicted", "Certified bound"]
    assert ["Of those, wrong", "hidden"] in section.tables[0].rows


def test_build_policy_section_of_lapsed_policy_has_no_bound():
    section = build_policy_section(make_policy(is_lapsed=True), RISKS)
    assert [trace.name for trace in section.plot_figure().data] == ["Predicted"]
    assert section.tables == []


def test_build_policy_section_without_finite_risk_has_no_plot():
    assert build_policy_section(None, [math.inf]).plot_figure is None
