"""The dialog that erases a case."""

import streamlit as st

from xai_core.application import get_application
from xai_core.domain.user import Permission
from xai_core.ui.authentication import get_user
from xai_core.ui.components.display import defer_confirmation, display_errors
from xai_core.ui.review.decision_form import discard_form
from xai_core.ui.review.location import deselect_case
from xai_core.ui.review.state import get_review_state
from xai_core.ui.session import get_session

_LOG_NOTE = "The log keeps who decided what, and when, and gains an entry for the erasure."


@st.dialog("Erase this case?")
def open_erase_dialog(case_id: str, text_hash: str) -> None:
    """Ask for confirmation, and then erase the case `case_id`, whose text has `text_hash`."""
    erasures = get_application().erasures
    if erasures.is_bundled_text(text_hash):
        description = (
            "This is a public text that comes with xai-audit, so the text and its bundled results "
            "stay. The results and notes added here are removed for good, under every profile, "
            "and the decisions on it no longer count."
        )
        confirmation = "The added results, notes and decisions are erased. The public text stays."
    else:
        description = (
            "Its text, explanations and notes are removed for good, from every study and profile."
        )
        confirmation = "The case is erased."
    st.write(f"{description} {_LOG_NOTE}")
    if st.button("Erase it", type="primary"):
        with display_errors():
            user = get_user()
            user.require_permission(Permission.ERASE)
            erasures.erase_case(case_id, user.name)
            get_session().discard_removed_text()
            defer_confirmation(confirmation)
            _close_erased_case(case_id)
            st.rerun()


def _close_erased_case(case_id: str) -> None:
    """No case opens in its place, so that a further click cannot reach another Erase button."""
    state = get_review_state()
    state.case_id, state.last_entry, state.is_after_erasure = None, None, True
    state.previous_ids = [other_id for other_id in state.previous_ids if other_id != case_id]
    discard_form(case_id)
    deselect_case()
