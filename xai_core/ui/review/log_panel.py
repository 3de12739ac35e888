"""The whole review log, with its exports and its verification."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st

from xai_core.application import get_application
from xai_core.domain.taxonomy import Category
from xai_core.errors import AuditError
from xai_core.export.blinding import mask_record
from xai_core.export.csv_tables import format_log_csv
from xai_core.export.json_records import build_entry_record, format_json_lines
from xai_core.ui.blind_access import guard_download
from xai_core.ui.components.display import display_errors
from xai_core.ui.components.downloads import render_download_button
from xai_core.ui.components.views import render_paginated_table
from xai_core.ui.review.location import select_case
from xai_core.views.sections.base import Table
from xai_core.views.sections.review import build_log_table, format_verification


def render_log_panel() -> None:
    """Show the log, newest entry first. A click on an entry opens its case."""
    reviews = get_application().reviews
    if not (entry_count := reviews.count_entries()):
        st.write("Nothing is recorded yet. Each flag and decision will be, for good.")
        return
    with st.container(horizontal=True):
        render_download_button("Export CSV", guard_download(_generate_csv), "review-log.csv")
        render_download_button("Export JSON", guard_download(_generate_json), "review-log.jsonl")
        is_verify_requested = st.button("Verify the log")
    if is_verify_requested:
        with display_errors():
            st.success(format_verification(reviews.verify_log()))
    if get_application().samples.list_pending_reviewers():
        st.caption("The exports also withhold the decisions on cases still under blind review.")
    render_paginated_table(entry_count, partial(_build_log_page, entry_count), "log", select_case)


def _generate_csv() -> str:
    application = get_application()
    return format_log_csv(application.reviews.iter_entries(), application.samples.list_blind_ids())


def _generate_json() -> str:
    application = get_application()
    blind_ids = application.samples.list_blind_ids()
    records = map(build_entry_record, application.reviews.iter_entries())
    return format_json_lines(mask_record(record, blind_ids) for record in records)


def _build_log_page(entry_count: int, offset: int, limit: int) -> Table:
    """`offset` counts back from the newest of `entry_count` entries."""
    application = get_application()
    entries = application.reviews.list_entries(entry_count - offset - limit, limit)[::-1]
    classes: dict[str, Category] = {}
    case_names = {}
    for case_id in {entry.case_id for entry in entries}:
        with suppress(AuditError):  # an erased or damaged case is listed by its ID
            case = application.explanations.get_case(case_id)
            classes |= case.profile.taxonomy.classes_by_key
            case_names[case_id] = f"{case.name} ({case_id})"
    table = build_log_table(entries, classes, case_names, application.samples.list_blind_ids())
    return replace(table, row_case_ids=[entry.case_id for entry in entries])
