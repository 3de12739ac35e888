"""The code that runs on a Dask worker. Each worker process holds one model and its own cache."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from itertools import chain
from pathlib import Path

lazy import distributed

from xai_core.domain.progress import ignore_progress
from xai_core.domain.request import CaseRequest
from xai_core.hashing import compute_digest
from xai_core.services.executors import CaseTask, LocalExecutor, TaskOutcome
from xai_core.services.pipeline import ExplanationPipeline
from xai_core.services.steps import get_algorithm_versions
from xai_core.settings import load_settings
from xai_core.storage.disk_cache import DiskCache

# Clients of every release read this constant by its qualified name. Do not move or rename it.
RELEASE = f"{version('xai-audit')} (algorithms {compute_digest(get_algorithm_versions())[:8]})"


def measure_seconds_per_pass(request: CaseRequest) -> float:
    """Return this worker's time for one pass over `request`'s text."""
    return _get_pipeline().measure_seconds_per_pass(request, ignore_progress)


def run_tasks(tasks: Sequence[CaseTask]) -> list[TaskOutcome]:
    """Return the outcome of each of `tasks`."""
    pipeline = _get_pipeline()
    executor = LocalExecutor(pipeline.run_next_batch, pipeline.measure_seconds_per_pass)
    return list(chain.from_iterable(executor.run_tasks(tasks, ignore_progress)))


@cache
def _get_pipeline() -> ExplanationPipeline:
    """The cache is in the worker's scratch directory, which Dask deletes when the worker exits.

    Hosts may share a home directory, and SQLite's write-ahead log does not work across hosts.
    """
    scratch_directory = Path(distributed.get_worker().local_directory)
    return ExplanationPipeline(
        DiskCache(scratch_directory / "xai-audit"), device=load_settings().device
    )
