"""A study's acceptance policy: setting it, its result and its plot."""

import streamlit as st

from xai_core import api
from xai_core.application import get_application
from xai_core.domain.user import Permission
from xai_core.domain.workflow import NextStep, StudyWorkflow
from xai_core.ui.authentication import get_user
from xai_core.ui.components.display import display_errors
from xai_core.ui.components.views import render_section
from xai_core.ui.studies.actions import StudyTab, finish_action, render_action_button
from xai_core.views.sections.policy import build_policy_section
from xai_core.views.sections.workflow import has_blind_review

_DEFAULT_MAX_ERROR = 0.1


def render_policy_panel(workflow: StudyWorkflow) -> None:
    """Show the policy of `workflow` with its plot, and its actions."""
    name = workflow.summary.name
    references = get_application().policies.load_references(name)
    section = build_policy_section(
        workflow.policy, references.risks, references.sample, is_blind=has_blind_review(workflow)
    )
    with st.container(horizontal=True):
        if workflow.next_step is not NextStep.SET_POLICY:
            render_policy_button(workflow)
        if workflow.policy and render_action_button("Remove the policy", Permission.MANAGE_STUDY):
            with display_errors():
                get_user().require_permission(Permission.MANAGE_STUDY)
                api.remove_policy(name)
                finish_action("The acceptance policy is removed.", StudyTab.POLICY)
    render_section(section, "policy")


def render_policy_button(workflow: StudyWorkflow, *, is_primary: bool = False) -> None:
    """Draw the button, styled by `is_primary`, that sets the policy of `workflow`."""
    reason = ""
    if not workflow.summary.is_classified:
        reason = "Finish classifying the study first."
    elif has_blind_review(workflow):
        reason = "Finish reviewing the random sample first."
    elif workflow.summary.profile.risk_model is None:
        reason = "Fit a risk model first."
    if render_action_button(
        "Set the policy again" if workflow.policy else "Set the policy",
        Permission.MANAGE_STUDY,
        disabled_reason=reason,
        type="primary" if is_primary else "secondary",
    ):
        max_error = workflow.policy.max_error if workflow.policy else _DEFAULT_MAX_ERROR
        _open_policy_dialog(workflow.summary.name, max_error)


@st.dialog("What error rate can you bear?")
def _open_policy_dialog(study_name: str, max_error: float) -> None:
    st.write(
        "The safest labels are accepted unread, as many as stay within this rate with 95% "
        "confidence. The rest go to review, riskiest first."
    )
    with st.form("policy_form", border=False):
        percentage = st.number_input(
            "Highest error rate among accepted labels (%)",
            value=round(max_error * 100, 6),
            step=1.0,
            format="%g",
        )
        is_submitted = st.form_submit_button("Apply", type="primary")
    if is_submitted:
        with display_errors(), st.spinner("Testing the labels"):
            get_user().require_permission(Permission.MANAGE_STUDY)
            if not 0 < percentage < 100:
                raise api.InputError(
                    f"The error rate must be above 0% and below 100%; got {percentage:g}%."
                )
            api.set_policy(study_name, round(percentage / 100, 8))
            finish_action("", StudyTab.POLICY)
