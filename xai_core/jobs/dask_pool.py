"""The workers of a Dask cluster that are alive and have this release of xai-audit."""

import pkgutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from xai_core.errors import ModelError
lazy from xai_core.jobs import dask_worker

# With one refresh interval and one reply timeout added, a lost cluster is reported within 30 s.
WORKER_TIMEOUT_SECONDS = 20
REPLY_TIMEOUT_SECONDS = 5
REFRESH_INTERVAL_SECONDS = 0.5
RESUME_HINT = "The same command resumes the study."

_RELEASE_NAME = "xai_core.jobs.dask_worker:RELEASE"


@dataclass(kw_only=True)
class _Worker:
    """What is known of one worker.

    Attributes:
        release_future: The pending query of its release; None once the release has matched.
        last_seen: The scheduler's time of its latest heartbeat.
        heartbeat_time: The local monotonic time at which `last_seen` changed.
    """

    release_future: Any
    last_seen: float | None = None
    heartbeat_time: float = 0.0

    @property
    def is_alive(self) -> bool:
        return time.monotonic() - self.heartbeat_time <= WORKER_TIMEOUT_SECONDS


class WorkerPool:
    """Tracks the workers of the Dask `client`, whose scheduler is at `address`."""

    def __init__(self, client: Any, address: str) -> None:
        self._client = client
        self._address = address
        self._workers: dict[str, _Worker] = {}
        self._refresh_time = float("-inf")
        self._heartbeat_time = time.monotonic()  # the latest of any worker

    @property
    def ready_addresses(self) -> list[str]:
        """The workers that are alive and whose release has matched."""
        return [
            address
            for address, worker in self._workers.items()
            if worker.is_alive and worker.release_future is None
        ]

    @property
    def is_verified(self) -> bool:
        """Whether there is a worker, and every worker is ready."""
        return 0 < len(self.ready_addresses) == len(self._workers)

    def submit_call(self, address: str, function: Callable[[Any], object], argument: object) -> Any:
        """Return the future of `function(argument)`, which runs only on the worker at `address`."""
        try:
            return self._client.submit(function, argument, workers=[address], pure=False)
        except Exception as error:  # Dask's errors for a closed client have no narrower base class
            raise self._create_connection_error() from error

    def refresh_workers(self) -> None:
        """Update the workers' states, asking the scheduler once in REFRESH_INTERVAL_SECONDS.

        Raises:
            ModelError: The scheduler is lost, no worker has sent a heartbeat for
                WORKER_TIMEOUT_SECONDS, or a worker has another release.
        """
        if time.monotonic() - self._refresh_time >= REFRESH_INTERVAL_SECONDS:
            self._record_heartbeats()
        for address, worker in self._workers.items():
            if worker.release_future is not None and worker.release_future.done():
                self._verify_release(address, worker)

    def _record_heartbeats(self) -> None:
        try:
            identity = self._client.sync(
                self._client.scheduler.identity,
                n_workers=-1,
                callback_timeout=WORKER_TIMEOUT_SECONDS,
            )
        except Exception as error:
            raise self._create_connection_error() from error
        now = self._refresh_time = time.monotonic()
        self._workers = {
            address: self._workers.get(address) or self._query_release(address)
            for address in identity["workers"]
        }
        # The scheduler lists a worker on an unreachable host for minutes, so presence is no proof.
        for address, worker in self._workers.items():
            if (last_seen := identity["workers"][address]["last_seen"]) != worker.last_seen:
                worker.last_seen = last_seen
                worker.heartbeat_time = self._heartbeat_time = now
        if now - self._heartbeat_time > WORKER_TIMEOUT_SECONDS:
            raise ModelError(
                f"The scheduler at {self._address} has had no workers for "
                f"{WORKER_TIMEOUT_SECONDS:g} s. Start one. {RESUME_HINT}"
            )

    def _query_release(self, address: str) -> _Worker:
        """The query is a standard library function and a string, which any worker can unpickle."""
        future = self.submit_call(address, pkgutil.resolve_name, _RELEASE_NAME)
        return _Worker(release_future=future)

    def _verify_release(self, address: str, worker: _Worker) -> None:
        try:
            release = worker.release_future.result(REPLY_TIMEOUT_SECONDS)
        except Exception as error:
            if worker.release_future.status != "error":  # the connection failed, not the query
                return
            problem = f"has no xai-audit, or another release ({describe_error(error)})"
        else:
            if release == dask_worker.RELEASE:
                worker.release_future = None
                return
            problem = f"has xai-audit {release}"
        raise ModelError(
            f"The worker at {address} {problem}. Install {dask_worker.RELEASE} on every machine."
        )

    def _create_connection_error(self) -> ModelError:
        return ModelError(
            f"The connection to the scheduler at {self._address} was lost. {RESUME_HINT}"
        )


def describe_error(error: BaseException) -> str:
    """Return the type of `error` and the first line of its message."""
    first_line = str(error).strip().partition("\n")[0].removesuffix(".")
    return ": ".join(filter(None, (type(error).__name__, first_line)))
