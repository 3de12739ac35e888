"""Masking the records of cases that await a blind decision."""

from collections.abc import Container

from xai_core.export.json_records import Record

# An allow-list, so that a key added to a record is masked by default. A log entry's `digest` is
# masked because, with it, `chain` could be recomputed for each possible label.
_VISIBLE_KEYS = frozenset(
    ("id", "case", "explained", "status", "number", "time", "reviewer", "chain", "erased")
)


def mask_record(record: Record, blind_ids: Container[str]) -> Record:
    """Return the `record` of a case, a review item or a log entry, with the key `blind`.

    If its `case` is in `blind_ids`, `blind` is true, and every value that could bias a reviewer
    is None.
    """
    if record["case"] not in blind_ids:
        return record | {"blind": False}
    masked = {key: value if key in _VISIBLE_KEYS else None for key, value in record.items()}
    return masked | {"blind": True}
