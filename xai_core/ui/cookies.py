"""Values that the browser keeps across reloads and tabs, outside the URL."""

from pathlib import Path
from urllib.parse import quote, unquote

import streamlit as st

from xai_core.ui.server import get_base_path

_mount_cookie = st.components.v2.component(
    "xai_audit_cookie", js=Path(__file__).with_name("cookies.js").read_text("utf-8")
)


def read_cookie(name: str) -> str:
    """Return the value that the cookie `name` had when this tab connected; empty if it had none."""
    return unquote(dict(st.context.cookies).get(name, ""))


def write_cookie(name: str, value: str) -> None:
    """Make the browser store `value` in the cookie `name`."""
    data = {"name": name, "value": quote(value, safe=""), "path": get_base_path() or "/"}
    _mount_cookie(data=data, key=f"hidden_{name}")
