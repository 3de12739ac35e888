"""Estimates with error bars."""

from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from xai_core.metrics.intervals import Estimate
from xai_core.views.figures.layout import CHANCE_LINE, apply_chart_layout, escape_plotly_text
from xai_core.views.palette import TEAL, format_color


def plot_intervals(estimates: Mapping[str, Estimate], axis_title: str, chance: float) -> go.Figure:
    """Plot the named `estimates` on an axis with `axis_title`, and a line at `chance`."""
    figure = go.Figure(
        go.Scatter(
            x=[estimate.value for estimate in estimates.values()],
            y=list(map(escape_plotly_text, estimates)),
            error_x=build_error_bars(list(estimates.values())),
            mode="markers",
            marker={"color": format_color(TEAL), "size": 11},
        )
    )
    figure.add_vline(chance, line=CHANCE_LINE, annotation_text="chance", annotation_position="top")
    figure.update_xaxes(title=axis_title, showgrid=True).update_yaxes(autorange="reversed")
    return apply_chart_layout(figure, 100 + 36 * len(estimates), top_margin=24)


def build_error_bars(estimates: Sequence[Estimate]) -> dict[str, Any]:
    """Return Plotly error bars for `estimates`. An estimate with no interval has no bar."""
    return {
        "array": [_compute_distance(estimate.high, estimate.value) for estimate in estimates],
        "arrayminus": [_compute_distance(estimate.low, estimate.value) for estimate in estimates],
        "thickness": 1.5,
    }


def _compute_distance(bound: float | None, value: float | None) -> float | None:
    return None if bound is None or value is None else abs(bound - value)
