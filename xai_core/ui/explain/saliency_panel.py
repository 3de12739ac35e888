"""The highlighted text, with the choice of unit, method, target class and k."""

from collections.abc import Callable

import streamlit as st

from xai_core.domain.case import Case
from xai_core.text.segmentation import DEFAULT_UNIT, SEGMENTERS, segment_text
from xai_core.ui.components.case_view import render_method_selector
from xai_core.ui.components.choice import render_choice
from xai_core.ui.components.display import escape_markdown
from xai_core.ui.components.views import render_html
from xai_core.ui.session import Session
from xai_core.views.html.saliency import render_saliency_html
from xai_core.views.messages import get_target_name

_MIN_WORD_K, _MIN_OTHER_K = 5, 1
_MAX_K_FACTOR = 2  # of the unit's default k
_CONTROLS_STYLE = """<style>
.st-key-explanation_controls h2 { padding: 0; }
.st-key-explanation_controls [data-testid="stWidgetLabel"] { display: none; }
</style>"""


def render_saliency_panel(
    session: Session, case: Case, render_summed_notice: Callable[[], None] | None
) -> int:
    """Show the explanations of `case`, which is open in `session`, and return the selected k.

    `render_summed_notice` is given if the values are summed from words, and draws that statement.
    """
    name = escape_markdown(get_target_name(case))
    explains_label = case.target == case.prediction.displayed_label
    st.html(_CONTROLS_STYLE)
    with st.container(horizontal=True, vertical_alignment="center", key="explanation_controls"):
        title = f"Why {name}?" if explains_label else f"Why not {name}?"
        st.header(title, anchor=False, width="content")
        st.space("stretch")
        _render_unit_selector(session, case)
        methods = render_method_selector(case)
        with st.popover("Options", type="tertiary", key="options_menu"), st.container(width=260):
            _render_target_selector(session, case)
            k = _render_k_slider(case)
    with st.container():
        if not explains_label and case.request.target is None:
            st.caption(
                f"No specific class fits, so the {case.unit}s are weighed for the nearest: {name}."
            )
        if render_summed_notice:
            render_summed_notice()
        html = render_saliency_html(case, methods, k, is_summed=render_summed_notice is not None)
        render_html(html, "saliency")
    st.caption(f"Click a {case.unit} for its value and rank under each method.")
    return k


def _render_unit_selector(session: Session, case: Case) -> None:
    units = (unit for unit in SEGMENTERS if unit == case.unit or segment_text(case.text, unit))
    options = {unit: f"{unit.capitalize()}s" for unit in units}
    render_choice(st.segmented_control, "Explain by", options, case.unit, session.select_unit)


def _render_target_selector(session: Session, case: Case) -> None:
    render_choice(
        st.selectbox,
        "Class explained",
        {category.key: category.name for category in case.profile.taxonomy.scored_classes},
        case.target,
        lambda key: session.select_target(None if key == case.prediction.top_class else key),
        help="Pick another class to ask why the model did not choose it.",
    )


def _render_k_slider(case: Case) -> int:
    default_k = case.results.default_k
    return st.slider(
        f"Top {case.unit}s (k)",
        _MIN_WORD_K if case.unit == DEFAULT_UNIT else _MIN_OTHER_K,
        _MAX_K_FACTOR * default_k,
        default_k,
        key=f"k-{case.unit}",
        persist_state="session",
    )
