"""The dialogs that delete a study and erase one of its records."""

import streamlit as st

from xai_core.application import get_application
from xai_core.domain.user import Permission
from xai_core.ui.authentication import get_user, render_reviewer_field
from xai_core.ui.components.display import defer_confirmation, display_errors, escape_markdown
from xai_core.ui.studies.run_panel import cancel_study_job


@st.dialog("Delete this study?")
def open_delete_study_dialog(study_name: str) -> None:
    """Ask for confirmation, and then delete the study `study_name`."""
    st.write(
        f"“{escape_markdown(study_name)}” goes for good, with the texts and results that only it "
        "holds."
    )
    st.write(
        "A case stays if someone has flagged, reviewed or pasted it, or if another study has it. "
        "To remove such a case too, erase it on the Review page. The public corpus also stays."
    )
    if st.button("Delete it", type="primary"):
        with display_errors():
            get_user().require_permission(Permission.ERASE)
            cancel_study_job(study_name)
            get_application().studies.delete_study(study_name)
            defer_confirmation(f"The study “{study_name}” is deleted.")
            st.query_params.clear()
            st.rerun()


@st.dialog("Erase a record?")
def open_erase_record_dialog(study_name: str) -> None:
    """Ask for the ID of a record of the study `study_name`, and then erase that record."""
    st.write(
        "Its ID, text, explanations and notes are removed for good, from every study and profile, "
        "even if it was left out or is not classified yet. If it is one of the public abstracts "
        "that come with xai-audit, that public copy stays."
    )
    record_id = st.text_input("Record ID").strip()
    render_reviewer_field()
    if st.button("Erase it", type="primary"):
        with display_errors():
            user = get_user()
            user.require_permission(Permission.ERASE)
            get_application().erasures.erase_record(study_name, record_id, user.name)
            defer_confirmation("The record is erased.")
            st.rerun()
