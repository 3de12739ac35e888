"""Values summed from the word explanation, which stand in until the unit's own run has finished."""

import streamlit as st

from xai_core.analysis.concepts import sum_word_explanations
from xai_core.domain.case import Case
from xai_core.text.segmentation import DEFAULT_UNIT
from xai_core.ui.components.job_status import format_step_cost, render_job_status
from xai_core.ui.resources import get_job_queue
from xai_core.ui.session import Session


def create_summed_case(case: Case, word_case: Case | None) -> Case | None:
    """Return `word_case` summed into the unit of `case`; None if that is needless or impossible."""
    if case.unit == DEFAULT_UNIT or case.has_requested_explanations:
        return None
    if word_case is None or not word_case.explanations:
        return None
    return sum_word_explanations(word_case, case.unit)


def render_summed_notice(session: Session, case: Case, word_case: Case) -> None:
    """State that the values are sums from `word_case`, and offer or follow the run of `case`."""
    request, unit = case.request, case.unit
    notice = f"**Summed from the word explanation.** A run on {unit}s"
    if get_job_queue().find_job(request) or case.explanations:
        st.caption(f"{notice} will replace these values.")
        render_job_status(request, case, session.start_request)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(f"Run on {unit}s", on_click=session.start_request, args=(request,))
        st.caption(f"{notice} removes each one whole. {format_step_cost(request, request.methods)}")
    if not word_case.has_requested_explanations:
        render_job_status(word_case.request, word_case)
