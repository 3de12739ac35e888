"""A study that runs in the background of a dashboard."""

import threading

from xai_core.domain.progress import Progress
from xai_core.jobs.job import Job, JobState
from xai_core.services.study_run import StudyRun


class StudyJob(Job[None]):
    """Estimates `study_run` on its own thread, waits for `start`, and then runs it.

    Attributes:
        estimated_seconds: None until the model has been timed.
    """

    def __init__(self, study_run: StudyRun) -> None:
        super().__init__()
        self.study_run = study_run
        self.estimated_seconds: float | None = None
        self._start_event = threading.Event()
        threading.Thread(target=self._run_study, name="xai-audit study", daemon=True).start()

    @property
    def is_awaiting_start(self) -> bool:
        has_estimate = self.estimated_seconds is not None
        return self.is_active and has_estimate and not self._start_event.is_set()

    def start(self) -> None:
        """Run the study once it has been estimated."""
        self._start_event.set()

    def cancel(self) -> None:
        super().cancel()
        self._start_event.set()

    def _run_study(self) -> None:
        with self.capture_errors():
            self.estimated_seconds = self.study_run.estimate(self.report_progress)
            self._start_event.wait()
            self.report_progress(Progress("Starting"))
            self.study_run.run(self.report_progress)
            self.state = JobState.DONE
