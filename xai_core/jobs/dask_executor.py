"""An executor on a Dask cluster.

Each call is pinned to one worker. Dask's own scheduling could send it to a worker whose release is
not yet verified, and Dask's own retries could repeat it on the worker that failed it.
"""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from itertools import batched, chain
from typing import Any
lazy from asyncio import CancelledError

lazy import distributed

from xai_core.domain.progress import Progress, ProgressCallback
from xai_core.domain.request import CaseRequest
from xai_core.errors import InputError, ModelError
from xai_core.jobs.dask_pool import REPLY_TIMEOUT_SECONDS, RESUME_HINT, WorkerPool, describe_error
from xai_core.services.executors import CaseTask, TaskOutcome
lazy from xai_core.jobs import dask_worker

CONNECT_TIMEOUT_SECONDS = 30
MAX_ATTEMPTS = 3

_POLL_SECONDS = 0.02
_CLASSIFICATIONS_PER_CALL = 8


@contextmanager
def connect_cluster(address: str) -> Iterator[DaskExecutor]:
    """Yield an executor on the scheduler at `address`, once its workers' releases are verified.

    Raises:
        InputError: Dask is not installed, or no scheduler answers at `address`.
        ModelError: There is no worker, or a worker has another release.
    """
    with _create_client(address) as client:
        pool, deadline = WorkerPool(client, address), time.monotonic() + CONNECT_TIMEOUT_SECONDS
        # A worker that is busy with another client's task is verified later, before its first call.
        while not pool.is_verified and time.monotonic() < deadline:
            pool.refresh_workers()
            time.sleep(_POLL_SECONDS)
        yield DaskExecutor(pool)


@dataclass(eq=False)
class _Call:
    """One `argument` of a worker function, and the worker of each failed attempt at it."""

    argument: object
    failed_addresses: list[str] = field(default_factory=list)

    def record_failure(self, address: str, cause: str) -> None:
        """Record that `address` failed with `cause`. Raise ModelError after MAX_ATTEMPTS."""
        self.failed_addresses.append(address)
        if len(self.failed_addresses) >= MAX_ATTEMPTS:
            raise ModelError(
                f"A task failed {MAX_ATTEMPTS} times, last on the worker at {address} ({cause}). "
                f"{RESUME_HINT}"
            )

    def select_worker(self, call_counts: dict[str, int], max_call_count: int) -> str | None:
        """Return the least busy worker in `call_counts` that may run this call now, if any."""
        untried = [address for address in call_counts if address not in self.failed_addresses]
        address = min(untried or call_counts, key=call_counts.__getitem__, default=None)
        return address if address and call_counts[address] < max_call_count else None


class DaskExecutor:
    """An `Executor` on the ready workers of `pool`."""

    def __init__(self, pool: WorkerPool) -> None:
        self._pool = pool

    def measure_seconds_per_pass(
        self, request: CaseRequest, on_progress: ProgressCallback
    ) -> float:
        """Return one worker's time for a pass over `request`'s text, divided by the workers."""
        (seconds,) = self._map_function(
            dask_worker.measure_seconds_per_pass,
            [request],
            max_call_count=1,
            on_poll=lambda: on_progress(Progress("Timing the model on a worker")),
        )
        return seconds / max(1, len(self._pool.ready_addresses))

    def run_tasks(
        self, tasks: Iterable[CaseTask], on_progress: ProgressCallback
    ) -> Iterator[list[TaskOutcome]]:
        """Yield the outcomes of `tasks` as they complete, reporting to `on_progress`."""
        remaining = iter(tasks)
        if (first := next(remaining, None)) is None:
            return
        # A second classification call hides the network latency. A second explanation could wait
        # for minutes while another worker is idle.
        size, max_call_count = (1, 1) if first.request.methods else (_CLASSIFICATIONS_PER_CALL, 2)
        yield from self._map_function(
            dask_worker.run_tasks,
            batched(chain([first], remaining), size, strict=False),
            max_call_count=max_call_count,
            on_poll=lambda: on_progress(Progress("Waiting for the workers")),
        )

    def _map_function[A, R](
        self,
        function: Callable[[A], R],
        arguments: Iterable[A],
        *,
        max_call_count: int,
        on_poll: Callable[[], None],
    ) -> Iterator[R]:
        """Yield `function` of each of `arguments`, with at most `max_call_count` on a worker."""
        new_calls, queued = map(_Call, arguments), list[_Call]()
        running: dict[_Call, tuple[str, Any]] = {}  # the worker's address and the future
        while True:
            self._pool.refresh_workers()
            addresses = self._pool.ready_addresses
            while call := queued.pop() if queued else next(new_calls, None):
                counts = Counter(address for address, _ in running.values())
                address = call.select_worker(
                    {key: counts[key] for key in addresses}, max_call_count
                )
                if address is None:
                    queued.append(call)
                    break
                running[call] = address, self._pool.submit_call(address, function, call.argument)
            if not (running or queued):
                return
            running_count = len(running)
            for call, (address, future) in list(running.items()):
                if future.status == "finished" and address in addresses:
                    try:
                        result = future.result(REPLY_TIMEOUT_SECONDS)
                    except Exception:  # a lost worker or scheduler, which the next refresh finds
                        break
                    del running[call]
                    yield result
                elif cause := _find_failure_cause(future, is_worker_ready=address in addresses):
                    del running[call]  # releasing the future cancels its task
                    call.record_failure(address, cause)
                    queued.append(call)
            if len(running) == running_count:
                on_poll()
                time.sleep(_POLL_SECONDS)


def _create_client(address: str) -> Any:
    if find_spec("distributed") is None:
        raise InputError("A scheduler needs Dask: install xai-audit's 'cluster' extra.")

    class Client(distributed.Client):  # type: ignore[misc]
        def start(self, **options: Any) -> None:
            """Dask's `timeout` does not cover the handshake, which a server may never answer."""
            try:
                super().start(callback_timeout=CONNECT_TIMEOUT_SECONDS + 1, **options)
            except Exception:
                self.close()
                raise

    logging.getLogger("distributed.client").addFilter(_should_log_record)
    try:
        return Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (MemoryError, OverflowError, TimeoutError) as error:
        # Dask reads the first bytes of another protocol's reply as the length of a frame.
        raise InputError(
            f"The server at {address} is not a Dask scheduler. "
            "Give the scheduler's port, by default 8786, and not that of its dashboard."
        ) from error
    except Exception as error:
        raise InputError(
            f"The scheduler at {address} cannot be reached ({describe_error(error)})."
        ) from error


def _should_log_record(record: logging.LogRecord) -> bool:
    """Dask logs a traceback when closing a client cancels its attempt to reconnect."""
    return not (record.exc_info and isinstance(record.exc_info[1], CancelledError))


def _find_failure_cause(future: Any, *, is_worker_ready: bool) -> str | None:
    """Return why `future` will give no result, or raise its InputError, which no retry changes."""
    if future.status == "error":
        if isinstance(error := future.exception(), InputError):
            raise error
        return describe_error(error)
    if future.cancelled():
        return "the task was cancelled"
    return None if is_worker_ready else "the worker was lost"
