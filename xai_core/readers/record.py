"""What a format parser returns or raises."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from xai_core.errors import InputError

_MAX_PLACEHOLDER_CHARACTERS = 80
_MAX_LISTED_ITEMS = 10

# What databases and spreadsheets put in a field that has no value.
_EMPTY_VALUE = re.compile(
    r"[-\u2013\u2014?]*|n[/.]?a|nan|none|null|<na>"
    r"|(?:name\?|value!|ref!|div/0!|num!|null!|spill!|calc!|error!)"
)
_PLACEHOLDER_TEXT = re.compile(
    r"""
    (?:(?:sorry|unfortunately),?\ )?
    (?:
        (?:there\ is\ |this\ \w+\ has\ )?(?:no|without)\ (?:english\ )?(?:abstracts?|summary|title)
        (?:\ text)?
      | (?:this\ (?:\w+\ ){1,5})?(?:does\ not|doesn't)\ (?:have|contain|include)\ an\ abstract
      | (?:(?:an?|the)\ )?(?:(?:abstract|summary|title):?\ )?(?:is\ |was\ )?(?:currently\ )?
        (?:not\ (?:yet\ )?(?:available|applicable|provided|found|required|supplied)
          |unavailable|missing)
      | abstract\ available\ from\ the\ publisher
      | abstract | untitled | unknown | tbd | nil | none\ (?:available|provided)
      | see\ full[- ]text | (?:figure|formula|image):\ see\ text | international\ audience
    )
    (?:\ (?:is|was))?(?:\ (?:available|provided|found|supplied|present|included|required))?
    (?:\ (?:for|in)\ (?:this\ \w+|english))?
    """,
    re.VERBOSE,
)


class FormatError(Exception):
    """A file is invalid. The message is a predicate, to which the file name is prepended."""


@contextmanager
def prefix_format_errors(file_name: str) -> Iterator[None]:
    """Convert a FormatError in the block to a one-line InputError that starts with `file_name`."""
    try:
        yield
    except FormatError as error:
        raise InputError(f"{file_name} {' '.join(str(error).split())}") from error


@dataclass(frozen=True, slots=True)
class Record:
    """An entry as its file has it. Any field may be empty."""

    abstract: str
    title: str = ""
    id: str = ""
    label: str = ""
    left_out: tuple[str, ...] = ()


@dataclass(frozen=True)
class Cells:
    """A file's `columns`, one of `rows` for each record, and the columns of the classified text."""

    columns: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    abstract_index: int
    title_index: int | None


@dataclass(frozen=True)
class ParsedFile:
    """The `records` of a file in the format `format_name`, and the parser's `warnings`.

    Attributes:
        load_cells: Parses the file again, keeping every field. None if the format has no fields.
        column_names: The names that `Columns` can select.
    """

    format_name: str
    records: Sequence[Record]
    warnings: Sequence[str] = ()
    load_cells: Callable[[], Cells] | None = None
    column_names: Sequence[str] = ()


def is_missing(value: str) -> bool:
    """Return whether the ID, label or text `value` is blank, "N/A" or a spreadsheet error."""
    return bool(_EMPTY_VALUE.fullmatch(value.strip().strip("[].# ").casefold()))


def is_placeholder(text: str) -> bool:
    """Return whether the title or abstract `text` is missing or only states that there is none."""
    if len(text) > _MAX_PLACEHOLDER_CHARACTERS:
        return not text.strip()
    phrase = " ".join(text.casefold().split()).strip("[]()<>*\"'.:- ")
    has_letters = any(map(str.isalpha, text))
    return not has_letters or is_missing(text) or bool(_PLACEHOLDER_TEXT.fullmatch(phrase))


def format_items(items: Iterable[object], separator: str = ", ") -> str:
    """Join the first ten `items` with `separator`, and count the others."""
    names = list(map(str, items))
    other_count = len(names) - _MAX_LISTED_ITEMS
    listed = separator.join(names[:_MAX_LISTED_ITEMS])
    return f"{listed} and {other_count:,} more" if other_count > 0 else listed
