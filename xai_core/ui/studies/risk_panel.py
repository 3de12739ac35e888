"""A study's risk model: refitting it, adopting the result, and returning to the default."""

import streamlit as st

from xai_core import api
from xai_core.domain.risk import RiskModel
from xai_core.domain.user import Permission
from xai_core.domain.workflow import NextStep, StudyWorkflow
from xai_core.storage.profile_store import resolve_bundled_profile
from xai_core.ui.authentication import get_user
from xai_core.ui.components.display import display_errors, escape_markdown
from xai_core.ui.components.views import render_section
from xai_core.ui.studies.actions import StudyTab, finish_action, render_action_button
from xai_core.views.formatting import format_count
from xai_core.views.sections.risk_model import build_risk_model_section
from xai_core.views.sections.workflow import has_blind_review

_SCOPE_NOTICE = (
    "The change applies to every study with this model and these categories. Their acceptance "
    "policies lapse, and must be set again."
)


def render_risk_panel(workflow: StudyWorkflow) -> None:
    """Show the risk model that `workflow` uses, and its actions."""
    profile = workflow.summary.profile
    model, default_model = profile.risk_model, resolve_bundled_profile(profile).risk_model
    is_adopted = model is not None and model != default_model
    if model is None:
        st.write(
            "No risk model is fitted for this model and these categories, so the labels have no "
            "error risk. Fit one to the file's labels or the reviewers' decisions."
        )
    else:
        st.write(
            f"Each label's error risk comes from {'a refitted' if is_adopted else 'the default'} "
            f"risk model, fitted on {format_count(model.row_count, 'abstract')}. A refit to this "
            "study's labels shows its results before anything changes."
        )
        st.caption(escape_markdown(f"{model.source.removesuffix('.')}. Version {model.id}."))
    with st.container(horizontal=True):
        if workflow.next_step is not NextStep.FIT_RISK_MODEL:
            render_fit_button(workflow)
        if is_adopted and render_action_button("Return to the default", Permission.MANAGE_STUDY):
            _open_reset_dialog(workflow.summary.name, has_default=default_model is not None)


def render_fit_button(workflow: StudyWorkflow, *, is_primary: bool = False) -> None:
    """Draw the button, styled by `is_primary`, that fits a risk model to `workflow`'s labels."""
    name, is_blind = workflow.summary.name, has_blind_review(workflow)
    if not render_action_button(
        "Refit the risk model" if workflow.summary.profile.risk_model else "Fit a risk model",
        Permission.MANAGE_STUDY,
        disabled_reason="Finish reviewing the random sample first." if is_blind else "",
        type="primary" if is_primary else "secondary",
    ):
        return
    result: RiskModel | api.AuditError
    with st.spinner("Fitting and cross-validating"):
        try:
            get_user().require_permission(Permission.MANAGE_STUDY)
            result = api.fit_risk_model(name)
        except api.AuditError as error:
            result = error
    if isinstance(result, RiskModel):
        _open_result_dialog(name, result)
    else:
        _open_failure_dialog(str(result))


@st.dialog("No risk model was fitted")
def _open_failure_dialog(message: str) -> None:
    st.write(escape_markdown(message))
    st.caption("Labels in the file count, and so do decisions in the sample or the review queue.")


@st.dialog("Adopt this risk model?", width="medium")
def _open_result_dialog(study_name: str, model: RiskModel) -> None:
    render_section(build_risk_model_section(model), "fitted_risk_model")
    st.write(_SCOPE_NOTICE)
    with st.container(horizontal=True):
        is_adopted = st.button("Adopt")
        if st.button("Discard"):
            st.rerun()
    if is_adopted:
        _adopt_model(study_name, model, "The new risk model is in use.")


@st.dialog("Return to the default?")
def _open_reset_dialog(study_name: str, *, has_default: bool) -> None:
    outcome = "" if has_default else " There is no default here, so labels lose their error risk."
    st.write(f"The refitted risk model is discarded.{outcome} {_SCOPE_NOTICE}")
    if st.button("Discard the refitted model", type="primary"):
        _adopt_model(study_name, None, "The refitted risk model is discarded.")


def _adopt_model(study_name: str, model: RiskModel | None, confirmation: str) -> None:
    with display_errors(), st.spinner("Updating every error risk"):
        get_user().require_permission(Permission.MANAGE_STUDY)
        api.adopt_risk_model(study_name, model)
        finish_action(confirmation, StudyTab.RISK_MODEL)
