"""Numbers, estimates and lists as display text."""

from collections.abc import Iterable
from math import floor, log10

from xai_core.metrics.intervals import Estimate

MISSING = "–"
TOO_FEW = "too few to tell"


def format_number(value: float | None, format_spec: str = ".2f") -> str:
    """Format `value` by `format_spec`, with a typographic minus sign and no negative zero."""
    if value is None:
        return MISSING
    text = format(value, format_spec)
    return text.replace("-", "−" if text.strip("+-0.%") else "")


def format_signed(value: float) -> str:
    """Format `value` with its sign and three decimals, or more to show two significant digits."""
    decimal_count = min(7, max(3, 1 - floor(log10(abs(value))))) if value else 3
    return f"{value:+.{decimal_count}f}".replace("-", "−")


def format_sign_arrow(value: float) -> str:
    """Return the arrow that shows the sign of `value` without relying on color."""
    return "▲" if value >= 0 else "▼"


def format_interval(estimate: Estimate, format_spec: str = ".2f") -> str:
    """Format `estimate` by `format_spec`, followed by its interval or by TOO_FEW.

    An interval whose bounds are equal at this precision is omitted.
    """
    value = format_number(estimate.value, format_spec)
    if estimate.value is not None and estimate.is_sample_too_small:
        return f"{value} ({TOO_FEW})"
    low, high = format_number(estimate.low, format_spec), format_number(estimate.high, format_spec)
    return value if low == high else f"{value} ({low} to {high})"


def format_count(count: int, noun: str) -> str:
    """Return `count` followed by `noun`, which is pluralized unless `count` is 1."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def format_list(names: Iterable[str]) -> str:
    """Join one or more `names` as "a, b and c"."""
    *leading_names, last_name = names
    return f"{', '.join(leading_names)} and {last_name}" if leading_names else last_name


def join_sentences(*sentences: str) -> str:
    """Join the non-empty `sentences` with spaces."""
    return " ".join(filter(None, sentences))


def truncate_text(text: str, max_length: int) -> str:
    """Return `text`, truncated at a word boundary with an ellipsis if it exceeds `max_length`."""
    return text if len(text) <= max_length else f"{text[:max_length].rsplit(' ', 1)[0]}…"
