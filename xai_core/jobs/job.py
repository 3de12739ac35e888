"""A unit of background work, and its state."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto

from xai_core.domain.progress import Progress
from xai_core.errors import AuditError

_logger = logging.getLogger(__name__)


class JobState(Enum):
    """A job is ACTIVE until it reaches one of the other states, which are final."""

    ACTIVE = auto()
    DONE = auto()
    CANCELLED = auto()
    FAILED = auto()


class JobPreempted(Exception):  # noqa: N818 (control flow, not an error)
    """Unwinds a job between two batches. Its completed passes stay in the cache."""


class Job[T]:
    """Background work. Any thread may read its attributes.

    Attributes:
        state: Its state.
        progress: The latest update.
        result: The latest result, which is final once `state` is DONE.
        error: The reason, once `state` is FAILED.
    """

    def __init__(self) -> None:
        self.state = JobState.ACTIVE
        self.progress = Progress("Getting the model ready")
        self.result: T | None = None
        self.error: AuditError | None = None

    @property
    def is_active(self) -> bool:
        return self.state is JobState.ACTIVE

    def cancel(self) -> None:
        """Stop the job at its next progress update."""
        if self.is_active:
            self.state = JobState.CANCELLED

    def report_progress(self, progress: Progress) -> None:
        """Record `progress`, and raise JobPreempted if the job is no longer active."""
        self.progress = progress
        if not self.is_active:
            raise JobPreempted

    @contextmanager
    def capture_errors(self) -> Iterator[None]:
        """Turn an exception in the block into this job's failure, with a message for its user."""
        try:
            yield
        except JobPreempted:
            pass
        except AuditError as error:
            self._record_failure(error)
        except Exception as error:
            _logger.exception("A job failed")
            cause = f"The work stopped on an unexpected {type(error).__name__}."
            self._record_failure(AuditError(f"{cause} See the server's log."))

    def _record_failure(self, error: AuditError) -> None:
        if self.is_active:
            self.error, self.state = error, JobState.FAILED
