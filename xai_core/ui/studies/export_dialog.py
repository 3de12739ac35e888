"""The download of a study's final labels."""

import io
from collections import Counter
from functools import partial

import streamlit as st

from xai_core import api
from xai_core.domain.workflow import StudyWorkflow
from xai_core.services.final_labels import LEFT_OUT_STATUS
from xai_core.ui.blind_access import guard_download
from xai_core.ui.components.display import display_errors
from xai_core.ui.components.downloads import DOWNLOAD_ICON, render_download_button
from xai_core.views.formatting import format_count, format_list
from xai_core.views.sections.workflow import BLIND_NOTICE, has_blind_review

_FORMAT_NAMES = {".csv": "CSV", ".xlsx": "Excel (XLSX)", ".jsonl": "JSON Lines", ".ris": "RIS"}
_MISSING_REASONS = {
    "open": "to review",
    "disputed": "disputed",
    "escalated": "escalated",
    LEFT_OUT_STATUS: "left out or not classified",
}


def render_export_button(workflow: StudyWorkflow, *, is_primary: bool = False) -> None:
    """Draw the button, styled by `is_primary`, that offers the final labels of `workflow`.

    A blind review disables it, because the file holds decisions and the input's own labels.
    """
    is_blind = has_blind_review(workflow)
    if st.button(
        "Download the final labels" if is_primary else "Final labels",
        icon=DOWNLOAD_ICON,
        type="primary" if is_primary else "secondary",
        disabled=is_blind,
        help=BLIND_NOTICE if is_blind else None,
    ):
        _open_export_dialog(workflow.summary.name)


@st.dialog("Download the final labels")
def _open_export_dialog(study_name: str) -> None:
    with display_errors():
        with st.spinner("Counting the rows"):
            status_counts = Counter(row.review_status for row in api.iter_final_labels(study_name))
        _render_completeness(status_counts)
        st.caption(
            "Every input row, in order and with all its columns, plus the model's label, the "
            "error risk, the final label, its status and who decided."
        )
        with st.container(horizontal=True):
            for suffix, format_name in _FORMAT_NAMES.items():
                generate_content = guard_download(partial(_generate_file, study_name, suffix))
                render_download_button(
                    format_name, generate_content, f"{study_name}-final-labels{suffix}"
                )


def _render_completeness(status_counts: Counter[str | None]) -> None:
    rows = format_count(status_counts.total(), "row")
    missing_counts = {
        reason: count
        for status, reason in _MISSING_REASONS.items()
        if (count := status_counts[status])
    }
    if missing_counts:
        reasons = format_list(f"{count:,} {reason}" for reason, count in missing_counts.items())
        st.warning(
            f"Without a final label: {sum(missing_counts.values()):,} of {rows} ({reasons})."
        )
    else:
        st.write(f"Every row has a final label ({rows}).")
    if unflagged_count := status_counts["not flagged"]:
        st.write(
            f"In {format_count(unflagged_count, 'row')}, the final label is the model's, unread "
            "and with no certified error rate."
        )


def _generate_file(study_name: str, suffix: str) -> bytes:
    file = io.BytesIO()
    api.write_labels(study_name, file, suffix)
    return file.getvalue()
