"""What a reviewer reads about a case: the model's output, opinions, the true label, the history."""

from functools import partial

import streamlit as st

from xai_core import api
from xai_core.application import get_application
from xai_core.domain.case import Case
from xai_core.domain.check_results import PatternCheckResult
from xai_core.domain.explanation import TOP_K
from xai_core.domain.review import FLAG, ReviewItem, find_latest_entry, is_same_reviewer
from xai_core.domain.user import Permission
from xai_core.services.requests import extend_request
from xai_core.ui.authentication import get_reviewer_name, get_user
from xai_core.ui.blind_access import guard_download
from xai_core.ui.components.case_view import render_method_selector, render_prediction
from xai_core.ui.components.display import escape_markdown
from xai_core.ui.components.downloads import render_download_button
from xai_core.ui.components.job_status import (
    find_latest_case,
    format_step_cost,
    render_job_status,
    start_job,
)
from xai_core.ui.components.views import render_html
from xai_core.ui.resources import get_job_queue
from xai_core.ui.review.actions import undo_entry
from xai_core.ui.review.erase_dialog import open_erase_dialog
from xai_core.ui.review.layout import render_case_text
from xai_core.ui.review.state import get_review_state
from xai_core.views import messages
from xai_core.views.formatting import MISSING
from xai_core.views.html.saliency import render_saliency_html, render_text_html
from xai_core.views.html.sections import render_table_html
from xai_core.views.risk_messages import format_case_risk
from xai_core.views.sections.review import build_log_table, build_opinions_table


def render_model_summary(item: ReviewItem) -> None:
    """Show the model's label for `item`, and its error risk."""
    case = item.case
    summary = f"The model says **{escape_markdown(messages.get_label_name(case))}**."
    if (risk_text := format_case_risk(case)) != MISSING:
        summary += f" Error risk: **{risk_text}**."
    reasons = (escape_markdown(flag.reason) for flag in item.flags if flag.name == "not_english")
    st.markdown(" ".join((summary, *reasons)))


def render_opinions(item: ReviewItem) -> None:
    """Show each reviewer's latest decision on `item` and its note, side by side."""
    if item.decisions:
        render_html(render_table_html(build_opinions_table(item)), "opinions")


def render_explained_text(case: Case) -> None:
    """Show the text of `case`, highlighted if it is explained, above the choice of method."""
    text_container = st.container()
    if case.explanations:
        html = render_saliency_html(case, render_method_selector(case), TOP_K)
    else:
        html = render_text_html(case)
    with text_container:
        render_case_text(html)


def render_true_label(item: ReviewItem) -> None:
    """Show the true label of `item` once the reviewer has decided or asks for it."""
    case, revealed_ids = item.case, get_review_state().revealed_ids
    if not case.true_labels:
        return
    if any(is_same_reviewer(get_reviewer_name(), name) for name in item.decisions):
        revealed_ids.add(case.id)
    if case.id in revealed_ids:
        st.markdown(f"On record: **{escape_markdown(messages.format_true_labels(case))}**")
    else:
        st.button(
            "Show the label on record", type="tertiary", on_click=revealed_ids.add, args=(case.id,)
        )


def render_details(item: ReviewItem) -> None:
    """Show the scores, the flags, the agreement and the history of `item`, and its actions."""
    case = item.case
    render_prediction(case, item.flags)
    if case.is_explained:
        st.write(messages.format_agreement_summary(case, TOP_K))
    else:
        st.write(messages.NOT_ASSESSED)
    with st.container():
        if case.results.get_result(PatternCheckResult.key) is None:
            _render_pattern_check(case)
    with st.container():
        if item.history and not item.pending_reviewers:
            _render_history(item)
    _render_actions(case)
    st.caption(escape_markdown(f"Case {case.id}. {messages.format_provenance(case.profile)}."))


def _render_pattern_check(case: Case) -> None:
    key, job_queue = PatternCheckResult.key, get_job_queue()
    request = extend_request(case.request, key)
    if case.is_explained and job_queue.find_job(request) is None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Look for failure patterns", on_click=start_job, args=(request,))
            st.caption(format_step_cost(request, [key]))
        return
    request = job_queue.find_active_request(case.id) or request
    render_job_status(request, find_latest_case(request))
    stored_case = get_application().explanations.find_stored_case(request)
    if stored_case and stored_case.patterns is not None:
        st.rerun()  # the job finished after `case` was loaded


def _render_history(item: ReviewItem) -> None:
    table = build_log_table(item.history, item.case.profile.taxonomy.classes_by_key)
    render_html(render_table_html(table), "history")
    entry = find_latest_entry(item.history, get_reviewer_name())
    # A blind decision is final here, where the model's label is visible.
    if entry and entry not in item.blind_decisions.values():
        label = f"Withdraw my {'flag' if entry.action == FLAG else 'decision'}"
        st.button(label, key=f"withdraw-{entry.number}", on_click=partial(undo_entry, entry))


def _render_actions(case: Case) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.page_link("pages/explain.py", label="All the evidence", query_params={"case": case.id})
        generate_report = guard_download(lambda: api.case_report(api.open_case(case.id)))
        render_download_button("Report", generate_report, f"case-{case.id}.html")
        if get_user().has_permission(Permission.ERASE) and st.button(
            "Erase", key=f"erase-{case.id}", icon=":material/delete:", type="tertiary"
        ):
            open_erase_dialog(case.id, case.text_hash)
