import pytest

from xai_core.domain.progress import Progress
from xai_core.errors import InputError
from xai_core.jobs.job import Job, JobPreempted, JobState


def test_report_progress_after_cancel_raises():
    job = Job()
    job.cancel()
    with pytest.raises(JobPreempted):
        job.report_progress(Progress("Running"))


def test_capture_errors_preemption_keeps_job_active():
    job = Job()
    with job.capture_errors():
        raise JobPreempted
    assert job.is_active


def test_capture_errors_after_cancel_keeps_cancelled_state():
    job = Job()
    job.cancel()
    with job.capture_errors():
        raise InputError("late failure")
    assert job.state is JobState.CANCELLED
