"""The layout and the keyboard handling that the open and the blind review share."""

import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from xai_core.ui.components.display import escape_markdown
from xai_core.ui.components.views import render_html
from xai_core.views.html.environment import render_template

_PAGE_STYLE = """<style>
body:not([data-review-state="ready"]) .st-key-verdicts button { pointer-events: none; }
.st-key-case_header [data-testid="stAlertContainer"] { padding: 0.4rem 0.8rem; }
.st-key-case_header h3 { overflow-wrap: anywhere; padding: 0; }
.st-key-case_header [data-testid="stHeading"] [data-testid="stMarkdownContainer"] { margin: 0; }
.st-key-blind_progress { padding-top: 1rem; }
.st-key-review_tab [role="tabpanel"] { padding-top: 0.6rem; }
@media (max-width: 640px) {
  .st-key-case_header [data-testid="stElementContainer"]:has([data-testid="stAlert"]) {
    flex-basis: 100%;
  }
}
</style>"""

_mount_shortcuts = st.components.v2.component(
    "xai_audit_shortcuts",
    html='<p role="status" style="margin: 0; font-size: 0.9rem"></p>',
    js=Path(__file__).with_name("shortcuts.js").read_text("utf-8"),
)


def render_page_style() -> None:
    """Add the style sheet of the Review page."""
    st.html(_PAGE_STYLE)


def create_header() -> DeltaGenerator:
    """Return the row above a case, for its name, a message and the navigation buttons."""
    return st.container(horizontal=True, vertical_alignment="center", key="case_header")


def create_columns() -> tuple[DeltaGenerator, DeltaGenerator]:
    """Return the column for the text, and the column for the decision."""
    text_column, decision_column = st.columns([2, 1], gap="medium")
    return text_column, decision_column


def render_case_text(html: Markup) -> None:
    """Show `html`, the plain or highlighted text of a case, in type that fits the first screen."""
    render_html(render_template("review_text.html", body=html), "saliency")


def render_shortcut_button(
    label: str, shortcut: str | None, key: str, on_click: Callable[[], None], **options: Any
) -> None:
    """Draw a button with the plain-text `label`, which `on_click` handles.

    `shortcut` is its key on the keyboard, `key` its widget key, and `options` go to `st.button`.
    """
    key = f"shortcut_{shortcut}_{key}"  # shortcuts.js locates the button by this prefix
    st.button(escape_markdown(label), key=key, on_click=on_click, shortcut=shortcut, **options)


def render_shortcut_handler(case_id: str) -> None:
    """Accept keys for the displayed case `case_id`. Call this after its text and its buttons."""
    _mount_shortcuts(data={"caseId": case_id, "runId": uuid.uuid4().hex}, key="shortcuts")
