"""The jobs that a `JobQueue` schedules: a user's case, or one call on behalf of a study."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from enum import IntEnum

from xai_core.domain.abstract import Abstract
from xai_core.domain.case import Case
from xai_core.domain.progress import ProgressCallback
from xai_core.domain.request import CaseRequest
from xai_core.jobs.job import Job, JobState
from xai_core.services.explanation import ExplanationService
from xai_core.services.steps import plan_steps

_POLL_TIMEOUT_SECONDS = 5


class Priority(IntEnum):
    """Lower values run first."""

    PREDICTION = 0
    SINGLE_PASS = 1
    PERTURBATION = 2
    STUDY = 3


class QueuedJob[T](Job[T], ABC):
    """A job that runs a step at a time on the queue's thread, once `has_model` is set."""

    def __init__(self) -> None:
        super().__init__()
        self.has_model = False

    @property
    @abstractmethod
    def sort_key(self) -> tuple[Priority, bool]:
        """The job with the lowest key runs next."""

    @abstractmethod
    def run_step(self, on_progress: ProgressCallback) -> None:
        """Run the next step. If `on_progress` raises, the next call repeats that step."""


class CaseJob(QueuedJob[Case]):
    """A user's `request`, run by `service`. With a `source`, the case is stored for review."""

    def __init__(
        self, service: ExplanationService, request: CaseRequest, source: Abstract | None
    ) -> None:
        super().__init__()
        self.request = request
        self.source = source
        self._service = service
        self._steps: Iterator[Case] | None = None
        self._last_poll_time = time.monotonic()

    def mark_polled(self) -> None:
        """Record that a page is waiting, which puts this job ahead of unwatched ones."""
        self._last_poll_time = time.monotonic()

    def attach_source(self, source: Abstract) -> None:
        """Store the case as the record `source`: at once, or as soon as it is classified."""
        # This sets `source` and then reads `result`, and `run_step` does the reverse. At least one
        # of the two threads therefore sees both.
        self.source = source
        if case := self.result:
            self._store_case(case, source)

    @property
    def sort_key(self) -> tuple[Priority, bool]:
        priority = Priority.PREDICTION
        if self.result and (steps := plan_steps(self.result)):
            priority = Priority.SINGLE_PASS if steps[0].is_single_pass else Priority.PERTURBATION
        return priority, time.monotonic() - self._last_poll_time > _POLL_TIMEOUT_SECONDS

    def run_step(self, on_progress: ProgressCallback) -> None:
        # An exception ends a generator, so it is kept only after a step that succeeds.
        steps, self._steps, source = self._steps, None, self.source
        steps = steps or self._service.iter_steps(
            self.request,
            source=source,
            resume_from=self.result,
            include_previews=True,
            on_progress=on_progress,
        )
        case = next(steps)
        if self.is_active:
            self.result = case
            latest_source, self.source = self.source, None
            if latest_source and latest_source is not source:
                self._store_case(case, latest_source)
            if case.is_complete:
                self.state = JobState.DONE
            else:
                self._steps = steps

    def cancel(self) -> None:
        super().cancel()
        self._steps = None  # releases the scorer and its model

    def _store_case(self, case: Case, source: Abstract) -> None:
        next(self._service.iter_steps(self.request, source=source, resume_from=case))


class CallJob[T](QueuedJob[T]):
    """One call of `function` at `priority`. It must be safe to repeat after a preemption."""

    def __init__(self, function: Callable[[ProgressCallback], T], priority: Priority) -> None:
        super().__init__()
        self.has_model = True
        self._function = function
        self._priority = priority

    @property
    def sort_key(self) -> tuple[Priority, bool]:
        return self._priority, False

    def run_step(self, on_progress: ProgressCallback) -> None:
        self.result = self._function(on_progress)
        self.state = JobState.DONE
