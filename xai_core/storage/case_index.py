"""Keeping the `case_index` table, on which counts, filters and pages are SQL queries.

Triggers list each changed case in `stale_cases`, and the writing transaction recomputes its rows.
"""

import logging
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

from xai_core.domain.case import Case
from xai_core.domain.concept_counts import get_counts_key
from xai_core.domain.flags import FLAG_BITS
from xai_core.domain.review import ReviewItem
from xai_core.domain.study import Outcome
from xai_core.errors import StorageError
from xai_core.storage.case_repository import CaseRepository
from xai_core.storage.case_rows import decode_case
from xai_core.storage.database import read_setting, write_setting
from xai_core.storage.format_v1 import DECODE_ERRORS, ResultCodec, decode_profile, encode_json
from xai_core.storage.profile_store import get_index_version, invalidate_index, resolve_profile
from xai_core.storage.review_log import select_items

_logger = logging.getLogger(__name__)

STANDALONE_SOURCE = ""

_VERSION_SETTING = "index_version"
_BATCH_SIZE = 1000
_NOTICE_CASE_COUNT = 10_000
_VALUE_COUNT = 23

# For each case, its study rows from the oldest study on, and then its standalone listing.
_SELECT_LISTINGS = """
    WITH batch AS (
        SELECT cases.rowid AS number, cases.*, profiles.json AS settings, counts.key AS counts_key,
               counts.json AS counts
        FROM json_each(?) AS stale
        JOIN cases ON cases.id = stale.value JOIN profiles ON profiles.id = profile
        LEFT JOIN concept_counts AS counts ON counts.case_id = cases.id
        WHERE entailments IS NOT NULL)
    SELECT id, rows.name, seed, text, text_hash, entailments, evidence, rows.true_labels,
           listed_labels, sampled, counts_key, counts, settings, rows.study, position, rank,
           FALSE AS is_standalone, (SELECT rowid FROM studies WHERE name = rows.study) AS age
    FROM batch JOIN study_rows AS rows ON rows.case_id = id
    LEFT JOIN review_samples AS sample ON sample.study = rows.study AND sample.case_id = id
    UNION ALL
    SELECT id, id, seed, text, text_hash, entailments, evidence, true_labels, '[]', 0, counts_key,
           counts, settings, '', number, NULL, TRUE, 0
    FROM batch WHERE name IS NOT NULL OR id IN (SELECT case_id FROM log WHERE case_id = batch.id)
    ORDER BY 1, is_standalone, age, position
"""


class Listing(NamedTuple):
    """The case `case_id` at `position` in `source`. `item` is None if its row is damaged."""

    source: str
    position: int
    case_id: str
    item: ReviewItem | None
    sample_rank: int | None


