"""The output-independent types that `views.html` and `views.terminal` render."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any


@dataclass(frozen=True)
class Table:
    """A table of plain text.

    Attributes:
        header: Empty for a table with no header row.
        text_column_count: The number of leading columns that hold text. The others hold numbers.
        row_case_ids: For each row, the case that it links to. Empty for a table with no links.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    _: KW_ONLY
    text_column_count: int = 1
    row_case_ids: Sequence[str] = ()


@dataclass(frozen=True)
class Section:
    """A titled part of a page, a report or terminal output. All strings are plain text.

    Attributes:
        summary: The conclusion.
        plot_figure: Returns a Plotly figure. Outputs that show no figure never call it.
        note: How to read the tables and the figure.
        warning: A qualification of the whole section, shown before the summary.
    """

    title: str
    summary: str
    tables: Sequence[Table] = ()
    _: KW_ONLY
    plot_figure: Callable[[], Any] | None = None
    note: str = ""
    warning: str = ""
