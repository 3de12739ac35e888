"""Locating the abstract, title, ID and label among a table's columns."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass

from xai_core.domain.source_table import FINAL_LABEL_COLUMNS
from xai_core.errors import InputError
from xai_core.readers.record import FormatError, Record, is_missing

HEADER_SEARCH_ROWS = 30
_MAX_NAME_CHARACTERS = 100

# The usual column names of each part, in order of precedence. Names in one string rank equally.
_DEFAULT_NAMES = {
    "abstract": (
        "abstract abstracts medicalabstract abstractnote abstracttext",
        "ab",
        "n2",
        "text summary",
    ),
    "title": ("title", "articletitle documenttitle primarytitle titleprimary", "ti", "t1"),
    "id": (
        *("id", "recordid", "pmid", "pubmedid", "medlinepmid", "centralid", "key", "paperid"),
        *("doi", "di", "ut", "utuniquewosid", "eid", "ui", "accessionnumber", "internalid"),
    ),
    "label": (
        "conditionlabel",
        "truelabel truelabels",
        "label labels class category",
        "conditionname",
    ),
}
_PARTS_BY_NAME = {
    name: part for part, tiers in _DEFAULT_NAMES.items() for tier in tiers for name in tier.split()
}
# In Web of Science, the column ID holds keywords.
_WEB_OF_SCIENCE_ID_NAMES = ("ut", "di", "pm")
_PUBMED_ID_NAMES = ("pmid", "pubmedid", "medlinepmid", "pm")


@dataclass(frozen=True)
class Columns:
    """The column name that the user gives for each part. None selects by the usual names."""

    abstract: str | None = None
    title: str | None = None
    id: str | None = None
    label: str | None = None


class ColumnError(InputError):
    """The user must say which of `choices` holds `part`, because of `problem` in `file_name`."""

    def __init__(
        self, problem: str, part: str, choices: Sequence[str], file_name: str = "The file"
    ) -> None:
        listed_names = ", ".join(" ".join(choice[:60].split()) for choice in choices[:30])
        super().__init__(f"{file_name}: {problem} Name one with --{part}-column: {listed_names}.")
        self.problem, self.part, self.choices = problem, part, choices


@dataclass(frozen=True)
class TableLayout:
    """The column index of each part, or None, and the candidate ID columns by precedence."""

    abstract_index: int
    title_index: int | None
    label_index: int | None
    id_indices: tuple[int, ...]
    pubmed_id_indices: frozenset[int]

    def build_record(self, get_cell: Callable[[int], str]) -> Record:
        """Build the record of one row, whose cell at a column index `get_cell` returns."""
        record_id = ""
        for index in self.id_indices:
            cell = get_cell(index)
            is_zero_pmid = index in self.pubmed_id_indices and cell.strip() in ("0", "0.0")
            if not is_zero_pmid and not is_missing(cell):
                record_id = cell
                break
        return Record(
            get_cell(self.abstract_index),
            "" if self.title_index is None else get_cell(self.title_index),
            record_id,
            "" if self.label_index is None else get_cell(self.label_index),
        )


def find_header(rows: Sequence[Sequence[str]], columns: Columns) -> tuple[int, set[str]]:
    """Return the index of the header among `rows`, and the parts that it names.

    The header is the first row that names the most parts, by the usual names or by `columns`. If no
    row names any, it is the first row with the most non-empty cells.
    """
    parts_by_name = get_parts_by_name(columns)
    row_parts = [
        {parts_by_name[name] for name in map(normalize_name, set(row)) if name in parts_by_name}
        for row in rows
    ]
    scores = list(map(len, row_parts)) if any(row_parts) else [sum(map(bool, row)) for row in rows]
    if not scores:
        return 0, set()
    header_index = scores.index(max(scores))
    return header_index, row_parts[header_index]


def find_layout(header: Sequence[str], columns: Columns) -> TableLayout:
    """Locate each part in `header`, by its name in `columns` or else by its usual names.

    Raises:
        ColumnError: The abstract or a named column is absent, or several columns match equally.
        FormatError: Two columns of a part have one name, or the table is PubMed's CSV export.
    """
    names = list(map(normalize_name, header))
    abstract_index = _find_column("abstract", header, names, columns.abstract)
    if abstract_index is None:
        if {"pmid", "citation"} <= set(names):
            raise FormatError(
                'is PubMed\'s CSV export, which has no abstracts. Export in "PubMed" format.'
            )
        raise ColumnError("No column is called abstract.", "abstract", [*filter(None, header)])
    if columns.id is not None:
        id_indices = _match_name("id", header, names, columns.id)[:1]
    else:
        id_names = _WEB_OF_SCIENCE_ID_NAMES if is_web_of_science(header) else _DEFAULT_NAMES["id"]
        id_indices = [names.index(name) for name in id_names if name in names]
    return TableLayout(
        abstract_index,
        _find_column("title", header, names, columns.title),
        _find_column("label", header, names, columns.label),
        tuple(id_indices),
        frozenset(index for index in id_indices if names[index] in _PUBMED_ID_NAMES),
    )


def is_web_of_science(header: Sequence[str]) -> bool:
    """Return whether `header` consists of Web of Science field tags."""
    names = set(map(normalize_name, header))
    has_tags = "ab" in names and len(names & {"pt", "ut", "de", "so", "di"}) > 1
    return has_tags and not has_final_labels(header)


def has_final_labels(header: Sequence[str]) -> bool:
    """Return whether `header` is that of an export of final labels."""
    return tuple(header[-len(FINAL_LABEL_COLUMNS) :]) == FINAL_LABEL_COLUMNS


def get_parts_by_name(columns: Columns) -> Mapping[str, str]:
    """Return the part that each normalized column name holds, including the names in `columns`."""
    named_parts = {normalize_name(name): part for part, name in asdict(columns).items() if name}
    return _PARTS_BY_NAME | named_parts


def normalize_name(name: str) -> str:
    """Return the column name `name` case-folded, with only its letters and digits."""
    return re.sub(r"[\W_]", "", name[:_MAX_NAME_CHARACTERS].casefold())


def _find_column(
    part: str, header: Sequence[str], names: list[str], user_name: str | None
) -> int | None:
    if user_name is not None:
        indices = _match_name(part, header, names, user_name)
    else:
        tiers = (set(tier.split()) for tier in _DEFAULT_NAMES[part])
        matches = ([index for index, name in enumerate(names) if name in tier] for tier in tiers)
        indices = next(filter(None, matches), [])
    choices = [header[index] for index in indices]
    if len(set(choices)) < len(choices):
        raise FormatError(f"has two columns called {' '.join(choices[0].split())}. Rename one.")
    if len(choices) > 1:
        raise ColumnError(f"More than one column could hold the {part}.", part, choices)
    return indices[0] if indices else None


def _match_name(part: str, header: Sequence[str], names: list[str], user_name: str) -> list[int]:
    normalized_name = normalize_name(user_name)
    indices = [index for index, cell in enumerate(header) if cell == user_name] or [
        index for index, name in enumerate(names) if name == normalized_name
    ]
    if not indices:
        raise ColumnError(f"No column is called {user_name}.", part, [*filter(None, header)])
    return indices
