"""The interface between a study and the place where its model runs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from xai_core.domain.case import Case
from xai_core.domain.progress import ProgressCallback
from xai_core.domain.request import CaseRequest

_MAX_BATCH_TASKS = 256


@dataclass(frozen=True)
class CaseTask:
    """A `request`, and the stored results in `partial_case` that need not be computed again."""

    request: CaseRequest
    partial_case: Case | None = None


@dataclass(frozen=True)
class CaseError:
    """The `message` with which the model rejected the text of `request`."""

    request: CaseRequest
    message: str


type TaskOutcome = Case | CaseError
type BatchFunction = Callable[[Sequence[CaseTask], ProgressCallback], list[TaskOutcome]]


class Executor(Protocol):
    """Runs tasks and returns their outcomes. It never writes to the database."""

    def measure_seconds_per_pass(
        self, request: CaseRequest, on_progress: ProgressCallback
    ) -> float:
        """Return the time of one pass over `request`'s text, with every worker busy."""

    def run_tasks(
        self, tasks: Iterable[CaseTask], on_progress: ProgressCallback
    ) -> Iterator[list[TaskOutcome]]:
        """Yield batches that together hold one outcome for each of `tasks`, in any order."""


@dataclass(frozen=True)
class LocalExecutor:
    """An executor in this process, on the two functions of an `ExplanationPipeline`."""

    run_next_batch: BatchFunction
    measure_pass: Callable[[CaseRequest, ProgressCallback], float]

    def measure_seconds_per_pass(
        self, request: CaseRequest, on_progress: ProgressCallback
    ) -> float:
        """Return the time of one pass over `request`'s text, reporting to `on_progress`."""
        return self.measure_pass(request, on_progress)

    def run_tasks(
        self, tasks: Iterable[CaseTask], on_progress: ProgressCallback
    ) -> Iterator[list[TaskOutcome]]:
        """Yield the outcomes of `tasks` in order, a batch at a time, reporting to `on_progress`."""
        remaining, window = iter(tasks), list[CaseTask]()
        while window := [*window, *islice(remaining, _MAX_BATCH_TASKS - len(window))]:
            outcomes = self.run_next_batch(window, on_progress)
            del window[: len(outcomes)]
            yield outcomes
