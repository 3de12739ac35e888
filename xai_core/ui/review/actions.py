"""The callbacks of the open review: decide, adjudicate, undo and move on.

A callback runs before the navigation's access check, and possibly from an outdated page, so each
repeats the checks that it depends on.
"""

from xai_core.application import get_application
from xai_core.domain.review import ADJUDICATE, FLAG, LogEntry, ReviewItem, find_latest_entry
from xai_core.domain.user import Permission
from xai_core.errors import InputError
from xai_core.ui.authentication import get_reviewer_name, get_user
from xai_core.ui.blind_access import require_unblinded
from xai_core.ui.review.decision_form import get_note, get_pattern_answers, reset_form
from xai_core.ui.review.location import select_case
from xai_core.ui.review.queue import ReviewQueue
from xai_core.ui.review.state import get_review_state


def submit_verdict(queue: ReviewQueue, item: ReviewItem, verdict: str) -> None:
    """Record `verdict` on `item`, as a ruling if `queue` is for adjudication, and move on."""
    state, case = get_review_state(), item.case
    with state.capture_errors():
        if state.case_id != case.id:
            if not (state.last_entry and state.last_entry.case_id == case.id):
                state.notice = f"Nothing was recorded: you had left the case {case.name}."
            return
        entry = _record_verdict(item, verdict, is_ruling=queue.is_adjudication)
        reset_form(case.id)
        if next_id := queue.claim_next_case(case.id):
            select_case(next_id)
        state.last_entry = entry


def undo_entry(entry: LogEntry) -> None:
    """Withdraw `entry`, which must be the visitor's latest on its case, and return to that case."""
    state = get_review_state()
    with state.capture_errors():
        _require_access(entry.case_id, is_ruling=entry.action == ADJUDICATE)
        withdraw_entry(entry)
        reset_form(entry.case_id, entry.note)
        if state.previous_ids[-1:] == [entry.case_id]:
            state.case_id = state.previous_ids.pop()
        select_case(entry.case_id)
        state.notice = "Undone. Your entry on this case no longer counts."


def withdraw_entry(entry: LogEntry) -> None:
    """Log the undo of `entry`. Raise InputError unless it is the visitor's latest on its case."""
    reviews, reviewer = get_application().reviews, get_reviewer_name()
    item = reviews.get_item(entry.case_id)
    latest_entry = find_latest_entry(item.history, reviewer)
    if latest_entry is None or latest_entry.number != entry.number:
        raise InputError(
            f"Entry {entry.number} is not your latest on its case. Nothing was undone."
        )
    reviews.undo_entry(item, reviewer)


def select_next_case(queue: ReviewQueue, case_id: str) -> None:
    """Move from `case_id` to the next case of `queue` that no other reviewer has open."""
    state = get_review_state()
    with state.capture_errors():
        if next_id := queue.claim_next_case(case_id):
            select_case(next_id)
        else:
            state.notice = "No other case here is available. The Queue tab lists them all."


def _record_verdict(item: ReviewItem, verdict: str, *, is_ruling: bool) -> LogEntry:
    reviews, reviewer, case = get_application().reviews, get_reviewer_name(), item.case
    _require_access(case.id, is_ruling=is_ruling)
    note, patterns = get_note(case.id), get_pattern_answers(case.id)
    # The last case of a queue stays open after its decision, so a repeated key arrives here.
    if (entry := find_latest_entry(item.history[-1:], reviewer)) and not (note or patterns):
        is_same_kind = entry.action != FLAG and (entry.action == ADJUDICATE) == is_ruling
        if is_same_kind and entry.verdict == verdict:
            return entry
    if is_ruling:
        return reviews.record_adjudication(item, reviewer, verdict, note, is_once=True)
    return reviews.record_decision(
        item,
        reviewer,
        verdict,
        note=note,
        patterns=patterns,
        saw_true_label=bool(case.true_labels) and case.id in get_review_state().revealed_ids,
        is_once=True,
    )


def _require_access(case_id: str, *, is_ruling: bool) -> None:
    user = get_user()
    user.require_permission(Permission.ADJUDICATE if is_ruling else Permission.REVIEW)
    require_unblinded(user.name)
    if case_id in get_application().samples.list_blind_ids():
        raise InputError(f"The case {case_id} is under blind review, so nothing was recorded.")
