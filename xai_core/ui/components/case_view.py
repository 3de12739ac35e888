"""The parts of a case that both the Explain page and the Review page show."""

from collections.abc import Iterable

import streamlit as st

from xai_core.application import get_application
from xai_core.attribution.registry import METHODS
from xai_core.domain.case import Case
from xai_core.domain.flags import Flag
from xai_core.ui.components.choice import render_choice
from xai_core.ui.components.views import render_html
from xai_core.views.html.prediction import render_prediction_html

_ALL_METHODS = "all"
_PREFERRED_METHODS = ("shap", "input_x_gradient")


def render_prediction(case: Case, flags: Iterable[Flag]) -> None:
    """Show the label and the scores of `case`, with the reasons for `flags`."""
    evaluation_study = get_application().studies.find_evaluation_study(case.profile)
    render_html(render_prediction_html(case, flags, evaluation_study), "prediction")


def render_method_selector(case: Case) -> list[str]:
    """Draw the choice among the methods of `case`, and return the keys of those to show.

    Until the user selects one, it is the first preferred method that has a result.
    """
    options = {key: METHODS[key].display_name for key in case.request.methods}
    options[_ALL_METHODS] = "Side by side"
    selected_key = st.session_state.get("method", "")
    if selected_key not in options:
        keys = (*_PREFERRED_METHODS, *case.explanations)
        selected_key = next((key for key in keys if key in case.explanations), keys[0])
    render_choice(
        st.segmented_control,
        "Method",
        options,
        selected_key,
        lambda key: st.session_state.update(method=key),
    )
    return list(case.request.methods) if selected_key == _ALL_METHODS else [selected_key]
