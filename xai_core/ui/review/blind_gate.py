"""What a visitor gets in place of a page that could reveal a case under blind review."""

from contextlib import suppress
from pathlib import Path

import streamlit as st

from xai_core.application import get_application
from xai_core.domain.review import MAX_REVIEWER_LENGTH
from xai_core.errors import StorageError
from xai_core.ui.authentication import (
    get_reviewer_name,
    is_logged_in,
    render_reviewer_field,
    set_reviewer_name,
)
from xai_core.ui.blind_access import is_blinded
from xai_core.ui.components.display import escape_markdown

_mount_monitor = st.components.v2.component(
    "xai_audit_assignment_monitor",
    js=Path(__file__).with_name("assignment_monitor.js").read_text("utf-8"),
)


def render_name_prompt() -> None:
    """Ask for the visitor's name. Assigned names are buttons, as a typing error would unblind."""
    st.title("Who are you?", anchor=False)
    st.write(
        "A blind review is under way. Its reviewers must not see any label before they decide."
    )
    with st.container(horizontal=True):
        for name in get_application().samples.list_pending_reviewers():
            st.button(f"I am {escape_markdown(name)}", on_click=set_reviewer_name, args=(name,))
    with st.form("name_prompt", border=False, width=320):
        st.text_input(
            "Your name, if it is none of these", key="prompted_name", max_chars=MAX_REVIEWER_LENGTH
        )
        st.form_submit_button(
            "Continue", on_click=lambda: set_reviewer_name(st.session_state.prompted_name)
        )


def render_blind_notice(reviewer: str) -> None:
    """Send `reviewer`, who has pending assignments, to the Review page."""
    pending_count = len(get_application().samples.list_assignments(reviewer))
    st.title("Finish your blind review first", anchor=False)
    st.write(
        f"This page could show labels that you must not see yet. Cases left: {pending_count:,}."
    )
    st.page_link("pages/review.py", label="Go to your blind review", icon=":material/rate_review:")
    render_blinded_identity(reviewer)


def render_blinded_identity(reviewer: str) -> None:
    """Show the name `reviewer`, with a button that logs out or returns to the name prompt."""
    if is_logged_in():
        render_reviewer_field()
        return
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        st.text(f"Reviewing as {reviewer}")
        st.button("Change reviewer", type="tertiary", on_click=set_reviewer_name, args=("",))


@st.fragment
def render_assignment_monitor() -> None:
    """Replace an open page when its user returns to it, if they have been assigned cases since."""
    monitor = _mount_monitor(data={}, key="hidden_monitor", on_resumed_change=lambda: None)
    with suppress(StorageError):  # the page reports it
        if monitor.resumed and is_blinded(get_reviewer_name()):
            st.rerun()
