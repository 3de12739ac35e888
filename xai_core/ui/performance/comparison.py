"""The comparison of one study with another."""

import streamlit as st

from xai_core.application import get_application
from xai_core.ui.components.views import render_section
from xai_core.views.sections.comparison import build_comparison_section


def render_comparison(study_name: str) -> None:
    """Draw a menu of the other studies, and compare `study_name` with the selected one."""
    studies = get_application().studies
    other_names = [name for name in studies.list_names() if name != study_name]
    if other_name := st.selectbox("Compare with", other_names, width=280):
        study = studies.get_study(study_name, include_texts=False)
        other_study = studies.get_study(other_name, include_texts=False)
        render_section(build_comparison_section(study, other_study), "comparison")
    else:
        st.write("Run a second study, with another profile or your own categories, to compare.")
