"""Abstracts with clean text, unique IDs and labels, built from a parser's records."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

from xai_core.domain.abstract import Abstract
from xai_core.domain.source_table import SourceRow, SourceTable
from xai_core.hashing import hash_text
from xai_core.readers.cells import build_text_cells
from xai_core.readers.cleanup import clean_record
from xai_core.readers.labels import parse_labels
from xai_core.readers.record import (
    FormatError,
    ParsedFile,
    Record,
    format_items,
    prefix_format_errors,
)
from xai_core.text.normalization import normalize_text, replace_surrogates


@dataclass(frozen=True)
class Reading:
    """The result of reading one file.

    Attributes:
        abstracts: The records that have an abstract, in file order, with unique IDs.
        without_abstract: The IDs of the other records.
        format_name: The detected format, such as "RIS".
        warnings: One sentence for each problem that did not stop the reading.
        column_names: The distinct names that `Columns` can select. Empty for a citation format.
        load_table: Builds `table`. Without it, the table has the texts of `abstracts`.
    """

    abstracts: tuple[Abstract, ...]
    without_abstract: tuple[str, ...] = ()
    format_name: str = ""
    warnings: tuple[str, ...] = ()
    column_names: tuple[str, ...] = ()
    load_table: Callable[[], SourceTable] | None = field(default=None, compare=False, repr=False)

    @cached_property
    def table(self) -> SourceTable:
        """Every record with all of its columns. The first access parses the file again.

        Raises:
            InputError: The table has too many cells.
        """
        if self.load_table:
            return self.load_table()
        ids = [*(abstract.id for abstract in self.abstracts), *self.without_abstract]
        records = [Record(abstract.text) for abstract in self.abstracts]
        records += [Record("")] * len(self.without_abstract)
        return _build_table(ParsedFile(self.format_name, records), ids, self.abstracts, "")

    @property
    def summary(self) -> str:
        """One line with the record count, the format and the warnings."""
        record_count = len(self.abstracts) + len(self.without_abstract)
        counts = f"Read {record_count:,} {'record' if record_count == 1 else 'records'}"
        if missing_ids := self.without_abstract:
            counts += f"; {len(missing_ids):,} had no abstract: {', '.join(missing_ids)}"
        format_sentences = [f"Format: {self.format_name}."] if self.format_name else []
        return " ".join([f"{counts}.", *format_sentences, *self.warnings])


def build_reading(parsed_file: ParsedFile, file_name: str = "The file") -> Reading:
    """Clean the records of `parsed_file`, and report its duplicate IDs and texts.

    `file_name` starts the message of an error in loading the reading's table.

    Raises:
        FormatError: No record has an abstract.
    """
    records = parsed_file.records
    file_ids = [
        normalize_text(replace_surrogates(record.id)) or f"record-{number}"
        for number, record in enumerate(records, start=1)
    ]
    unique_ids = _deduplicate_ids(file_ids)
    # The label cell of a row with no text, such as a total, says nothing about the numbering.
    label_cells = [record.label if record.abstract or record.title else "" for record in records]
    record_labels = parse_labels(list(map(replace_surrogates, label_cells)))
    abstracts, without_abstract = [], []
    for record, record_id, labels in zip(records, unique_ids, record_labels, strict=True):
        text, left_out = clean_record(record)
        if text:
            abstracts.append(Abstract(record_id, text, labels, left_out))
        else:
            without_abstract.append(record_id)
    if not abstracts:
        raise FormatError(
            f"has no abstract in its {len(records):,} {parsed_file.format_name} "
            f"{'record' if len(records) == 1 else 'records'}. Export it with the abstracts."
        )
    warnings = list(parsed_file.warnings)
    id_pairs = zip(file_ids, unique_ids, strict=True)
    if renamed_ids := [f"{old} to {new}" for old, new in id_pairs if old != new]:
        warnings.append(f"Repeated IDs were renamed: {format_items(renamed_ids)}.")
    if groups := _find_duplicate_texts(abstracts):
        warnings.append(f"Records with the same text were all kept: {format_items(groups, '; ')}.")
    return Reading(
        tuple(abstracts),
        tuple(without_abstract),
        parsed_file.format_name,
        tuple(warnings),
        tuple(dict.fromkeys(filter(str.strip, parsed_file.column_names))),
        partial(_build_table, parsed_file, unique_ids, abstracts, file_name),
    )


def _build_table(
    parsed_file: ParsedFile, ids: Sequence[str], abstracts: Sequence[Abstract], file_name: str
) -> SourceTable:
    with prefix_format_errors(file_name):
        load_cells = parsed_file.load_cells
        cells = load_cells() if load_cells else build_text_cells(parsed_file.records)
    hashes = {abstract.id: hash_text(replace_surrogates(abstract.text)) for abstract in abstracts}
    rows = tuple(
        SourceRow(record_id, _make_encodable(values), hashes.get(record_id))
        for record_id, values in zip(ids, cells.rows, strict=True)
    )
    return SourceTable(
        _make_encodable(cells.columns),
        rows,
        parsed_file.format_name,
        cells.abstract_index,
        cells.title_index,
    )


def _make_encodable(values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(value if value.isascii() else replace_surrogates(value) for value in values)


def _deduplicate_ids(file_ids: list[str]) -> list[str]:
    """Append -2, -3, ... to each repeat of an ID, skipping IDs that the file uses."""
    used_ids = set(file_ids)
    if len(used_ids) == len(file_ids):
        return file_ids
    last_suffixes: dict[str, int] = {}
    unique_ids = []
    for file_id in file_ids:
        unique_id = file_id
        if file_id in last_suffixes:
            while unique_id in used_ids:
                last_suffixes[file_id] += 1
                unique_id = f"{file_id}-{last_suffixes[file_id]}"
            used_ids.add(unique_id)
        last_suffixes.setdefault(file_id, 1)
        unique_ids.append(unique_id)
    return unique_ids


def _find_duplicate_texts(abstracts: Sequence[Abstract]) -> list[str]:
    ids_by_text = defaultdict(list)
    for abstract in abstracts:
        ids_by_text[abstract.text].append(abstract.id)
    return [format_items(ids, " = ") for ids in ids_by_text.values() if len(ids) > 1]
