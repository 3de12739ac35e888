"""Deleting features or editing the text, with the scores before and after."""

from contextlib import suppress

import streamlit as st

from xai_core.domain.case import Case
from xai_core.domain.request import CaseRequest
from xai_core.errors import InputError
from xai_core.services.requests import create_edit_request
from xai_core.ui.components.display import display_errors
from xai_core.ui.components.job_status import find_latest_case, render_job_status
from xai_core.ui.components.views import render_html, render_section
from xai_core.ui.resources import get_job_queue
from xai_core.ui.session import Session, TextEdit
from xai_core.views.html.saliency import render_deletable_text_html
from xai_core.views.sections.case import build_what_if_section
from xai_core.views.units import substitute_unit

_DELETE_MODE, _EDIT_MODE = "Strike out words", "Edit the text"


def render_what_if(session: Session, case: Case) -> None:
    """Draw the editor of `session`'s draft of `case`, and the draft's scores."""
    if session.text_edit is None:
        session.text_edit = TextEdit(case.text)
    editor_column, result_column = st.columns([3, 2], gap="large")
    with editor_column:
        _render_editor(case, session.text_edit)
    with result_column, display_errors():
        _render_result(session, case)


def find_edited_case(session: Session, case: Case) -> Case | None:
    """Return the prediction for `session`'s draft of `case`, if there is one."""
    with suppress(InputError):
        if request := _create_draft_request(session, case):
            return find_latest_case(request)
    return None


def _render_editor(case: Case, edit: TextEdit) -> None:
    def toggle_feature(selected_index: str) -> None:
        edit.deleted_indices ^= {int(selected_index)}
        keep_mask = [index not in edit.deleted_indices for index in range(len(case.features))]
        edit.text = case.features.delete_features(keep_mask)

    mode = st.segmented_control(
        "How to change it",
        [_DELETE_MODE, _EDIT_MODE],
        default=_DELETE_MODE,
        format_func=lambda name: substitute_unit(name, case.unit),
        required=True,
        label_visibility="collapsed",
    )
    if mode == _DELETE_MODE:
        html = render_deletable_text_html(case.features, edit.deleted_indices)
        render_html(html, "deletable_text", toggle_feature)
        return
    with st.form("edit", border=False):
        text = st.text_area("Edited abstract", edit.text, height=220)
        if st.form_submit_button("Score it"):
            edit.text, edit.deleted_indices = text, set()


def _render_result(session: Session, case: Case) -> None:
    def discard_edit() -> None:
        session.text_edit = None

    if (request := _create_draft_request(session, case)) is None:
        st.caption(
            f"Click {case.unit}s to strike them out, or edit the text. "
            "Each change is scored at once."
        )
        return
    if get_job_queue().find_job(request) is None:
        session.submit_request(request)
    edited_case = find_latest_case(request)
    render_job_status(request, edited_case)
    if edited_case:
        render_section(build_what_if_section(case, edited_case), "what_if")
    st.button("Undo all changes", on_click=discard_edit)


def _create_draft_request(session: Session, case: Case) -> CaseRequest | None:
    edit = session.text_edit
    return create_edit_request(case, edit.text) if edit and edit.text != case.text else None
