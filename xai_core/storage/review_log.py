"""The review log: append-only, hash-chained, and verifiable after an erasure."""

import logging
import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from xai_core.domain.case import Case
from xai_core.domain.review import (
    ERASE,
    UNDO,
    Assignment,
    LogEntry,
    LogVerification,
    ReviewAnnotation,
    ReviewItem,
    find_latest_entry,
    group_histories,
)
from xai_core.errors import ErasedError, InputError, StorageError
from xai_core.hashing import compute_digest
from xai_core.storage.database import Database
from xai_core.storage.format_v1 import (
    DECODE_ERRORS,
    ResultCodec,
    decode_annotation,
    decode_snapshot,
    encode_annotation,
    encode_json,
)

_logger = logging.getLogger(__name__)

_INITIAL_CHAIN = "0" * 64
_PAGE_SIZE = 200
_DAMAGED_ANNOTATION = ReviewAnnotation(note="(The contents of this entry are damaged.)")
_SELECT_ENTRIES = """SELECT log.*, remarks, {columns}
                     FROM log LEFT JOIN log_contents USING (number)"""


class ReviewLog:
    """The log in `database`. `codec` encodes the snapshot of each reviewed case."""

    def __init__(self, database: Database, codec: ResultCodec) -> None:
        self._database = database
        self._codec = codec

    def append_entry(
        self,
        item: ReviewItem,
        reviewer: str,
        action: str,
        label: str | None,
        annotation: ReviewAnnotation,
        *,
        is_blind: bool = False,
        is_once: bool = False,
    ) -> LogEntry:
        """Record `reviewer`'s `action`, `label` and `annotation`, with a snapshot of `item`.

        Args:
            is_blind: Whether the reviewer saw only the text.
            is_once: If `reviewer` has made an entry on the case since `item` was loaded, return
                that entry and record nothing.
        """
        case_id, snapshot = item.case.id, self._codec.encode_snapshot(item, is_blind=is_blind)
        with self._database.begin_write() as connection:
            if not connection.execute("SELECT 1 FROM cases WHERE id = ?", (case_id,)).fetchone():
                raise ErasedError(f"The case {case_id} has been erased.")
            history = group_histories(select_entries(connection, [case_id])).get(case_id, ())
            latest = find_latest_entry(history, reviewer)
            if action == UNDO and (
                latest is None or latest != find_latest_entry(item.history, reviewer)
            ):
                raise InputError(f"{reviewer} has no entry on the case {case_id} to undo.")
            if is_once and latest and latest not in item.history:
                return latest
            return insert_entry(connection, reviewer, case_id, action, label, annotation, snapshot)

    def get_head(self) -> str | None:
        """Return the digest at the end of the chain, unverified; None if the log is empty."""
        rows = self._database.fetch_rows("SELECT chain FROM log ORDER BY number DESC LIMIT 1")
        return rows[0][0] if rows else None

    def load_items(self, cases: Sequence[Case]) -> list[ReviewItem]:
        """Return `cases` with their histories and assignments."""
        with self._database.begin_read() as connection:
            return select_items(connection, cases)

    def list_entries(self, offset: int = 0, limit: int | None = None) -> list[LogEntry]:
        """Return up to `limit` entries after the first `offset`, without snapshots."""
        query = f"{_SELECT_ENTRIES.format(columns='NULL')} WHERE number > ? ORDER BY number LIMIT ?"
        rows = self._database.fetch_rows(query, offset, -1 if limit is None else limit)
        return list(map(_decode_entry, rows))

    def count_entries(self) -> int:
        """Return the number of entries."""
        return self._database.fetch_rows("SELECT coalesce(max(number), 0) FROM log")[0][0]

    def iter_entries(self) -> Iterator[LogEntry]:
        """Yield every entry with its snapshot. A slow consumer holds no lock between pages."""
        query = f"{_SELECT_ENTRIES.format(columns='seen')} WHERE number > ? ORDER BY number LIMIT ?"
        last_number = 0
        while rows := self._database.fetch_rows(query, last_number, _PAGE_SIZE):
            yield from map(_decode_entry, rows)
            last_number = rows[-1][0]

    def verify_chain(self, head: str | None = None) -> LogVerification:
        """Recompute every digest. `head`, from an earlier verification, must be in the chain.

        Raises:
            StorageError: An entry is missing or altered, or there is no database.
        """
        self._database.require_file()
        previous, count, erased_count = _INITIAL_CHAIN, 0, 0
        has_head = head in (None, _INITIAL_CHAIN)
        missing: dict[str, list[int]] = {}  # entries without contents, until their case's erasure
        with self._database.begin_read() as connection:
            rows = connection.execute(
                f"{_SELECT_ENTRIES.format(columns='seen, salt')} ORDER BY number"
            )
            for count, (*header, chain, annotation, snapshot, salt) in enumerate(rows, start=1):
                number, _, _, case_id, action, _, content_digest = header
                if number != count:
                    raise _create_verification_error(count, "is missing")
                if not _matches_digest(chain, previous, *header):
                    raise _create_verification_error(number, "has been changed")
                if salt is None:
                    missing.setdefault(case_id, []).append(number)
                elif not _matches_digest(content_digest, salt, annotation, snapshot):
                    raise _create_verification_error(number, "has had its contents changed")
                if action == ERASE:
                    erased_count += len(missing.pop(case_id, ()))
                previous, has_head = chain, has_head or chain == head
        if missing:
            number = min(min(missing.values()))
            raise _create_verification_error(number, "has lost its contents, with no erasure")
        if not has_head:
            raise StorageError("The log does not hold that head: it has been cut or rewritten.")
        return LogVerification(count, erased_count, previous)


