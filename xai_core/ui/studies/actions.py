"""What the Studies page's actions share: the role's permissions, and the page's tabs."""

from enum import StrEnum
from typing import Any

import streamlit as st

from xai_core.domain.user import Permission
from xai_core.ui.authentication import get_user
from xai_core.ui.components.display import defer_confirmation

_TAB_KEY = "view"  # the tabs' widget key, and their query parameter


class StudyTab(StrEnum):
    """The tabs under the next step. The value is the title."""

    SAMPLE = "Random sample"
    POLICY = "Acceptance policy"
    ACCURACY = "Accuracy"
    RISK_MODEL = "Risk model"
    RECORDS = "Records and settings"


def render_action_button(
    label: str, permission: Permission, *, disabled_reason: str = "", **options: Any
) -> bool:
    """Draw a button with `label` and `options`, and return whether it was clicked.

    It is disabled, with the reason as its tooltip, if the user lacks `permission` or there is a
    `disabled_reason`. The action itself must still require `permission`.
    """
    reason = format_missing_role(permission) or disabled_reason
    return st.button(label, disabled=bool(reason), help=reason or None, **options)


def format_missing_role(permission: Permission) -> str:
    """Name the role that `permission` needs; empty if the user has it."""
    if get_user().has_permission(permission):
        return ""
    return f"This needs the {permission.min_role.display_name} role."


def finish_action(confirmation: str, tab: StudyTab) -> None:
    """Rerun the page with the plain-text `confirmation`, and with `tab` open."""
    defer_confirmation(confirmation)
    st.query_params[_TAB_KEY] = tab.value
    st.rerun()


def render_tabs() -> dict[StudyTab, Any]:
    """Draw the tabs, whose selection is in the URL, and return their containers."""

    def store_selection() -> None:
        st.query_params[_TAB_KEY] = st.session_state[_TAB_KEY]

    titles = [tab.value for tab in StudyTab]
    title = st.query_params.get(_TAB_KEY)
    st.session_state[_TAB_KEY] = title if title in titles else titles[0]
    containers = st.tabs(titles, key=_TAB_KEY, on_change=store_selection)
    return dict(zip(StudyTab, containers, strict=True))
