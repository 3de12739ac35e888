"""The selected study and confusion matrix cell, which are kept in the URL."""

from collections.abc import Collection

import streamlit as st

from xai_core.application import get_application
from xai_core.domain.study import StudySummary
from xai_core.domain.taxonomy import Taxonomy
from xai_core.metrics.classification import Cell
from xai_core.ui.components.choice import render_choice
from xai_core.views.figures.confusion import NO_LABEL_COLUMN

BUNDLED_STUDY_TITLES = {
    "fast": "Sample study: standard model",
    "paper": "Sample study: published set-up",
}


def render_study_selector() -> StudySummary:
    """Draw the menu of studies, and return the selected one. The selection persists over pages."""
    studies = get_application().studies
    names = studies.list_names()
    requested_names = (resolve_linked_study(names), st.session_state.get("study"))
    name = next((name for name in requested_names if name in names), None) or names[0]
    st.session_state.study = name
    if st.query_params.get("study") != name:
        st.query_params["study"] = name
    options = {name: BUNDLED_STUDY_TITLES.get(name, name) for name in names}
    render_choice(st.selectbox, "Study", options, name, select_study, width=280)
    return studies.get_summary(name)


def resolve_linked_study(names: Collection[str]) -> str | None:
    """Return the study that the URL names, if it is one of `names`.

    Any other is reported, and removed from the URL together with its cell.
    """
    name = st.query_params.get("study")
    if name is None or name in names:
        return name
    st.warning("The study in this link is no longer here.")
    params = st.query_params.to_dict()
    st.query_params.from_dict({"case": params["case"]} if "case" in params else {})
    return None


def select_study(name: str) -> None:
    """Select the study `name`, with no cell."""
    st.query_params.from_dict({"study": name})


def get_selected_cell(taxonomy: Taxonomy) -> Cell | None:
    """Return the cell of the confusion matrix over `taxonomy` that the URL names, if any."""
    class_keys = taxonomy.classes_by_key
    true_label = st.query_params.get("true", "")
    predicted_label = st.query_params.get("called", NO_LABEL_COLUMN)
    if true_label in class_keys and predicted_label in (*class_keys, NO_LABEL_COLUMN):
        return true_label, predicted_label or None
    return None


def select_cell(cell: Cell) -> None:
    """Write `cell` to the URL."""
    true_label, predicted_label = cell
    st.query_params.update(true=true_label, called=predicted_label or NO_LABEL_COLUMN)
