"""A study's confusion matrix, beside a summary of it or of the selected cell."""

from dataclasses import replace

import streamlit as st

from xai_core.analysis.accuracy import compute_study_confusion_matrix
from xai_core.application import get_application
from xai_core.domain.query import CaseOrder, CaseQuery
from xai_core.domain.study import StudySummary
from xai_core.metrics.classification import Cell, ConfusionMatrix
from xai_core.ui.components.display import escape_markdown
from xai_core.ui.components.study_selector import get_selected_cell, select_cell
from xai_core.ui.components.views import render_figure, render_section
from xai_core.ui.performance.case_list import clear_case_filters
from xai_core.views.figures.confusion import plot_confusion_matrix
from xai_core.views.sections.cells import build_cell_section
from xai_core.views.study_messages import format_accuracy_summary, format_cell_name

_COUNTS, _ROW_FRACTIONS = "Counts", "Share of the row"


def render_confusion_panel(study: StudySummary) -> None:
    """Show the confusion matrix of `study`, which must have a labeled case."""
    cell, matrix = get_selected_cell(study.profile.taxonomy), compute_study_confusion_matrix(study)
    figure_column, summary_column = st.columns([3, 2], gap="large")
    with figure_column:
        cell_format = st.segmented_control(
            "Cells show",
            [_COUNTS, _ROW_FRACTIONS],
            default=_COUNTS,
            required=True,
            label_visibility="collapsed",
        )
        normalize = cell_format == _ROW_FRACTIONS
        figure = plot_confusion_matrix(matrix, study.profile.taxonomy, cell, normalize=normalize)
        render_figure(figure, "confusion", select_cell)
    with summary_column:
        if cell:
            _render_cell_summary(study, cell)
        else:
            _render_matrix_summary(study, matrix)


def _render_matrix_summary(study: StudySummary, matrix: ConfusionMatrix) -> None:
    st.write(f"**{escape_markdown(format_accuracy_summary(study))}**")
    st.write(
        "Each row is a label on record, and shows what the model called those abstracts. "
        "The diagonal is right, and the rest are errors."
    )
    st.write("**Click a cell** to list its cases, and the concepts and words that drive it.")
    if cell := matrix.most_common_error:
        label = f"The commonest error: {format_cell_name(study.profile.taxonomy, cell)}"
        st.button(escape_markdown(label), on_click=select_cell, args=(cell,))


def _render_cell_summary(study: StudySummary, cell: Cell) -> None:
    listings, query = (
        get_application().listings,
        CaseQuery(source=study.name, order=CaseOrder.SOURCE, cell=cell),
    )
    cases = [item.case for item in listings.iter_items(replace(query, only_explained=True))]
    has_cases = cases or listings.count_cases(query).match_count
    render_section(build_cell_section(study, cell, cases), "cell")
    with st.container(horizontal=True):
        if has_cases and st.button("Review these cases", icon=":material/rate_review:"):
            st.switch_page("pages/review.py", query_params=st.query_params.to_dict())
        st.button("Show all cases", on_click=clear_case_filters, args=(study.name,))
