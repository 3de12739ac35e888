"""The one thread that runs the model for every user of a dashboard."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, cast

from xai_core.attribution.registry import import_methods
from xai_core.domain.abstract import Abstract
from xai_core.domain.profile import Checkpoint
from xai_core.domain.progress import Progress, ProgressCallback
from xai_core.domain.request import CaseRequest
from xai_core.errors import AuditError, InputError
from xai_core.jobs.job import JobPreempted, JobState
from xai_core.jobs.queued_job import CallJob, CaseJob, Priority, QueuedJob
from xai_core.models.hub import download_checkpoint, is_downloaded
from xai_core.services.executors import Executor, LocalExecutor
from xai_core.services.explanation import ExplanationService
from xai_core.services.pipeline import ExplanationPipeline
from xai_core.storage.tombstones import create_erased_error

MAX_ACTIVE_JOBS = 32
_MAX_FINISHED_JOBS = 128
_WORKER_NICENESS = 10  # pages get the processor before the model does
_REPORT_INTERVAL_SECONDS = 0.5  # each wake-up takes processor time from the model


class JobQueue:
    """Schedules users' requests on `service`, and studies' batches on `pipeline`, by priority."""

    def __init__(self, service: ExplanationService, pipeline: ExplanationPipeline) -> None:
        self._service = service
        self._pipeline = pipeline
        self._case_jobs: dict[CaseRequest, CaseJob] = {}  # oldest first
        self._call_jobs: list[CallJob[Any]] = []
        self._running_job: QueuedJob[Any] | None = None
        self._warmed_checkpoints: set[Checkpoint] = set()
        self._condition = threading.Condition()
        threading.Thread(target=self._run_jobs, name="xai-audit worker", daemon=True).start()

    def submit_request(self, request: CaseRequest, source: Abstract | None = None) -> CaseJob:
        """Start, join or resume the job for `request`. With a `source`, the case is stored.

        Raises:
            ErasedError: The text has been erased.
            InputError: MAX_ACTIVE_JOBS jobs are active.
        """
        if self._service.is_erased(request):
            raise create_erased_error()
        with self._condition:
            earlier = self._case_jobs.get(request)
            if not (earlier and earlier.is_active):
                return self._start_job(request, source, earlier)
        if source:
            earlier.attach_source(source)
        return earlier

    def find_job(self, request: CaseRequest) -> CaseJob | None:
        """Return the latest job for `request`, unless its text has since been erased."""
        job = self._case_jobs.get(request)
        return None if job is None or self._service.is_erased(request) else job

    def find_active_request(self, case_id: str) -> CaseRequest | None:
        """Return the latest active request that explains the top class of `case_id`."""
        with self._condition:
            requests = [job.request for job in self._case_jobs.values() if job.is_active]
        for request in reversed(requests):
            if request.case_id == case_id and request.methods and not request.target:
                return request
        return None

    def is_waiting(self, job: CaseJob) -> bool:
        """Return whether `job` is ready while the model is busy with another."""
        return job.has_model and self._running_job not in (None, job)

    def cancel_jobs_for_text(self, text_hash: str) -> None:
        """Cancel and discard every job on the text with `text_hash`, or on an edit of it."""
        with self._condition:
            for request in list(self._case_jobs):
                if text_hash in request.erasure_keys:
                    job = self._case_jobs.pop(request)
                    job.cancel()
                    job.result = job.source = None

    def preload_model(self, checkpoint: Checkpoint) -> None:
        """Load `checkpoint` and the methods in the background, unless that needs a download."""

        def load_model() -> None:
            with suppress(AuditError):  # the first job will report the same error
                if is_downloaded(checkpoint):
                    self._pipeline.load_model(checkpoint)
                    import_methods()

        with self._condition:
            if checkpoint not in self._warmed_checkpoints:
                self._warmed_checkpoints.add(checkpoint)
                threading.Thread(target=load_model, daemon=True).start()

    def create_executor(self) -> Executor:
        """Return an executor whose tasks run on this queue, after every user's request."""

        def measure_pass(request: CaseRequest, on_progress: ProgressCallback) -> float:
            # The download runs on the caller's thread, so that it delays no other job.
            download_checkpoint(request.profile.checkpoint, on_progress)
            function = partial(self._pipeline.measure_seconds_per_pass, request)
            return self._run_call(function, Priority.SINGLE_PASS, on_progress)

        return LocalExecutor(
            lambda tasks, on_progress: self._run_call(
                partial(self._pipeline.run_next_batch, tasks), Priority.STUDY, on_progress
            ),
            measure_pass,
        )

    def _start_job(
        self, request: CaseRequest, source: Abstract | None, earlier: CaseJob | None
    ) -> CaseJob:
        job = CaseJob(self._service, request, source or (earlier.source if earlier else None))
        job.result = (earlier and earlier.result) or self._service.find_case(request)
        if job.result:  # store and publish what is known; this step needs no model
            job.run_step(partial(self._report_progress, job))
        if job.is_active:
            if sum(other.is_active for other in self._case_jobs.values()) >= MAX_ACTIVE_JOBS:
                raise InputError(f"{MAX_ACTIVE_JOBS} abstracts are waiting. Try again shortly.")
            threading.Thread(target=self._download_model, args=(job,), daemon=True).start()
        self._case_jobs.pop(request, None)
        self._case_jobs[request] = job
        finished = [other for other in self._case_jobs.values() if not other.is_active]
        for other in finished[:-_MAX_FINISHED_JOBS]:
            del self._case_jobs[other.request]
        return job

    def _download_model(self, job: CaseJob) -> None:
        """Runs on its own thread, so that one user's download does not delay another's job."""
        with job.capture_errors():
            download_checkpoint(job.request.profile.checkpoint, job.report_progress)
            with self._condition:
                job.has_model = True
                self._condition.notify_all()

    def _run_call[T](
        self,
        function: Callable[[ProgressCallback], T],
        priority: Priority,
        on_progress: ProgressCallback,
    ) -> T:
        job = CallJob(function, priority)
        with self._condition:
            self._call_jobs.append(job)
            self._condition.notify_all()
        try:
            while job.is_active:
                on_progress(job.progress)
                with self._condition:
                    self._condition.wait_for(lambda: not job.is_active, _REPORT_INTERVAL_SECONDS)
        finally:
            job.cancel()
            with self._condition:
                self._call_jobs.remove(job)
        if job.state is JobState.FAILED:
            raise cast(AuditError, job.error)
        return cast(T, job.result)

    def _select_next_job(self) -> QueuedJob[Any] | None:
        with self._condition:
            jobs: list[QueuedJob[Any]] = [*self._case_jobs.values(), *self._call_jobs]
            ready = (job for job in jobs if job.is_active and job.has_model)
            return min(ready, key=lambda job: job.sort_key, default=None)

    def _report_progress(self, job: QueuedJob[Any], progress: Progress) -> None:
        job.report_progress(progress)
        if self._select_next_job() is not job:
            raise JobPreempted

    def _run_jobs(self) -> None:
        if sys.platform == "linux":  # there, niceness applies to this thread and its children only
            os.nice(_WORKER_NICENESS)
        while True:
            with self._condition:
                self._running_job = None
                self._condition.notify_all()
                job = self._running_job = self._condition.wait_for(self._select_next_job)
            if job:
                with job.capture_errors():
                    job.run_step(partial(self._report_progress, job))
