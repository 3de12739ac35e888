"""A single-choice widget whose value is owned by the caller."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st


def render_choice(
    widget: Callable[..., Any],
    label: str,
    options: Mapping[str, str],
    selected_key: str | None,
    on_select: Callable[[str], None],
    **widget_arguments: Any,
) -> None:
    """Draw a choice whose value is `selected_key`.

    Each value gets its own widget key. If one widget's value were overwritten, a progress poll in
    flight would send the old value back, and Streamlit would report that as a selection.

    Args:
        widget: `st.selectbox`, `st.pills` or `st.segmented_control`.
        label: The widget's label.
        options: Display names by key.
        selected_key: A key of `options`, or None.
        on_select: Called with the key that the user selects.
        widget_arguments: Passed to `widget`.
    """
    widget_key = f"{label}:{selected_key}"
    if widget == st.selectbox:
        widget_arguments["index"] = list(options).index(selected_key) if selected_key else None
    else:
        widget_arguments |= {"default": selected_key, "required": True}
    widget(
        label,
        list(options),
        format_func=options.__getitem__,
        key=widget_key,
        on_change=lambda: on_select(st.session_state[widget_key]),
        **widget_arguments,
    )
