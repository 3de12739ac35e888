"""Wall time and peak memory."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psutil
lazy import torch

WARM_UP_TEXT = "Acute hepatitis"  # explained before a measurement, to load the model and methods

_SAMPLING_INTERVAL_SECONDS = 0.01


@dataclass
class ResourceUsage:
    """Total wall time, and peak memory: allocated on a CUDA device, or else the resident size."""

    seconds: float = 0.0
    peak_gb: float = 0.0


def measure_seconds(function: Callable[[], object]) -> float:
    """Return the wall time of one call of `function`."""
    start_time = time.perf_counter()
    function()
    return time.perf_counter() - start_time


@contextmanager
def record_usage(usage: ResourceUsage) -> Iterator[None]:
    """Add the block's wall time to `usage`, and raise its peak memory to that of the block."""
    process, has_finished, peak_bytes = psutil.Process(), threading.Event(), 0

    def sample_resident_size() -> None:
        nonlocal peak_bytes
        while not has_finished.wait(_SAMPLING_INTERVAL_SECONDS):
            peak_bytes = max(peak_bytes, process.memory_info().rss)

    if has_cuda := torch.cuda.is_available():
        torch.cuda.reset_peak_memory_stats()
    else:
        threading.Thread(target=sample_resident_size, daemon=True).start()
    start_time = time.perf_counter()
    try:
        yield
    finally:
        has_finished.set()
    usage.seconds += time.perf_counter() - start_time
    final_bytes = torch.cuda.max_memory_allocated() if has_cuda else process.memory_info().rss
    usage.peak_gb = max(usage.peak_gb, peak_bytes / 1e9, final_bytes / 1e9)
