"""A study's job: the estimate, progress, Cancel and Resume."""

from collections.abc import Callable

import streamlit as st

from xai_core.application import get_application
from xai_core.domain.study import StudySummary
from xai_core.domain.user import Permission
from xai_core.jobs.study_job import StudyJob
from xai_core.services.study_run import StudyRun
from xai_core.ui.authentication import get_user
from xai_core.ui.components.display import display_errors, escape_markdown
from xai_core.ui.resources import get_job_queue, get_study_jobs
from xai_core.ui.studies.actions import render_action_button
from xai_core.views.messages import format_time_needed

_POLL_SECONDS = 1


def create_study_job(study_run: StudyRun) -> StudyJob:
    """Replace the job of the study of `study_run` with one that estimates it and awaits `start`."""
    cancel_study_job(study_run.study_name)
    job = get_study_jobs()[study_run.study_name] = StudyJob(study_run)
    return job


def cancel_study_job(name: str) -> None:
    """Cancel and discard the job of the study `name`, if it has one."""
    if job := get_study_jobs().pop(name, None):
        job.cancel()


def render_run_panel(study: StudySummary) -> bool:
    """Show the job of `study`, and return whether running it is the next step."""
    job = get_study_jobs().get(study.name)
    if job and job.is_active:
        if job.is_awaiting_start:
            _render_estimate(job)
        else:
            st.fragment(_poll_job, run_every=_POLL_SECONDS)(job)
        return True
    if job and job.error:
        st.error(escape_markdown(str(job.error)))
    if study.is_finished:
        return False
    if get_application().studies.get_summary(study.name).is_finished:
        st.rerun()  # the job finished after `study` was loaded
    st.write("This study is unfinished. What is done is kept.")
    _render_run_button("Resume", lambda: _resume_study(study.name), type="primary")
    return True


def _render_estimate(job: StudyJob) -> None:
    run, seconds = job.study_run, job.estimated_seconds or 0
    st.write(format_time_needed(run.classify_count, run.explain_count, seconds))
    with st.container(horizontal=True):
        _render_run_button("Start", job.start, type="primary")
        _render_run_button("Not now", job.cancel)


def _poll_job(job: StudyJob) -> None:
    if not job.is_active or job.is_awaiting_start:
        st.rerun()
    text = escape_markdown(f"{job.progress}. It goes on if you leave this page.")
    st.progress(job.progress.fraction, text)
    with st.container(horizontal=True):
        _render_run_button("Cancel", job.cancel)
        if st.button("Update the counts", type="tertiary"):
            st.rerun()


def _render_run_button(label: str, action: Callable[[], None], **options: str) -> None:
    def handle_click() -> None:
        with display_errors():
            get_user().require_permission(Permission.RUN_STUDY)
            action()

    render_action_button(
        label, Permission.RUN_STUDY, disabled_reason="", on_click=handle_click, **options
    )


def _resume_study(name: str) -> None:
    study_run = get_application().studies.prepare_run(name, get_job_queue().create_executor())
    create_study_job(study_run).start()