class CaseIndexer:
    """Recomputes stale rows. `codec` decodes results, and `cases` adds the bundled ones."""

    def __init__(self, cases: CaseRepository, codec: ResultCodec) -> None:
        self._cases = cases
        self._codec = codec

    def is_stale(self, connection: sqlite3.Connection) -> bool:
        """Return whether `connection` has a stale case, or an index of another version."""
        table = "stale_cases" if _has_current_version(connection) else "cases"
        return bool(connection.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone())

    def refresh_index(self, connection: sqlite3.Connection) -> None:
        """Recompute the rows of every stale case, within `connection`'s transaction."""
        if not _has_current_version(connection):
            invalidate_index(connection)
            write_setting(connection, _VERSION_SETTING, get_index_version())
        (stale_count,) = connection.execute("SELECT count(*) FROM stale_cases").fetchone()
        if stale_count >= _NOTICE_CASE_COUNT:
            _logger.warning("Indexing %s stored cases. This can take minutes.", f"{stale_count:,}")
        take_batch = """DELETE FROM stale_cases WHERE case_id IN
                        (SELECT case_id FROM stale_cases LIMIT ?) RETURNING case_id"""
        while case_ids := [row[0] for row in connection.execute(take_batch, (_BATCH_SIZE,))]:
            connection.execute(
                "DELETE FROM case_index WHERE case_id IN (SELECT value FROM json_each(?))",
                (encode_json(case_ids),),
            )
            insert_listings(connection, list(self._iter_listings(connection, case_ids)))
            self._update_assignments(connection, case_ids)

    def _iter_listings(
        self, connection: sqlite3.Connection, case_ids: Sequence[str]
    ) -> Iterator[Listing]:
        rows = connection.execute(_SELECT_LISTINGS, (encode_json(case_ids),)).fetchall()
        load_profile = cache(lambda encoded: resolve_profile(connection, decode_profile(encoded)))
        cases: dict[int, Case] = {}
        for index, row in enumerate(rows):
            with suppress(StorageError, *DECODE_ERRORS):
                case = _store_counts(
                    connection, decode_case(row, load_profile(row[12]), self._codec)
                )
                is_standalone = row[13] == STANDALONE_SOURCE
                cases[index] = self._cases.merge_bundled_case(case) if is_standalone else case
        items = dict(zip(cases, select_items(connection, list(cases.values())), strict=True))
        for index, row in enumerate(rows):
            yield Listing(row[13], row[14], row[0], items.get(index), row[15])

    def _update_assignments(self, connection: sqlite3.Connection, case_ids: Sequence[str]) -> None:
        query = """SELECT DISTINCT case_id FROM assignments
                   WHERE case_id IN (SELECT value FROM json_each(?))"""
        assigned_ids = [row[0] for row in connection.execute(query, (encode_json(case_ids),))]
        cases = self._cases.select_cases(connection, assigned_ids)
        for item in select_items(connection, list(cases.values())):
            pending_keys = encode_json([name.casefold() for name in item.pending_reviewers])
            connection.execute(
                """UPDATE assignments
                   SET is_pending = reviewer_key IN (SELECT value FROM json_each(?))
                   WHERE case_id = ?""",
                (pending_keys, item.case.id),
            )


def insert_listings(connection: sqlite3.Connection, listings: Iterable[Listing]) -> None:
    """Index `listings` in `connection`. Those of one case must be adjacent and in order."""
    rows = []
    for case_id, case_listings in groupby(listings, key=lambda listing: listing.case_id):
        sources: set[str] = set()
        for source, position, _, item, sample_rank in case_listings:
            values = _project_item(item, sample_rank) if item else (None,) * _VALUE_COUNT
            is_first, is_primary = source not in sources, not sources
            rows.append((source, position, case_id, is_first, is_primary, item is None, *values))
            sources.add(source)
    placeholders = ", ".join("?" * (6 + _VALUE_COUNT))
    connection.executemany(f"INSERT INTO case_index VALUES ({placeholders})", rows)


def _is_fitted_text(case: Case) -> bool:
    """Return whether the risk model of `case` was fitted on its text."""
    model = case.profile.risk_model
    return model is not None and model.is_fitted_on(case.text_hash)


def _has_current_version(connection: sqlite3.Connection) -> bool:
    return read_setting(connection, _VERSION_SETTING, "") == get_index_version()


def _store_counts(connection: sqlite3.Connection, case: Case) -> Case:
    """Only a risk model reads the counts, so a profile without one is not tagged."""
    if case.stored_counts is not None or case.profile.risk_model is None:
        return case
    case = replace(case, stored_counts=case.concept_counts)
    row = case.id, get_counts_key(case.profile.taxonomy), encode_json(case.stored_counts)
    connection.execute("REPLACE INTO concept_counts VALUES (?, ?, ?)", row)
    return case


def _project_item(item: ReviewItem, sample_rank: int | None) -> tuple[Any, ...]:
    case, results = item.case, item.case.results
    referenced = case if sample_rank is None else item.apply_reviewed_label().case
    decided_label = item.final_label if item.deciding_entries else None
    agreement = case.headline_agreement
    result_keys = sorted({*results.explanations, *results.findings, *results.unavailable})
    return (
        *Outcome.from_case(referenced),
        referenced.is_misclassified,
        case.is_sampled,
        case.is_explained,
        item.flag_mask & ~FLAG_BITS["low_agreement"],
        -item.priority,
        case.prediction.margin,
        item.acceptance_risk,
        _is_fitted_text(case),
        case.is_misclassified if case.true_label else None,
        sample_rank,
        bool(item.pending_reviewers),
        item.review_status,
        decided_label != item.model_verdict if decided_label else None,
        decided_label != case.true_label if decided_label and case.true_label else None,
        agreement and agreement.adjusted,
        agreement and case.profile.fingerprint,
        encode_json(result_keys) if case.is_explained else None,
    )
