"""The background job of a request: its progress, Cancel and Resume."""

from collections.abc import Callable, Iterable

import streamlit as st

from xai_core.application import get_application
from xai_core.domain.case import Case
from xai_core.domain.request import CaseRequest
from xai_core.jobs.job import JobState
from xai_core.jobs.queued_job import CaseJob
from xai_core.ui.components.display import display_errors, escape_markdown
from xai_core.ui.resources import get_job_queue
from xai_core.ui.session import Session, get_session
from xai_core.views.messages import format_cost

_MIN_POLL_SECONDS, _MAX_POLL_SECONDS = 0.2, 2.0
_POLLS_PER_JOB = 10


def find_latest_case(request: CaseRequest) -> Case | None:
    """Return the results of `request` so far: its job's, or else the stored and cached ones."""
    job = get_job_queue().find_job(request)
    return (job and job.result) or get_application().explanations.find_case(request)


def start_job(request: CaseRequest) -> None:
    """Start or resume the job of `request` without opening its case, and show any error."""
    with display_errors():
        get_session().submit_request(request)


def format_step_cost(request: CaseRequest, keys: Iterable[str]) -> str:
    """Describe the work that the methods and checks `keys` need for `request`."""
    cost = get_application().explanations.estimate_cost(request, keys)
    return format_cost(cost.pass_count, cost.seconds)


def render_job_status(
    request: CaseRequest,
    displayed_case: Case | None,
    on_start: Callable[[CaseRequest], None] = start_job,
) -> None:
    """Show the state of the part of `request` that `displayed_case` lacks.

    `on_start` is called with `request` when the user starts, resumes or retries it.
    """
    if displayed_case and displayed_case.is_complete:
        return
    job = get_job_queue().find_job(request)
    if job and job.state in (JobState.ACTIVE, JobState.DONE):
        st.fragment(_poll_job, run_every=_compute_poll_seconds(displayed_case))(job, displayed_case)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if job and job.state is JobState.FAILED:
            st.error(escape_markdown(str(job.error)))
            label = "Try again"
        elif job is None and displayed_case and not displayed_case.explanations:
            st.info(f"Not explained yet. {format_step_cost(request, request.methods)}")
            label = "Explain this case"
        else:
            st.info("Stopped. Finished work is kept, and Resume carries on from there.")
            label = "Resume"
        st.button(label, key=_get_button_key("start", request), on_click=on_start, args=(request,))


def render_background_jobs(session: Session) -> None:
    """Count the active jobs of `session` other than its open case's, and offer to cancel them."""
    session.jobs = {job for job in session.jobs if job.is_active}
    jobs = [job for job in session.jobs if job.request != session.request and job.request.methods]

    def cancel_jobs() -> None:
        for job in jobs:
            job.cancel()

    if jobs:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                f"Earlier requests still running in the background: {len(jobs)}.", width="content"
            )
            st.button("Stop them", on_click=cancel_jobs, type="tertiary")


def _get_button_key(action: str, request: CaseRequest) -> str:
    """A page can show the status of a case and of its what-if prediction at once."""
    return f"{action}-{'case' if request.methods else 'prediction'}"


def _compute_poll_seconds(case: Case | None) -> float:
    """Polling takes processor time from the model, so its interval grows with the work left."""
    if case is None or not case.explanations:
        return _MIN_POLL_SECONDS
    pending_keys = [key for key in case.request.step_keys if case.results.get_result(key) is None]
    seconds = get_application().explanations.estimate_cost(case.request, pending_keys).seconds
    if not seconds:
        return _MAX_POLL_SECONDS
    return min(_MAX_POLL_SECONDS, max(_MIN_POLL_SECONDS, seconds / _POLLS_PER_JOB))


def _poll_job(job: CaseJob, displayed_case: Case | None) -> None:
    job.mark_polled()
    if not job.is_active or (job.result and job.result != displayed_case):
        st.rerun()
    activity = str(job.progress)
    if get_job_queue().is_waiting(job):
        activity = "Waiting: the model is busy with another abstract"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = escape_markdown(f"{activity}. The work goes on if you leave this page.")
        st.progress(job.progress.fraction, text)
        st.button("Cancel", key=_get_button_key("cancel", job.request), on_click=job.cancel)
