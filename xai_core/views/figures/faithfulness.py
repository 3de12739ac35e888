"""One case's deletion and insertion curves."""

from itertools import product
from typing import Any

import plotly.graph_objects as go

from xai_core.domain.check_results import RANDOM_RANKING, FaithfulnessResult
from xai_core.domain.explanation import CONSENSUS
from xai_core.views.figures.layout import CHANCE_LINE, apply_chart_layout
from xai_core.views.messages import get_ranking_name
from xai_core.views.palette import SERIES_COLORS, format_color

_MARKER_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "star", "cross")
_TITLE_TEMPLATES = {
    "deletion": "Top {unit}s {verb}: lower is better",
    "insertion": "Others {verb}: higher is better",
}
_PERTURBATION_VERBS = {"masking": "masked", "deletion": "deleted"}


def plot_faithfulness_curves(result: FaithfulnessResult, unit: str) -> go.Figure:
    """Plot `result`, on features of `unit`, by curve type (rows) and perturbation (columns)."""
    subplots = list(product(_TITLE_TEMPLATES, result.curves))
    titles = [
        _TITLE_TEMPLATES[curve_type].format(unit=unit, verb=_PERTURBATION_VERBS[perturbation])
        for curve_type, perturbation in subplots
    ]
    figure = go.Figure().set_subplots(
        2, 2, shared_yaxes=True, subplot_titles=titles, vertical_spacing=0.2
    )
    for subplot_index, (curve_type, perturbation) in enumerate(subplots):
        for series_index, ranking in enumerate(result.rankings):
            curves = result.curves[perturbation][ranking]
            feature_counts, scores = result.feature_counts, curves.insertion
            if curve_type == "deletion":
                feature_counts, scores = (0, *feature_counts), (result.score, *curves.deletion)
            trace = go.Scatter(
                x=feature_counts,
                y=scores,
                name=get_ranking_name(ranking),
                legendgroup=ranking,
                showlegend=subplot_index == 0,
                line=_get_line_style(ranking, series_index),
                marker_symbol=_MARKER_SYMBOLS[series_index % len(_MARKER_SYMBOLS)],
            )
            figure.add_trace(trace, row=subplot_index // 2 + 1, col=subplot_index % 2 + 1)
    figure.update_annotations(font_size=14).update_xaxes(title=f"Top {unit}s")
    figure.update_yaxes(title="Class score", col=1)
    return apply_chart_layout(figure, 560, top_margin=70).update_layout(legend_y=1.08)


def _get_line_style(ranking: str, series_index: int) -> dict[str, Any]:
    if ranking == RANDOM_RANKING:
        return CHANCE_LINE
    line = {"color": format_color(SERIES_COLORS[series_index % len(SERIES_COLORS)]), "width": 2}
    return line | {"dash": "dot"} if ranking == CONSENSUS else line
