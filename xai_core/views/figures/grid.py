"""A heatmap with selectable cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go

from xai_core.views.figures.layout import escape_plotly_text
from xai_core.views.palette import AMBER, GRAY, TEAL, format_color


@dataclass(frozen=True)
class GridCell:
    """A cell's `value` on the color scale, its `text`, and its plain-text `tooltip`."""

    value: float
    text: str
    tooltip: str


def plot_grid(
    row_names: Mapping[str, str],
    column_names: Mapping[str, str],
    cells: Mapping[tuple[str, str], GridCell],
    *,
    selected_cell: Sequence[str] | None,
    colorbar: dict[str, Any],
    min_value: float = 0,
) -> go.Figure:
    """Plot a heatmap in which a clicked cell reports (row key, column key) as `customdata`.

    Args:
        row_names, column_names: Display names by key, in display order.
        cells: By (row key, column key). A missing cell is blank.
        selected_cell: The keys of the cell to outline.
        colorbar: Plotly color bar properties.
        min_value: The lower end of the color scale. The upper end is 1.
    """
    row_keys, column_keys = list(row_names), list(column_names)
    heatmap = go.Heatmap(
        z=[
            [cells[row, column].value if (row, column) in cells else None for column in column_keys]
            for row in row_keys
        ],
        zmin=min_value,
        zmax=1,
        colorscale=[[0, format_color(TEAL, 0.04)], [1, format_color(TEAL, 0.7)]],
        colorbar=colorbar | {"thickness": 12, "outlinewidth": 0, "title_side": "right"},
        xgap=3,
        ygap=3,
        hoverinfo="skip",
    )
    # Plotly emits no selection event for a heatmap, so a transparent marker covers each cell.
    click_targets = go.Scatter(
        x=[column_keys.index(column) for _, column in cells],
        y=[row_keys.index(row) for row, _ in cells],
        mode="markers+text",
        marker={"symbol": "square", "size": 60, "color": format_color(GRAY, 0)},
        text=[cell.text for cell in cells.values()],
        textfont={"size": 15},
        customdata=list(cells),
        hovertext=[escape_plotly_text(cell.tooltip) for cell in cells.values()],
        hoverinfo="text",
    )
    figure = go.Figure([heatmap, click_targets])
    if selected_cell:
        y, x = row_keys.index(selected_cell[0]), column_keys.index(selected_cell[1])
        outline = {"color": format_color(AMBER), "width": 3}
        figure.add_shape(
            type="rect", x0=x - 0.48, x1=x + 0.48, y0=y - 0.48, y1=y + 0.48, line=outline
        )
    return figure.update_layout(
        xaxis=_build_axis(column_names) | {"range": [-0.5, len(column_keys) - 0.5], "side": "top"},
        yaxis=_build_axis(row_names) | {"range": [len(row_keys) - 0.5, -0.5]},
        font_size=14,
        height=75 + 65 * max(len(row_keys), 4),
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        showlegend=False,
    )


def _build_axis(names: Mapping[str, str]) -> dict[str, Any]:
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [
            "<br>".join(map(escape_plotly_text, name.rsplit(" ", 1))) for name in names.values()
        ],
        "showgrid": False,
        "zeroline": False,
        "ticks": "",
        "fixedrange": True,
        "automargin": True,
    }
