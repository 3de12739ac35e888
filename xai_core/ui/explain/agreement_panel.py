"""The agreement between the methods: its summary and three figures."""

import streamlit as st

from xai_core.attribution.registry import METHODS
from xai_core.domain.case import Case
from xai_core.metrics.similarity import SIMILARITY_MEASURES
from xai_core.ui.components.display import escape_markdown
from xai_core.ui.components.views import render_figure, render_html
from xai_core.views import messages
from xai_core.views.figures.heatmap import plot_heatmap
from xai_core.views.figures.waterfall import plot_waterfall
from xai_core.views.formatting import format_list
from xai_core.views.html.overlap import render_overlap_html, render_pair_html
from xai_core.views.html.sections import render_table_html
from xai_core.views.sections.concept_agreement import build_unit_agreement_table
from xai_core.views.units import substitute_unit


def render_agreement_panel(case: Case, k: int, *, run_case: Case, word_case: Case | None) -> None:
    """Show how far the methods' top `k` features agree for `case`.

    Args:
        case: The results to show: `run_case`, or else values summed from `word_case`.
        k: The selected length of the top lists.
        run_case: The results of the run on the selected unit.
        word_case: The results on words, if there are any.
    """
    st.header("Do the methods agree?", anchor=False)
    summary_column, table_column = st.columns(2, gap="large")
    with summary_column:
        _render_summary(case, k, is_summed=case is not run_case)
    if table := build_unit_agreement_table(run_case, word_case):
        with table_column:
            render_html(render_table_html(table), "unit_agreement")
    pairs_tab, overlap_tab, waterfall_tab = st.tabs(
        ["Method pairs", f"Top-{k} overlap", "SHAP waterfall"], key="figure_tab", on_change="rerun"
    )
    with pairs_tab:
        if not case.agreement(k):
            st.caption(
                f"The heatmap needs two finished methods, and well over {k} distinct {case.unit}s."
            )
        elif pairs_tab.open:
            _render_pairs(case, k)
    if overlap_tab.open:
        with overlap_tab:
            st.caption(
                f"Each cell is the {case.unit}’s rank in that method’s list: ▲ supports, ▼ opposes."
            )
            render_html(render_overlap_html(case, k), "overlap")
    if waterfall_tab.open:
        with waterfall_tab:
            _render_waterfall(case, k)


def _render_summary(case: Case, k: int, *, is_summed: bool) -> None:
    if not case.has_requested_explanations:
        suffix = " What follows is provisional." if case.explanations else ""
        st.write(messages.NOT_ASSESSED + suffix)
        return
    prefix = "These values are summed from words. " if is_summed else ""
    st.write(prefix + messages.format_agreement_summary(case, k))
    if agreement := case.agreement(k):
        st.write(f"**{escape_markdown(messages.format_shared_features(case, agreement))}**")
        caveat = messages.AGREEMENT_CAVEAT
        negligible_keys = [key for key in case.explanations if messages.is_negligible(case, key)]
        if negligible_keys:
            names = format_list(METHODS[key].display_name for key in negligible_keys)
            caveat += f" Under {names}, even the top {case.unit}s have only tiny effects."
        st.caption(caveat)


def _render_pairs(case: Case, k: int) -> None:
    methods = list(case.explanations)
    pair = st.session_state.get("method_pair")
    if not (pair and {*pair} <= {*methods}):
        pair = methods[0], methods[1]
    heatmap_column, words_column = st.columns(2, gap="large")
    with heatmap_column:
        measure_key = st.selectbox(
            "Measure",
            list(SIMILARITY_MEASURES),
            format_func=lambda key: SIMILARITY_MEASURES[key].display_name,
            key="measure",
            label_visibility="collapsed",
            width=220,
            persist_state="session",
        )
        render_figure(
            plot_heatmap(case, k, pair, measure_key),
            "heatmap",
            lambda selected_pair: st.session_state.update(method_pair=selected_pair),
        )
        description = SIMILARITY_MEASURES[measure_key].description
        st.caption(
            substitute_unit(f"Each cell is {description}. Click one to see the words.", case.unit)
        )
    with words_column:
        render_html(render_pair_html(case, pair[0], pair[1], k), "pair_words")


def _render_waterfall(case: Case, k: int) -> None:
    if (explanation := case.explanations.get("shap")) is None:
        reason = case.unavailable.get("shap", "The waterfall appears when SHAP has run.")
        st.caption(escape_markdown(reason))
        return
    prefix = "Provisional. " if explanation.is_provisional else ""
    st.caption(prefix + substitute_unit(messages.WATERFALL_NOTE, case.unit))
    render_figure(plot_waterfall(case, k), "waterfall")
