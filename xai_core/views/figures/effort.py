"""Review effort against the error that remains."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from xai_core.calibration.acceptance import (
    EffortPoint,
    RiskSample,
    compute_effort_curve,
    compute_observed_effort_curve,
)
from xai_core.domain.policy import AcceptancePolicy
from xai_core.metrics.intervals import MIN_SAMPLE_SIZE
from xai_core.views.figures.layout import CHANCE_LINE, apply_chart_layout
from xai_core.views.palette import AMBER, SERIES_COLORS, TEAL, format_color

_HOVER_TEMPLATE = (
    "Review %{x:.0%}<br>%{y:.1%} of the unread labels are wrong"
    "<br>(%{customdata:.1%} of all labels)<extra></extra>"
)


def plot_effort(
    risks: Sequence[float], sample: RiskSample, policy: AcceptancePolicy | None
) -> go.Figure:
    """Plot the error rate of the unread labels against the fraction that is reviewed.

    Args:
        risks: Every case's error risk, which gives the predicted curve.
        sample: The references, which give the observed curve while MIN_SAMPLE_SIZE are unread.
        policy: Unless it has lapsed, its `max_error` is a line and its certified bound a point.
    """
    predicted_line = {"color": format_color(TEAL), "dash": "dot"}
    figure = go.Figure(_build_trace("Predicted", compute_effort_curve(risks), predicted_line))
    observed_points = [
        point
        for point in compute_observed_effort_curve(sample)
        if round((1 - point.reviewed_fraction) * len(sample)) >= MIN_SAMPLE_SIZE
    ]
    if observed_points:
        line = {"color": format_color(SERIES_COLORS[2])}
        figure.add_trace(_build_trace(f"Observed in {len(sample):,}", observed_points, line))
    if policy and not policy.is_lapsed:
        figure.add_hline(
            policy.max_error,
            line=CHANCE_LINE,
            annotation_text="allowed",
            annotation_position="top right",
        )
    if policy and policy.active_threshold is not None:
        figure.add_scatter(
            x=[1 - policy.accepted_count / policy.case_count],
            y=[policy.error_upper_bound],
            name="Certified bound",
            mode="markers",
            marker={"color": format_color(AMBER), "size": 14, "symbol": "diamond"},
            cliponaxis=False,
            hovertemplate="Review %{x:.0%}<br>At most %{y:.1%} of the rest is wrong<extra></extra>",
        )
    figure.update_xaxes(
        title="Abstracts reviewed, riskiest first", tickformat=".0%", range=[-0.02, 1.02]
    )
    figure.update_yaxes(
        title="Wrong among the unread labels", tickformat=".1~%", rangemode="tozero"
    )
    return apply_chart_layout(figure, 320, top_margin=36).update_layout(showlegend=True)


def _build_trace(name: str, points: Sequence[EffortPoint], line: dict[str, Any]) -> go.Scatter:
    points = [point for point in points if point.accepted_error is not None]
    return go.Scatter(
        x=[point.reviewed_fraction for point in points],
        y=[point.accepted_error for point in points],
        customdata=[point.remaining_error for point in points],
        name=name,
        mode="lines" if len(points) > 1 else "markers",
        line=line,
        hovertemplate=_HOVER_TEMPLATE,
    )
