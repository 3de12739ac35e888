"""A study's next step: a sentence, and the page's one primary button."""

import streamlit as st

from xai_core.domain.user import Permission
from xai_core.domain.workflow import NextStep, StudyWorkflow
from xai_core.ui.components.display import escape_markdown
from xai_core.ui.studies.actions import format_missing_role, render_action_button
from xai_core.ui.studies.export_dialog import render_export_button
from xai_core.ui.studies.policy_panel import render_policy_button
from xai_core.ui.studies.risk_panel import render_fit_button
from xai_core.ui.studies.run_panel import render_run_panel
from xai_core.ui.studies.sample_panel import render_draw_button
from xai_core.views.sections.workflow_steps import format_next_step

_REVIEW_PAGE = "pages/review.py"
_PERMISSIONS = {
    NextStep.DRAW_SAMPLE: Permission.MANAGE_STUDY,
    NextStep.ADJUDICATE: Permission.ADJUDICATE,
    NextStep.FIT_RISK_MODEL: Permission.MANAGE_STUDY,
    NextStep.SET_POLICY: Permission.MANAGE_STUDY,
}
# The steps that a user may skip by reviewing every doubtful case.
_OPTIONAL_STEPS = (NextStep.DRAW_SAMPLE, NextStep.FIT_RISK_MODEL, NextStep.SET_POLICY)


def render_next_step(workflow: StudyWorkflow) -> None:
    """Show the next step of `workflow`. A job that is estimated or running takes precedence."""
    step = workflow.next_step
    with st.container(border=True):
        st.subheader("Next step", anchor=False)
        with st.container():
            if render_run_panel(workflow.summary):
                return
            st.write(escape_markdown(format_next_step(workflow)))
        with st.container(horizontal=True, vertical_alignment="center"):
            _render_primary_button(workflow)
            if step in _OPTIONAL_STEPS and workflow.pending_count:
                st.page_link(
                    _REVIEW_PAGE,
                    label="Or review the queue first",
                    query_params={"study": workflow.summary.name},
                )
            if step in _PERMISSIONS and (notice := format_missing_role(_PERMISSIONS[step])):
                st.caption(notice)


def _render_primary_button(workflow: StudyWorkflow) -> None:
    name = workflow.summary.name
    match workflow.next_step:
        case NextStep.DRAW_SAMPLE:
            render_draw_button(workflow, is_primary=True)
        case NextStep.REVIEW_SAMPLE:
            _render_review_button("Review the sample", Permission.REVIEW, study=name)
        case NextStep.ADJUDICATE:
            _render_review_button(
                "Settle the disputes", Permission.ADJUDICATE, study=name, mode="adjudicate"
            )
        case NextStep.FIT_RISK_MODEL:
            render_fit_button(workflow, is_primary=True)
        case NextStep.SET_POLICY:
            render_policy_button(workflow, is_primary=True)
        case NextStep.REVIEW_QUEUE:
            _render_review_button("Review the queue", Permission.REVIEW, study=name)
        case NextStep.EXPORT:
            render_export_button(workflow, is_primary=True)


def _render_review_button(label: str, permission: Permission, **query_params: str) -> None:
    if render_action_button(label, permission, type="primary"):
        st.switch_page(_REVIEW_PAGE, query_params=query_params)
