"""The reliability diagram of the error risk."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import plotly.graph_objects as go

from xai_core.metrics.calibration import ReliabilityBin
from xai_core.views.figures.intervals import build_error_bars
from xai_core.views.figures.layout import CHANCE_LINE, apply_chart_layout
from xai_core.views.palette import AMBER, TEAL, format_color

_HEIGHT = 380
_MARKERS = ((TEAL, "circle"), (AMBER, "diamond"))


def plot_reliability(bins_by_name: Mapping[str, Sequence[ReliabilityBin]]) -> go.Figure:
    """Plot the error rate against the mean risk, with one series for each of `bins_by_name`."""
    figure = go.Figure()
    figure.add_scatter(x=[0, 1], y=[0, 1], mode="lines", line=CHANCE_LINE, name="Exact risk")
    for (name, bins), (rgb, symbol) in zip(bins_by_name.items(), cycle(_MARKERS)):
        color, error_rates = format_color(rgb), [risk_bin.error_rate for risk_bin in bins]
        figure.add_scatter(
            x=[risk_bin.mean_risk for risk_bin in bins],
            y=[error_rate.value for error_rate in error_rates],
            error_y=build_error_bars(error_rates) | {"color": color},
            hovertext=[
                f"{risk_bin.error_count:,} of {risk_bin.row_count:,} wrong" for risk_bin in bins
            ],
            hoverinfo="text+name",
            mode="markers",
            marker={"color": color, "symbol": symbol, "size": 10},
            name=name,
        )
    axis = {"range": [-0.02, 1.02], "tickformat": ".0%", "showgrid": True, "zeroline": False}
    figure.update_xaxes(axis, title="Error risk").update_yaxes(axis, title="Labels that were wrong")
    return apply_chart_layout(figure, _HEIGHT)