def select_entries(connection: sqlite3.Connection, case_ids: Sequence[str]) -> list[LogEntry]:
    """Return the entries in `connection` for `case_ids`, in order and without snapshots."""
    query = f"""{_SELECT_ENTRIES.format(columns="NULL")}
                WHERE case_id IN (SELECT value FROM json_each(?)) ORDER BY number"""
    return list(map(_decode_entry, connection.execute(query, (encode_json(case_ids),))))


def select_items(connection: sqlite3.Connection, cases: Sequence[Case]) -> list[ReviewItem]:
    """Return `cases` with their histories and assignments in `connection`."""
    case_ids = [case.id for case in cases]
    histories = group_histories(select_entries(connection, case_ids))
    assignments: dict[str, tuple[Assignment, ...]] = {}
    query = """SELECT case_id, reviewer, min(after_number) FROM assignments
               WHERE case_id IN (SELECT value FROM json_each(?)) GROUP BY case_id, reviewer_key"""
    for case_id, reviewer, after_number in connection.execute(query, (encode_json(case_ids),)):
        assignments[case_id] = (*assignments.get(case_id, ()), Assignment(reviewer, after_number))
    return [
        ReviewItem(case, histories.get(case.id, ()), assignments.get(case.id, ())) for case in cases
    ]


def insert_entry(
    connection: sqlite3.Connection,
    reviewer: str,
    case_id: str,
    action: str,
    label: str | None,
    annotation: ReviewAnnotation,
    snapshot: str = "null",
) -> LogEntry:
    """Log `reviewer`'s `action` and `label` on `case_id`, within `connection`'s transaction.

    `annotation` and the JSON text `snapshot` are the entry's erasable contents.
    """
    last_row = connection.execute("SELECT number, chain FROM log ORDER BY number DESC").fetchone()
    last_number, previous = last_row or (0, _INITIAL_CHAIN)
    number, time = last_number + 1, datetime.now(UTC).isoformat(timespec="seconds")
    contents = secrets.token_hex(16), encode_annotation(annotation), snapshot
    header = number, time, reviewer, case_id, action, label, compute_digest(*contents)
    row = *header, compute_digest(previous, *header)
    connection.execute("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
    connection.execute("INSERT INTO log_contents VALUES (?, ?, ?, ?)", (number, *contents))
    return _decode_entry((*row, contents[1], None))


def _decode_entry(row: Sequence[Any]) -> LogEntry:
    number, time, reviewer, case_id, action, label, digest, chain, annotation, snapshot = row
    try:
        annotation = None if annotation is None else decode_annotation(annotation)
        snapshot = snapshot and decode_snapshot(snapshot)
    except DECODE_ERRORS:
        _logger.warning(
            "The contents of log entry %d, for the case %s, are damaged.", number, case_id
        )
        annotation, snapshot = _DAMAGED_ANNOTATION, None
    return LogEntry(
        number=number,
        time=time,
        reviewer=reviewer,
        case_id=case_id,
        action=action,
        label=label,
        digest=digest,
        chain=chain,
        annotation=annotation,
        snapshot=snapshot,
    )


def _matches_digest(expected: str, *columns: object) -> bool:
    has_blob = any(isinstance(column, bytes) for column in columns)
    return not has_blob and compute_digest(*columns) == expected


def _create_verification_error(number: int, problem: str) -> StorageError:
    return StorageError(f"The log does not verify: entry {number} {problem}.")
