"""File downloads. The content is always generated after the click."""

import re
import uuid
from collections.abc import Callable
from pathlib import Path, PurePath

import streamlit as st

DOWNLOAD_ICON = ":material/download:"

_MIME_TYPES = {
    ".csv": "text/csv",
    ".html": "text/html",
    ".jsonl": "application/jsonl",
    ".ris": "application/x-research-info-systems",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

_mount_download = st.components.v2.component(
    "xai_audit_download", js=Path(__file__).with_name("download.js").read_text("utf-8")
)


def render_download_button(
    label: str, generate_content: Callable[[], str | bytes], file_name: str
) -> None:
    """Draw a button with `label` that saves the result of `generate_content` as `file_name`.

    A click causes no rerun, so `generate_content` must read anything erasable from storage.
    """
    st.download_button(
        label,
        generate_content,
        _sanitize_file_name(file_name),
        _get_mime_type(file_name),
        on_click="ignore",
        icon=DOWNLOAD_ICON,
    )


def start_download(content: str, file_name: str) -> None:
    """Make the browser save `content` as `file_name`.

    Call this after a plain button where the content depends on a text input. That button's rerun
    includes uncommitted text, whereas a download button uses the values of the previous run.
    """
    data = {
        "id": uuid.uuid4().hex,
        "content": content,
        "fileName": _sanitize_file_name(file_name),
        "mimeType": _get_mime_type(file_name),
    }
    _mount_download(data=data, key="download")


def _sanitize_file_name(file_name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", file_name)


def _get_mime_type(file_name: str) -> str:
    return _MIME_TYPES.get(PurePath(file_name).suffix, "text/plain")
