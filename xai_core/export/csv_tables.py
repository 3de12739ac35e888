"""A study's cases and the review log as CSV."""

import csv
import io
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain

from xai_core.domain.case import Case
from xai_core.domain.review import LogEntry
from xai_core.domain.taxonomy import Taxonomy
from xai_core.export.blinding import mask_record
from xai_core.export.json_records import build_entry_record, build_study_case_record
from xai_core.readers.escapes import escape_formula

_BYTE_ORDER_MARK = "\ufeff"  # without it, Excel does not decode the file as UTF-8
_CASE_COLUMNS = (
    *("id", "case", "true_labels", "listed_labels"),
    *("label", "adjusted_agreement", "flags"),
)
_LOG_COLUMNS = (
    *("number", "time", "reviewer", "case", "action", "label"),
    *("note", "patterns", "saw_true_label", "erased"),
    *("record", "model_label", "flags", "profile", "model", "revision", "text"),
    *("digest", "chain"),
)


def iter_cases_csv(
    taxonomy: Taxonomy, cases: Iterable[Case], blind_ids: Container[str] = ()
) -> Iterator[str]:
    """Yield a header with the score columns of `taxonomy`, then a CSV row for each of `cases`.

    A case in `blind_ids` has only its identifiers and its text.
    """
    class_keys = [category.key for category in taxonomy.scored_classes]
    header = [*_CASE_COLUMNS, *(f"score_{key}" for key in class_keys), "text", "error_risk"]
    return iter_csv(header, (_build_case_row(case, class_keys, blind_ids) for case in cases))


def format_cases_csv(
    taxonomy: Taxonomy, cases: Iterable[Case], blind_ids: Container[str] = ()
) -> str:
    """Return `cases`, classified under `taxonomy`, as a CSV document with `blind_ids` masked."""
    return "".join(iter_cases_csv(taxonomy, cases, blind_ids))


def iter_log_csv(entries: Iterable[LogEntry], blind_ids: Container[str] = ()) -> Iterator[str]:
    """Yield the header, then a CSV row for each of the log `entries`, with `blind_ids` masked."""
    return iter_csv(_LOG_COLUMNS, (_build_log_row(entry, blind_ids) for entry in entries))


def format_log_csv(entries: Iterable[LogEntry], blind_ids: Container[str] = ()) -> str:
    """Return the log `entries` as a CSV document, with those on `blind_ids` masked."""
    return "".join(iter_log_csv(entries, blind_ids))


def _build_case_row(
    case: Case, class_keys: Sequence[str], blind_ids: Container[str]
) -> list[object]:
    record = mask_record(build_study_case_record(case), blind_ids)
    scores = map((record["scores"] or {}).get, class_keys)
    return [*map(record.get, _CASE_COLUMNS), *scores, case.text, record["error_risk"]]


def _build_log_row(entry: LogEntry, blind_ids: Container[str]) -> list[object]:
    record = mask_record(build_entry_record(entry), blind_ids)
    record["patterns"] = [
        f"{key} {'confirmed' if is_confirmed else 'rejected'}"
        for key, is_confirmed in (record["patterns"] or {}).items()
    ]
    if snapshot := record["seen"]:
        record |= {
            "record": snapshot["name"],
            "model_label": snapshot["label"],
            "flags": [flag["name"] for flag in snapshot["flags"]],
            "profile": snapshot["profile"]["name"],
            "model": snapshot["profile"]["checkpoint"]["id"],
            "revision": snapshot["profile"]["checkpoint"]["revision"],
            "text": snapshot["text"],
        }
    return [record.get(column) for column in _LOG_COLUMNS]


def iter_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Yield a CSV line for `header` and for each of `rows`. No text in them is a formula."""
    buffer = io.StringIO()
    buffer.write(_BYTE_ORDER_MARK)
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    for row in chain([header], rows):
        writer.writerow(map(_format_cell, row))
        yield buffer.getvalue()
        buffer.seek(0)
        buffer.truncate()


def _format_cell(value: object) -> object:
    """Join a list, and prefix an apostrophe to text that a spreadsheet would evaluate."""
    if isinstance(value, list):
        value = "; ".join(value)
    return escape_formula(value) if isinstance(value, str) else value
