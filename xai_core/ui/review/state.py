"""What one tab remembers of the Review page between reruns."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import streamlit as st

from xai_core.domain.review import LogEntry
from xai_core.errors import AuditError
from xai_core.ui.components.display import escape_markdown


@dataclass
class ReviewState:
    """One tab's state.

    Attributes:
        location: The query parameters as last displayed; None before the first visit.
        case_id: The selected case. A decision on any other comes from outdated buttons.
        previous_ids: The cases that were left, the latest last.
        unclaimed_id: The case that the queue supplied before the reviewer gave a name.
        last_entry: The decision that the confirmation describes.
        revealed_ids: The cases whose true label has been shown.
        is_after_erasure: Whether the next case is opened only on request.
        notice, error_message: Plain-text results of a callback, shown once.
    """

    location: dict[str, str] | None = None
    case_id: str | None = None
    previous_ids: list[str] = field(default_factory=list)
    unclaimed_id: str | None = None
    last_entry: LogEntry | None = None
    revealed_ids: set[str] = field(default_factory=set)
    is_after_erasure: bool = False
    notice: str = ""
    error_message: str = ""

    def set_case(self, case_id: str) -> None:
        """Select `case_id`, and remember the case that is left for Previous."""
        if self.case_id not in (None, case_id):
            self.previous_ids.append(str(self.case_id))
        self.case_id, self.is_after_erasure = case_id, False

    @contextmanager
    def capture_errors(self) -> Iterator[None]:
        """Keep the message of an AuditError that the block raises, for `render_message`."""
        try:
            yield
        except AuditError as error:
            self.error_message = str(error)

    def render_message(self) -> bool:
        """Show and clear the error message or the notice. Return whether there was one."""
        error_message, notice = self.error_message, self.notice
        self.error_message = self.notice = ""
        if error_message:
            st.error(escape_markdown(error_message))
        elif notice:
            st.info(escape_markdown(notice))
        return bool(error_message or notice)


def get_review_state() -> ReviewState:
    """Return this tab's state, creating it on the first call."""
    return st.session_state.setdefault("review_state", ReviewState())
