"""The SHAP waterfall: the cumulative sum from the base value to the class score."""

import textwrap
from itertools import accumulate

import plotly.graph_objects as go

from xai_core.domain.case import Case
from xai_core.views.figures.layout import escape_plotly_text
from xai_core.views.formatting import format_count, format_signed
from xai_core.views.messages import get_target_name
from xai_core.views.palette import GRAY, format_color, get_sign_color
from xai_core.views.units import get_short_names

_LABEL_WIDTH = 22  # characters
_LINE_HEIGHT, _ROW_PADDING = 17, 7  # pixels


def plot_waterfall(case: Case, k: int) -> go.Figure:
    """Plot the SHAP values of `case`: one bar for each of the top `k`, and one for the rest."""
    explanation = case.explanations["shap"]
    base_value, indices = explanation.base or 0.0, explanation.indices_by_magnitude
    short_names = get_short_names(case.features)
    names = [short_names[index] for index in indices[:k]]
    values = [explanation.values[index] for index in indices[:k]]
    if other_values := [explanation.values[index] for index in indices[k:]]:
        names.append(format_count(len(other_values), f"other {case.unit}"))
        values.append(sum(other_values))
    base_name = f"All {case.unit}s masked"
    if explanation.remainder:  # values summed from words, of which some are in no feature
        base_name = "All words masked"
        names.append("All other text")
        values.append(explanation.remainder)
    *offsets, score = accumulate(values, initial=base_value)
    label_lines = [
        textwrap.wrap(name, _LABEL_WIDTH, break_long_words=False, break_on_hyphens=False)
        for name in (base_name, *names, "Class score")
    ]
    labels = ["<br>".join(map(escape_plotly_text, lines)) for lines in label_lines]
    row_height = _ROW_PADDING + _LINE_HEIGHT * max(map(len, label_lines))
    # The axis is numeric, since Plotly would parse a category such as "1990" as a number.
    row_indices = list(range(len(labels)))
    figure = go.Figure(
        go.Bar(
            orientation="h",
            y=row_indices,
            x=[base_value, *values, score],
            base=[0, *offsets, 0],
            marker_color=[format_color(GRAY), *map(get_sign_color, values), format_color(GRAY)],
            text=[f"{base_value:.3f}", *map(format_signed, values), f"{score:.3f}"],
            textposition="outside",
            cliponaxis=False,
            customdata=labels,
            hovertemplate="%{customdata}: %{text}<extra></extra>",
        )
    )
    line = {"color": format_color(GRAY, 0.7), "width": 1}
    connectors = [
        {"type": "line", "x0": x, "x1": x, "y0": y, "y1": y + 1, "line": line, "layer": "below"}
        for y, x in enumerate([*offsets, score])
    ]
    low, high = min(0, *offsets, score), max(*offsets, score)
    padding = 0.09 * (high - low)
    figure.update_xaxes(
        title=f"Class score for {escape_plotly_text(get_target_name(case))}",
        range=[low - padding if min(values) < 0 else low, high + padding],
        showgrid=True,
        fixedrange=True,
    )
    figure.update_yaxes(
        tickvals=row_indices,
        ticktext=labels,
        tickfont_size=14,
        range=[len(labels) - 0.4, -0.6],
        zeroline=False,
        automargin=True,
        fixedrange=True,
    )
    return figure.update_layout(
        shapes=connectors,
        height=90 + row_height * len(labels),
        margin={"l": 0, "r": 28, "t": 8, "b": 0},
        bargap=0.25,
        font_size=13,
    )
