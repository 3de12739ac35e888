"""The panels of the open case, in page order."""

from functools import partial

import streamlit as st

from xai_core.analysis.concepts import select_concept_source
from xai_core.domain.request import CaseRequest
from xai_core.text.segmentation import DEFAULT_UNIT
from xai_core.ui.components.job_status import (
    find_latest_case,
    render_background_jobs,
    render_job_status,
)
from xai_core.ui.explain.agreement_panel import render_agreement_panel
from xai_core.ui.explain.checks_panel import render_checks_panel
from xai_core.ui.explain.prediction_panel import render_prediction_panel
from xai_core.ui.explain.saliency_panel import render_saliency_panel
from xai_core.ui.explain.unit_status import create_summed_case, render_summed_notice
from xai_core.ui.session import Session, create_unit_request


def render_case_panels(session: Session, request: CaseRequest) -> None:
    """Show the results so far of `request`, which is open in `session`."""
    case = word_case = find_latest_case(request)
    if request.unit != DEFAULT_UNIT:
        word_case = find_latest_case(create_unit_request(request, DEFAULT_UNIT))
    summed_case = case and create_summed_case(case, word_case)
    is_explained = bool(case and case.has_requested_explanations)
    render_notice = None
    if case and word_case and summed_case:
        render_notice = partial(render_summed_notice, session, case, word_case)
    if case:
        render_prediction_panel(session, case, select_concept_source(case, word_case))
    with st.container():  # a fixed container keeps the identity of the elements that follow
        if not (is_explained or summed_case):
            render_job_status(request, case, session.start_request)
        render_background_jobs(session)
    if case:
        k = render_saliency_panel(session, summed_case or case, render_notice)
        render_agreement_panel(summed_case or case, k, run_case=case, word_case=word_case)
        with st.container():
            if is_explained:
                render_job_status(request, case, session.start_request)
        render_checks_panel(session, case, k)
