"""The top of the Studies page: the study's menu and downloads, or else the empty state."""

import streamlit as st

from xai_core import api
from xai_core.domain.user import Permission
from xai_core.domain.workflow import StudyWorkflow
from xai_core.ui.blind_access import guard_download
from xai_core.ui.components.downloads import render_download_button
from xai_core.ui.components.study_selector import (
    BUNDLED_STUDY_TITLES,
    render_study_selector,
    select_study,
)
from xai_core.ui.studies.actions import render_action_button
from xai_core.ui.studies.export_dialog import render_export_button
from xai_core.ui.studies.study_form import open_study_form


def render_header() -> StudyWorkflow:
    """Draw the menu of studies, New study and the downloads, and return the selected workflow."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = render_study_selector().name
        workflow = api.get_workflow(name)
        _render_new_study_button(is_primary=False)
        st.space("stretch")
        render_export_button(workflow)
        generate_report = guard_download(lambda: api.study_report(api.open_study(name)))
        render_download_button("Report", generate_report, f"study-{name}.html")
    return workflow


def render_empty_state() -> None:
    """Offer New study, and the bundled studies, to a user who has no study."""
    with st.container(border=True):
        st.subheader("You have no study yet", anchor=False)
        st.write(
            "A study takes a file of abstracts to final labels that you can defend:\n"
            "1. The model labels every abstract.\n"
            "2. Reviewers check a random sample, without seeing the model's labels.\n"
            "3. The safest labels are accepted, within the error rate that you can bear.\n"
            "4. Reviewers decide the rest, and you download the labels and a report."
        )
        _render_new_study_button(is_primary=True)
    st.write("Or look at a study of public abstracts:")
    with st.container(horizontal=True):
        for name, title in BUNDLED_STUDY_TITLES.items():
            st.button(title, on_click=select_study, args=(name,))


def _render_new_study_button(*, is_primary: bool) -> None:
    button_type = "primary" if is_primary else "secondary"
    if render_action_button(
        "New study", Permission.RUN_STUDY, icon=":material/add:", type=button_type
    ):
        open_study_form()
