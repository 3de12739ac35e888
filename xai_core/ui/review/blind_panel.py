"""The blind review: the text and the classes, and nothing that derives from a label or a score."""

from functools import partial

import streamlit as st

from xai_core.application import get_application
from xai_core.domain.review import LogEntry, ReviewItem, is_same_reviewer
from xai_core.domain.user import Permission
from xai_core.errors import AuditError, InputError
from xai_core.ui.authentication import get_reviewer_name, get_user
from xai_core.ui.blind_access import discard_undoable_entry, get_undoable_entry, set_undoable_entry
from xai_core.ui.components.display import display_errors, escape_markdown
from xai_core.ui.components.study_status import render_corpus_download
from xai_core.ui.review import layout
from xai_core.ui.review.actions import withdraw_entry
from xai_core.ui.review.blind_gate import render_blinded_identity
from xai_core.ui.review.decision_form import (
    get_note,
    render_note_field,
    render_verdict_buttons,
    reset_form,
)
from xai_core.ui.review.location import save_location, select_queue
from xai_core.ui.review.queue import load_item
from xai_core.ui.review.state import get_review_state
from xai_core.views.html.environment import render_template
from xai_core.views.sections.case_tables import format_excerpt
from xai_core.views.sections.review import format_verdict


def render_blind_panel(reviewer: str) -> None:
    """Show `reviewer` their first pending case, in the order drawn, or the end of their review."""
    layout.render_page_style()
    if not (assignments := get_application().samples.list_assignments(reviewer)):
        _render_completion(reviewer)
        return
    study_name, case_id = assignments[0]
    pending_ids = [pending_id for name, pending_id in assignments if name == study_name]
    assigned_count = _count_assigned(reviewer, study_name, pending_ids)
    decided_count = assigned_count - len(pending_ids)
    if st.query_params.get("study") != study_name:  # the queue that follows the blind review
        select_queue(study=study_name)
    save_location()
    with st.container(horizontal=True, vertical_alignment="center", key="blind_progress"):
        text = f"Blind review of {study_name}: {decided_count:,} of {assigned_count:,} decided"
        st.progress(decided_count / assigned_count, escape_markdown(text))
        render_blinded_identity(reviewer)
    with layout.create_header():
        st.subheader(f"Abstract {decided_count + 1:,}", anchor=False, width="content")
        _render_acknowledgement(reviewer)
    with display_errors():  # the sample can be cancelled even if this case cannot be loaded
        _render_case(reviewer, load_item(study_name, case_id))
    if get_user().has_permission(Permission.MANAGE_STUDY):
        _render_cancel_menu(study_name)


def _count_assigned(reviewer: str, study_name: str, pending_ids: list[str]) -> int:
    """The count loads the whole sample, so it is kept until the sample is extended or cut."""
    counts = st.session_state.setdefault("assigned_counts", {})
    key = reviewer, study_name, pending_ids[-1]
    if counts.get(key, 0) < len(pending_ids):
        counts[key] = sum(
            is_same_reviewer(assignment.reviewer, reviewer)
            for item in get_application().samples.list_sample(study_name)
            for assignment in item.assignments
        )
    return max(counts[key], len(pending_ids))


def _render_case(reviewer: str, item: ReviewItem) -> None:
    case = item.case
    if not case.text:
        render_corpus_download()
        return
    form_key = _get_form_key(reviewer, case.id)
    text_column, decision_column = layout.create_columns()
    with text_column:
        layout.render_case_text(render_template("text.html", text=case.text))
    with decision_column:
        st.markdown("**Which category fits this abstract best?**")
        on_select = partial(_submit_verdict, reviewer, item)
        render_verdict_buttons(case.profile.taxonomy, form_key, on_select)
        render_note_field(form_key)
        layout.render_shortcut_handler(case.id)


def _render_completion(reviewer: str) -> None:
    st.title("Your blind review is finished", anchor=False)
    with layout.create_header():
        _render_acknowledgement(reviewer)
    st.write("The other pages are open to you again. Opening one makes your last decision final.")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Go to the queue", on_click=discard_undoable_entry, args=(reviewer,))
        render_blinded_identity(reviewer)
    layout.render_shortcut_handler("")


def _render_acknowledgement(reviewer: str) -> None:
    """The verdict is named, and never the action, which says whether the model agrees."""
    has_message = get_review_state().render_message()
    if (entry := get_undoable_entry(reviewer)) is None:
        return
    try:
        case = get_application().explanations.get_case(entry.case_id)
    except AuditError:  # erased since
        return
    if not has_message:
        verdict_name = format_verdict(entry.verdict, case.profile.taxonomy.classes_by_key)
        st.success(escape_markdown(f"Recorded: {verdict_name}, for “{format_excerpt(case)}”"))
    layout.render_shortcut_button("Undo", "U", str(entry.number), partial(_undo_decision, entry))


def _render_cancel_menu(study_name: str) -> None:
    with st.popover("Cancel the rest of this sample", type="tertiary"), st.container(width=340):
        st.write(
            "This ends the blind review for all its reviewers. The sample keeps the cases before "
            "the first one that any of them has yet to decide. Every decision stays in the log."
        )
        st.button("Cancel the undecided part", on_click=_cancel_sample, args=(study_name,))


def _get_form_key(reviewer: str, case_id: str) -> str:
    """Reviewers who share a tab do not share a note."""
    return f"{case_id}-{reviewer.casefold()}"


def _submit_verdict(reviewer: str, item: ReviewItem, verdict: str) -> None:
    application, state, case_id = get_application(), get_review_state(), item.case.id
    with state.capture_errors():
        user = get_user()
        user.require_permission(Permission.REVIEW)
        pending_ids = {pair[1] for pair in application.samples.list_assignments(user.name)}
        if user.name != reviewer or case_id not in pending_ids:
            state.notice = (
                "Nothing more was recorded: that abstract no longer awaits your decision."
            )
            return
        form_key = _get_form_key(reviewer, case_id)
        entry = application.reviews.record_decision(
            item,
            reviewer,
            verdict,
            note=get_note(form_key),
            saw_true_label=case_id in state.revealed_ids,
            is_blind=True,
            is_once=True,
        )
        set_undoable_entry(entry)
        reset_form(form_key)


def _undo_decision(entry: LogEntry) -> None:
    state, reviewer = get_review_state(), get_reviewer_name()
    with state.capture_errors():
        get_user().require_permission(Permission.REVIEW)
        if get_undoable_entry(reviewer) != entry:
            raise InputError(
                "That decision is final: you have decided again, or seen labels, since."
            )
        withdraw_entry(entry)
        discard_undoable_entry(reviewer)
        reset_form(_get_form_key(reviewer, entry.case_id), entry.note)
        state.notice = "Undone. Decide this abstract again."


def _cancel_sample(study_name: str) -> None:
    state = get_review_state()
    with state.capture_errors():
        user = get_user()
        user.require_permission(Permission.MANAGE_STUDY)
        dropped_count = get_application().samples.cancel_pending(study_name)
        discard_undoable_entry(user.name)
        state.notice = f"Cases removed from the sample of {study_name}: {dropped_count:,}."
