"""Who may see labels while a blind review is pending, and which blind decisions can be undone."""

from collections.abc import Callable

import streamlit as st

from xai_core.application import Application, get_application
from xai_core.domain.review import LogEntry
from xai_core.domain.user import PermissionDeniedError
from xai_core.ui.authentication import get_reviewer_name

# Shared by all tabs, because a label seen in any of them ends the right to undo.
_undoable_entries: dict[tuple[Application, str], LogEntry] = {}


def is_blinded(reviewer: str) -> bool:
    """Return whether `reviewer` has a pending assignment. An empty name could be any reviewer's."""
    samples = get_application().samples
    pending = samples.list_assignments(reviewer) if reviewer else samples.list_pending_reviewers()
    return bool(pending)


def require_unblinded(reviewer: str) -> None:
    """Raise PermissionDeniedError if `reviewer` may not see labels."""
    if is_blinded(reviewer):
        raise PermissionDeniedError("Finish your blind review first.")


def guard_download[Content](generate_content: Callable[[], Content]) -> Callable[[], Content]:
    """Wrap `generate_content`, so that it fails if the visitor is blinded when it is called.

    A download button's callable runs with no rerun, and so without the check in the navigation.
    """
    reviewer = get_reviewer_name()

    def generate_guarded_content() -> Content:
        require_unblinded(reviewer)
        discard_undoable_entry(reviewer)
        return generate_content()

    return generate_guarded_content


def get_undoable_entry(reviewer: str) -> LogEntry | None:
    """Return `reviewer`'s last blind decision, unless they may have seen a label since."""
    return _undoable_entries.get(_get_key(reviewer))


def set_undoable_entry(entry: LogEntry) -> None:
    """Allow the reviewer of `entry`, a blind decision made in this tab, to undo it."""
    _undoable_entries[_get_key(entry.reviewer)] = entry
    st.session_state.setdefault("blind_reviewers", set()).add(entry.reviewer)


def discard_undoable_entry(reviewer: str) -> None:
    """Make `reviewer`'s last blind decision final."""
    _undoable_entries.pop(_get_key(reviewer), None)


def record_label_exposure() -> None:
    """Make final the last blind decision of the visitor, and of every name used in this tab."""
    for reviewer in (get_reviewer_name(), *st.session_state.pop("blind_reviewers", ())):
        discard_undoable_entry(reviewer)


def _get_key(reviewer: str) -> tuple[Application, str]:
    return get_application(), reviewer.casefold()
