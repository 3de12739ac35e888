"""The tabs under a study's next step. Only the open one is computed."""

import streamlit as st

from xai_core.domain.user import Permission
from xai_core.domain.workflow import StudyWorkflow
from xai_core.ui.components.display import escape_markdown
from xai_core.ui.components.views import render_sections
from xai_core.ui.studies.actions import StudyTab, render_action_button, render_tabs
from xai_core.ui.studies.deletion_dialogs import open_delete_study_dialog, open_erase_record_dialog
from xai_core.ui.studies.policy_panel import render_policy_panel
from xai_core.ui.studies.risk_panel import render_risk_panel
from xai_core.ui.studies.sample_panel import render_sample_panel
from xai_core.views.sections.accuracy import build_excluded_sections
from xai_core.views.sections.workflow import build_quality_sections, has_blind_review
from xai_core.views.study_messages import format_study_summary


def render_details(workflow: StudyWorkflow) -> None:
    """Draw the tabs for `workflow`, and the content of the open one."""
    renderers = {
        StudyTab.SAMPLE: render_sample_panel,
        StudyTab.POLICY: render_policy_panel,
        StudyTab.ACCURACY: _render_accuracy_panel,
        StudyTab.RISK_MODEL: render_risk_panel,
        StudyTab.RECORDS: _render_records_panel,
    }
    for tab, container in render_tabs().items():
        if container.open:
            with container:
                renderers[tab](workflow)


def _render_accuracy_panel(workflow: StudyWorkflow) -> None:
    render_sections(build_quality_sections(workflow), "quality")
    if not has_blind_review(workflow):
        st.page_link(
            "pages/performance.py",
            label="See where the model goes wrong",
            icon=":material/arrow_forward:",
            query_params={"study": workflow.summary.name},
        )


def _render_records_panel(workflow: StudyWorkflow) -> None:
    study = workflow.summary
    st.write(escape_markdown(format_study_summary(study)))
    if not study.is_bundled:
        with st.container(horizontal=True):
            if render_action_button("Erase a record by its ID", Permission.ERASE):
                open_erase_record_dialog(study.name)
            if render_action_button("Delete the study", Permission.ERASE, icon=":material/delete:"):
                open_delete_study_dialog(study.name)
    render_sections(build_excluded_sections(study), "excluded")
