"""The confusion matrix as a heatmap."""

import plotly.graph_objects as go

from xai_core.domain.taxonomy import Taxonomy
from xai_core.metrics.classification import Cell, ConfusionMatrix
from xai_core.views.figures.grid import GridCell, plot_grid

NO_LABEL_COLUMN = ""  # the column key for a predicted label of None


def plot_confusion_matrix(
    matrix: ConfusionMatrix,
    taxonomy: Taxonomy,
    selected_cell: Cell | None = None,
    *,
    normalize: bool = False,
) -> go.Figure:
    """Plot `matrix` with the class names of `taxonomy`, and outline `selected_cell`.

    A cell's color is its fraction of the row. So is its text if `normalize` is true.
    """
    row_names = {key: taxonomy[key].name for key in matrix.class_keys}
    column_names = row_names | {NO_LABEL_COLUMN: "No category"}
    cells = {}
    for row, counts in zip(row_names, matrix.counts, strict=True):
        for column, count in zip(column_names, counts, strict=True):
            fraction = count / max(1, sum(counts))
            text = f"{fraction:.0%}" if normalize else f"{count:,}"
            tooltip = f"{row_names[row]}, called {column_names[column]}: {count:,} ({fraction:.1%})"
            cells[row, column] = GridCell(fraction, text, tooltip)
    figure = plot_grid(
        row_names,
        column_names,
        cells,
        selected_cell=selected_cell and (selected_cell[0], selected_cell[1] or NO_LABEL_COLUMN),
        colorbar={"title_text": "Share of the row", "tickformat": ".0%"},
    )
    return figure.update_layout(xaxis_title="The model’s label", yaxis_title="The label on record")
