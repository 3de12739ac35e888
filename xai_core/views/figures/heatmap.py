"""The similarity of each pair of one case's explanations."""

from itertools import combinations

import plotly.graph_objects as go

from xai_core.domain.case import Case
from xai_core.domain.check_results import StabilityResult
from xai_core.metrics.similarity import SIMILARITY_MEASURES, compute_chance_jaccard
from xai_core.views.figures.grid import GridCell, plot_grid
from xai_core.views.formatting import format_number
from xai_core.views.messages import get_ranking_name
from xai_core.views.palette import GRAY, format_color


def plot_heatmap(
    case: Case, k: int, selected_pair: tuple[str, str] | None = None, measure_key: str = "jaccard"
) -> go.Figure:
    """Plot the measure `measure_key` at `k` between the methods of `case`.

    `selected_pair` is outlined. After the `stability` check, the diagonal shows each stochastic
    method's similarity between its two seeds.
    """
    measure, explanations = SIMILARITY_MEASURES[measure_key], case.explanations
    names = {method: get_ranking_name(method) for method in explanations}
    cells = {}
    for a, b in combinations(names, 2):
        value = measure.compute_similarity(explanations[a], explanations[b], k)
        cells[a, b] = GridCell(value, format_number(value), f"{names[a]} and {names[b]}")
    cells |= {(b, a): cell for (a, b), cell in cells.items()}
    ticks = {measure.minimum: format_number(measure.minimum, ".0f"), 0: "0", 1: "1"}
    if measure_key == "jaccard":
        ticks[compute_chance_jaccard(len(case.features), k)] = "chance"
    figure = plot_grid(
        names,
        names,
        cells,
        selected_cell=selected_pair,
        colorbar={
            "title_text": measure.display_name,
            "tickvals": list(ticks),
            "ticktext": list(ticks.values()),
        },
        min_value=measure.minimum,
    )
    stability = case.results.get_finding(StabilityResult)
    for index, method in enumerate(names):
        text = "1"
        if stability and (reseeded := stability.reseeded_explanations.get(method)):
            similarity = measure.compute_similarity(explanations[method], reseeded, k)
            text = f"{format_number(similarity)}<br>with itself"
        figure.add_annotation(
            x=index, y=index, text=text, showarrow=False, font_color=format_color(GRAY)
        )
    return figure
