"""One case: its text beside the decision, and below them its scores and its history."""

from functools import partial
from typing import Any

import streamlit as st

from xai_core.application import get_application
from xai_core.domain.review import ReviewItem
from xai_core.domain.user import Permission
from xai_core.errors import AuditError
from xai_core.ui.authentication import get_reviewer_name, get_user
from xai_core.ui.components.display import escape_markdown
from xai_core.ui.components.study_status import render_corpus_download
from xai_core.ui.review import layout
from xai_core.ui.review.actions import select_next_case, submit_verdict, undo_entry
from xai_core.ui.review.decision_form import (
    render_note_field,
    render_pattern_fields,
    render_verdict_buttons,
)
from xai_core.ui.review.evidence import (
    render_details,
    render_explained_text,
    render_model_summary,
    render_opinions,
    render_true_label,
)
from xai_core.ui.review.location import (
    ADJUDICATE_MODE,
    deselect_case,
    select_case,
    select_previous_case,
    select_queue,
)
from xai_core.ui.review.queue import ADJUDICATION_STATUSES, ReviewQueue
from xai_core.ui.review.state import get_review_state
from xai_core.views.sections.review import format_outcome

_STATUS_COLORS: dict[str, Any] = {
    "open": "orange",
    "disputed": "red",
    "escalated": "red",
    "decided": "green",
}


def render_case_panel(queue: ReviewQueue) -> None:
    """Show the case that the URL names, or else the first available case of `queue`."""
    state = get_review_state()
    if "case" not in st.query_params and state.is_after_erasure and queue.listed_count:
        st.button("Open the next case", type="primary", on_click=select_next_case, args=(queue, ""))
        state.render_message()
        return
    if (case_id := _resolve_case_id(queue)) is None:
        _render_empty_queue(queue)
        return
    try:
        item = queue.get_item(case_id)
    except AuditError as error:
        st.error(escape_markdown(str(error)))
        st.button("Go to the queue", on_click=deselect_case)
        return
    state.set_case(item.case.id)
    if item.case.text:
        _render_item(queue, item)
    else:
        render_corpus_download()


def _resolve_case_id(queue: ReviewQueue) -> str | None:
    state, reviewer = get_review_state(), get_reviewer_name()
    case_id = st.query_params.get("case")
    if case_id and reviewer and case_id == state.unclaimed_id:
        state.unclaimed_id = None
        if not get_application().reviews.claim_case(reviewer, case_id):
            state.notice = "Another reviewer took the first case while you gave your name."
            case_id = None
    if not case_id and (case_id := queue.claim_next_case()):
        st.query_params["case"] = case_id
        state.unclaimed_id = None if reviewer else case_id
    return case_id


def _render_empty_queue(queue: ReviewQueue) -> None:
    get_review_state().render_message()
    if queue.listed_count:
        st.info("Every waiting case is open with another reviewer, or is under blind review.")
        for item in queue.list_items(0, 1):
            st.button("Open the first of them", on_click=select_case, args=(item.case.id,))
    elif queue.is_adjudication:
        st.success("No case here is waiting for adjudication.")
    else:
        st.success("No case here is waiting for review.")
        st.write("Cases arrive from the Explain page and from studies. The menu above has both.")


def _render_item(queue: ReviewQueue, item: ReviewItem) -> None:
    """Only stored results are shown, because a decision's snapshot records those as seen."""
    _render_header(queue, item)
    text_column, decision_column = layout.create_columns()
    with text_column:
        with st.container():
            if not item.pending_reviewers and (
                queue.is_adjudication or item.status in ADJUDICATION_STATUSES
            ):
                render_opinions(item)
        render_explained_text(item.case)
    with decision_column:
        render_model_summary(item)
        with st.container():
            _render_decision(queue, item)
        layout.render_shortcut_handler(item.case.id)
    render_details(item)


def _render_header(queue: ReviewQueue, item: ReviewItem) -> None:
    case, state = item.case, get_review_state()
    with layout.create_header():
        st.subheader(escape_markdown(case.name), anchor=False, width="content")
        st.badge(item.status, color=_STATUS_COLORS.get(item.status, "gray"))
        if not (state.render_message() or _render_confirmation(queue)):
            st.space("stretch")
        layout.render_shortcut_button(
            "Previous", "P", "previous", select_previous_case, disabled=not state.previous_ids
        )
        layout.render_shortcut_button(
            "Next", "N", "next", partial(select_next_case, queue, case.id)
        )


def _render_confirmation(queue: ReviewQueue) -> bool:
    """The case is loaded again, so that the name of an erased one is not shown."""
    entry = get_review_state().last_entry
    if entry is None or entry.reviewer != get_reviewer_name():
        return False
    try:
        item = queue.get_item(entry.case_id)
    except AuditError:
        return False
    outcome = format_outcome(entry, item.case.profile.taxonomy.classes_by_key)
    message = f"Case {item.case.name}. Recorded: {outcome}."
    if item.status == "disputed":
        message += " Reviewers disagree on it."
    if not queue.listed_count:
        message += " Nothing more is waiting here."
    st.success(escape_markdown(message))
    layout.render_shortcut_button("Undo", "U", str(entry.number), partial(undo_entry, entry))
    return True


def _render_decision(queue: ReviewQueue, item: ReviewItem) -> None:
    case = item.case
    if names := item.pending_reviewers:
        message = (
            f"This case is under blind review, and awaits {', '.join(names)}. Until then it takes "
            "no other decision, and its decisions are withheld."
        )
        st.info(escape_markdown(message))
        return
    with st.container():
        _render_notices(queue, item)
    render_verdict_buttons(
        case.profile.taxonomy,
        case.id,
        partial(submit_verdict, queue, item),
        model_verdict=None if queue.is_adjudication else item.model_verdict,
        can_escalate=not queue.is_adjudication,
    )
    render_note_field(case.id)
    render_true_label(item)
    if not queue.is_adjudication:
        render_pattern_fields(case, case.id)


def _render_notices(queue: ReviewQueue, item: ReviewItem) -> None:
    user, case = get_user(), item.case
    if not get_application().reviews.claim_case(user.name, case.id):
        st.warning("Another reviewer has this case open.")
    if entry := item.adjudication:
        outcome = format_outcome(entry, case.profile.taxonomy.classes_by_key)
        st.info(escape_markdown(f"{outcome} by {entry.reviewer}. Only a new ruling changes that."))
    if queue.is_adjudication:
        st.markdown("**Your ruling** becomes the final label.")
    elif user.has_permission(Permission.ADJUDICATE) and (
        item.status in ADJUDICATION_STATUSES or item.adjudication
    ):
        st.button(
            "Adjudicate this case",
            type="primary",
            width="stretch",
            on_click=select_queue,
            kwargs={"study": queue.study_name, "mode": ADJUDICATE_MODE, "case": case.id},
        )
        st.caption("Or record your own opinion as a reviewer:")
