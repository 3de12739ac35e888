"""A study's agreement against text length and against k."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from xai_core.analysis.method_agreement import CaseAgreements
from xai_core.domain.agreement import Agreement
from xai_core.domain.case import Case
from xai_core.domain.explanation import TOP_K
from xai_core.metrics.intervals import bootstrap_mean
from xai_core.metrics.similarity import compute_chance_jaccard
from xai_core.views.figures.intervals import build_error_bars
from xai_core.views.figures.layout import CHANCE_LINE, apply_chart_layout, escape_plotly_text
from xai_core.views.palette import AMBER, GRAY, TEAL, format_color

_HEIGHT = 340
_CORRECT, _MISCLASSIFIED, _UNLABELED = "Right label", "Wrong label", "No label on record"
_OUTCOME_MARKERS = {
    _CORRECT: (TEAL, "circle"),
    _MISCLASSIFIED: (AMBER, "x"),
    _UNLABELED: (GRAY, "circle-open"),
}
_STATISTIC_LINES = (
    ("Mean Jaccard", "mean", {"color": format_color(TEAL)}),
    ("Adjusted agreement", "adjusted", {"color": format_color(AMBER), "dash": "dot"}),
    ("Chance", "chance", CHANCE_LINE),
)


def plot_agreement_by_length(case_agreements: CaseAgreements) -> go.Figure:
    """Plot the mean Jaccard index of each of `case_agreements` against its feature count."""
    figure = go.Figure()
    for outcome, (rgb, symbol) in _OUTCOME_MARKERS.items():
        if selected := [pair for pair in case_agreements if _get_outcome(pair[0]) == outcome]:
            figure.add_scatter(
                x=[case.results.feature_count for case, _ in selected],
                y=[agreement.mean for _, agreement in selected],
                hovertext=[escape_plotly_text(case.name) for case, _ in selected],
                mode="markers",
                marker={"color": format_color(rgb, 0.85), "symbol": symbol, "size": 9},
                name=outcome,
            )
    feature_counts = [case.results.feature_count for case, _ in case_agreements]
    x_values = list(range(min(feature_counts), max(feature_counts) + 1))
    chances = [compute_chance_jaccard(feature_count, TOP_K) for feature_count in x_values]
    figure.add_scatter(x=x_values, y=chances, mode="lines", line=CHANCE_LINE, name="Chance")
    figure.update_xaxes(title="Distinct words in the abstract")
    figure.update_yaxes(title=f"Mean Top-{TOP_K} Jaccard", rangemode="tozero")
    return apply_chart_layout(figure, _HEIGHT)


def plot_agreement_by_k(agreements_by_k: Mapping[int, Sequence[Agreement]]) -> go.Figure:
    """Plot the raw, adjusted and chance means of `agreements_by_k` against k."""
    figure, k_values = go.Figure(), list(agreements_by_k)
    for name, attribute, line in _STATISTIC_LINES:
        estimates = [
            bootstrap_mean([getattr(agreement, attribute) for agreement in agreements])
            for agreements in agreements_by_k.values()
        ]
        figure.add_scatter(
            x=k_values,
            y=[estimate.value for estimate in estimates],
            name=name,
            line=line,
            error_y=None if attribute == "chance" else build_error_bars(estimates),
        )
    figure.update_xaxes(title="Top words (k)", tickvals=k_values)
    figure.update_yaxes(title="Agreement", rangemode="tozero")
    return apply_chart_layout(figure, _HEIGHT)


def _get_outcome(case: Case) -> str:
    if not case.true_label:
        return _UNLABELED
    return _MISCLASSIFIED if case.is_misclassified else _CORRECT
