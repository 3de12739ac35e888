"""Progress updates."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """The current `activity`, the completed `fraction` in [0, 1], and an estimate of time left."""

    activity: str
    fraction: float = 0.0
    seconds_left: float | None = None

    def __str__(self) -> str:
        if self.seconds_left is None:
            return self.activity
        return f"{self.activity}, about {format_duration(self.seconds_left)} left"


# Called between batches. It may raise to stop the work; completed batches stay in the cache.
type ProgressCallback = Callable[[Progress], None]


def ignore_progress(_progress: Progress) -> None:
    """Discard a progress update."""


def format_duration(seconds: float) -> str:
    """Format `seconds` at the precision of an estimate: "35 s", "4 min" or "1.5 h"."""
    if seconds < 90:
        return f"{max(5, 5 * round(seconds / 5))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
