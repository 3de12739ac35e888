"""Progress on stderr: a self-replacing line on a terminal, and otherwise a periodic line."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from xai_core.cli.output import (
    clear_transient_line,
    is_terminal,
    print_stderr,
    print_transient_line,
)
from xai_core.domain.progress import Progress, ProgressCallback

LOG_INTERVAL_SECONDS = 20


@contextmanager
def show_progress(prefix: str = "") -> Iterator[ProgressCallback]:
    """Yield a callback that prints each update after `prefix`."""
    is_interactive, last_log_time = is_terminal(sys.stderr), monotonic()

    def print_progress(progress: Progress) -> None:
        nonlocal last_log_time
        line = f"{prefix} {progress.fraction:4.0%} {progress}"
        if is_interactive:
            print_transient_line(line)
        elif monotonic() - last_log_time > LOG_INTERVAL_SECONDS:
            last_log_time = monotonic()
            print_stderr(line)

    try:
        yield print_progress
    finally:
        clear_transient_line()
