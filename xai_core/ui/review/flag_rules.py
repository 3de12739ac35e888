"""The threshold of the `low_agreement` flag, and the errors that each flag catches."""

import streamlit as st

from xai_core.application import get_application
from xai_core.calibration.agreement_threshold import PERCENTILE_RANGE
from xai_core.domain.profile import DEFAULT_PROFILE
from xai_core.domain.user import Permission
from xai_core.ui.authentication import get_user
from xai_core.ui.components.display import display_errors
from xai_core.ui.components.views import render_section
from xai_core.views.sections.flag_coverage import build_flag_coverage_section


def render_flag_rules(study_name: str | None) -> None:
    """Preview a percentile on the study `study_name`, or on the default one. Only Save sets it."""
    application = get_application()
    study = application.studies.get_study(study_name or DEFAULT_PROFILE, include_texts=False)
    saved_percentile = application.thresholds.get_percentile()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        percentile = st.slider(
            "Flag the lowest share of adjusted agreement",
            PERCENTILE_RANGE[0],
            PERCENTILE_RANGE[-1],
            saved_percentile,
            format="%d%%",
            width=420,
        )
        if get_user().has_permission(Permission.MANAGE_STUDY):
            st.button(
                "Save for all reviewers",
                disabled=percentile == saved_percentile,
                on_click=_save_percentile,
                args=(percentile,),
            )
    if percentile != saved_percentile:
        threshold = application.thresholds.get_threshold(study.profile, percentile)
        study = study.attach_threshold(threshold)
    render_section(build_flag_coverage_section(study), "flag_coverage")


def _save_percentile(percentile: int) -> None:
    with display_errors():
        get_user().require_permission(Permission.MANAGE_STUDY)
        get_application().thresholds.set_percentile(percentile)
