"""Messages in Streamlit elements. Text from users is never interpreted as Markdown."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from xai_core.errors import AuditError

_ASCII_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def escape_markdown(text: str) -> str:
    """Escape `text` for an element that Streamlit always parses as Markdown, such as a label."""
    return _ASCII_PUNCTUATION.sub(r"\\\g<0>", text)


@contextmanager
def display_errors() -> Iterator[None]:
    """Show an AuditError that the block raises as an error message, and continue after it."""
    try:
        yield
    except AuditError as error:
        st.error(escape_markdown(str(error)))


def defer_confirmation(message: str) -> None:
    """Keep the plain-text `message` for `render_confirmation`, which follows a rerun."""
    st.session_state.confirmation = message


def render_confirmation() -> None:
    """Show the deferred confirmation once, if there is one."""
    with st.container():  # a fixed container keeps the identity of the elements that follow
        if message := st.session_state.pop("confirmation", None):
            st.success(escape_markdown(message))
