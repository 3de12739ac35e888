"""The widgets of a decision: a button for each verdict, the note, and the failure patterns."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from xai_core.analysis.patterns import format_pattern_evidence
from xai_core.domain.case import Case
from xai_core.domain.patterns import PATTERN_NAMES
from xai_core.domain.review import MAX_NOTE_LENGTH
from xai_core.domain.taxonomy import AMBIGUOUS, ESCALATE, NO_CATEGORY_NAME, NO_LABEL, Taxonomy
from xai_core.ui.components.display import escape_markdown
from xai_core.ui.review.layout import render_shortcut_button
from xai_core.views.sections.review import format_verdict

_CONFIRM, _REJECT = "Confirm", "Reject"
_MAX_SHORTCUT_DIGIT = 9


def render_verdict_buttons(
    taxonomy: Taxonomy,
    form_key: str,
    on_select: Callable[[str], None],
    *,
    model_verdict: str | None = None,
    can_escalate: bool = True,
) -> None:
    """Draw a button for each verdict, with the classes of `taxonomy` in its own order.

    Args:
        form_key: Identifies the case, so that no button is reused for another.
        on_select: Called with the verdict.
        model_verdict: If given, a first button confirms it.
        can_escalate: Whether Escalate is offered.
    """

    def render_button(label: str, verdict: str, shortcut: str | None, **options: str) -> None:
        on_click = partial(on_select, verdict)
        render_shortcut_button(label, shortcut, f"{form_key}_{verdict}", on_click, **options)

    with st.container(key="verdicts", gap="xsmall"):
        if model_verdict:
            label = f"Confirm {format_verdict(model_verdict, taxonomy.classes_by_key)}"
            render_button(label, model_verdict, "Y", width="stretch")
        with st.container(horizontal=True, gap="xsmall"):
            for digit, category in enumerate(taxonomy.classes, start=1):
                shortcut = str(digit) if digit <= _MAX_SHORTCUT_DIGIT else None
                render_button(category.name, category.key, shortcut)
            render_button(NO_CATEGORY_NAME, NO_LABEL, "0")
        with st.container(horizontal=True, gap="xsmall"):
            render_button("Ambiguous", AMBIGUOUS, "A")
            if can_escalate:
                render_button("Escalate", ESCALATE, "E")


def render_note_field(form_key: str) -> None:
    """Draw the note of the form `form_key`. Its text persists while other cases are shown."""
    st.text_area(
        "Note",
        key=f"note-{form_key}",
        height=68,
        max_chars=MAX_NOTE_LENGTH,
        placeholder="Optional. Esc leaves this box.",
        persist_state="session",
    )


def render_pattern_fields(case: Case, form_key: str) -> None:
    """Draw Confirm and Reject for each failure pattern of `case`, in the form `form_key`."""
    for pattern in case.patterns or ():
        name, evidence = PATTERN_NAMES[pattern.key], format_pattern_evidence(case, pattern)
        st.markdown(f"**{name}?** {escape_markdown(evidence)}")
        st.segmented_control(
            name,
            [_CONFIRM, _REJECT],
            key=f"{pattern.key}-{form_key}",
            label_visibility="collapsed",
            persist_state="session",
        )


def get_note(form_key: str) -> str:
    """Return the note typed in the form `form_key`."""
    return st.session_state.get(f"note-{form_key}", "")


def get_pattern_answers(form_key: str) -> dict[str, bool]:
    """Return whether each pattern answered in the form `form_key` is confirmed."""
    answers = {key: st.session_state.get(f"{key}-{form_key}") for key in PATTERN_NAMES}
    return {key: answer == _CONFIRM for key, answer in answers.items() if answer}


def reset_form(form_key: str, note: str = "") -> None:
    """Set the note of the form `form_key` to `note`, and clear its pattern answers."""
    st.session_state[f"note-{form_key}"] = note
    for key in get_pattern_answers(form_key):
        st.session_state[f"{key}-{form_key}"] = None


def discard_form(form_key: str) -> None:
    """Delete the note and the pattern answers of the form `form_key`, which is not shown again."""
    for key in ("note", *PATTERN_NAMES):
        st.session_state.pop(f"{key}-{form_key}", None)
