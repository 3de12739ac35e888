"""Cases: the user's database layered over the bundled results."""

import logging
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from xai_core.domain.abstract import PASTED_ID, Abstract
from xai_core.domain.case import Case
from xai_core.domain.profile import Profile
from xai_core.domain.results import NO_RESULTS, CaseResults
from xai_core.domain.risk import RiskModel
from xai_core.errors import StorageError
from xai_core.storage.bundled import BundledRepository
from xai_core.storage.case_rows import decode_case, describe_damaged_case, insert_texts
from xai_core.storage.database import Database
from xai_core.storage.format_v1 import (
    DECODE_ERRORS,
    ResultCodec,
    decode_profile,
    encode_json,
    encode_prediction,
)
from xai_core.storage.profile_store import resolve_profile, save_risk_model
from xai_core.storage.tombstones import create_erased_error, find_tombstones, remove_tombstones

_logger = logging.getLogger(__name__)

_SELECT_CASES = """
    SELECT cases.id, coalesce(cases.name, rows.name, cases.id), seed, text, text_hash, entailments,
           evidence, coalesce(nullif(cases.true_labels, '[]'), rows.true_labels, '[]'),
           coalesce(rows.listed_labels, '[]'), 0, counts.key, counts.json, profiles.json
    FROM cases JOIN profiles ON profiles.id = profile
    LEFT JOIN concept_counts AS counts ON counts.case_id = cases.id
    LEFT JOIN study_rows AS rows ON rows.case_id = cases.id
    WHERE entailments IS NOT NULL AND ({condition}) GROUP BY cases.id ORDER BY cases.rowid
"""


class CaseRepository:
    """Reads and writes cases.

    Args:
        database: The user's cases.
        bundled: Supplies the cases and results that `database` lacks.
        codec: Converts results to and from JSON.
        versions: The current version of each algorithm. Results of two versions are never merged.
    """

    def __init__(
        self,
        database: Database,
        bundled: BundledRepository,
        codec: ResultCodec,
        versions: Mapping[str, int],
    ) -> None:
        self._database = database
        self._bundled = bundled
        self._codec = codec
        self._versions = versions

    def find_case(self, key: str) -> Case | None:
        """Return the classified case whose ID or corpus row is `key`. It may lack its text."""
        bundled_case = self._bundled.find_case(key)
        case_id = bundled_case.id if bundled_case else key
        with self._database.begin_read() as connection:
            query = _SELECT_CASES.format(condition="cases.id = ?")
            if row := connection.execute(query, (case_id,)).fetchone():
                return self._decode_row(connection, row)
            return bundled_case and replace(
                bundled_case, profile=resolve_profile(connection, bundled_case.profile)
            )

    def resolve_profile(self, profile: Profile) -> Profile:
        """Return `profile` with its risk model and its classes' MeSH prefixes."""
        with self._database.begin_read() as connection:
            return resolve_profile(connection, profile)

    def set_risk_model(self, profile: Profile, model: RiskModel | None) -> None:
        """Adopt `model` for `profile`, and reassess its cases. None restores the default."""
        with self._database.begin_write() as connection:
            save_risk_model(connection, profile, model)

    def find_cases(self, case_ids: Sequence[str]) -> dict[str, Case]:
        """Return those of `case_ids` that are in the database. A damaged one is logged."""
        with self._database.begin_read() as connection:
            return self.select_cases(connection, case_ids)

    def select_cases(
        self, connection: sqlite3.Connection, case_ids: Sequence[str]
    ) -> dict[str, Case]:
        """Return `find_cases(case_ids)`, within `connection`'s transaction."""
        query = _SELECT_CASES.format(condition="cases.id IN (SELECT value FROM json_each(?))")
        cases = {}
        for row in connection.execute(query, (encode_json(case_ids),)).fetchall():
            try:
                cases[row[0]] = self._decode_row(connection, row)
            except StorageError as error:
                _logger.warning("%s", error)
        return cases

    def list_profiles(self) -> list[Profile]:
        """Return every intact profile under which a case has been stored."""
        profiles = []
        for (encoded,) in self._database.fetch_rows("SELECT json FROM profiles"):
            with suppress(*DECODE_ERRORS):  # reported with each of its cases
                profiles.append(decode_profile(encoded))
        return profiles

    def merge_bundled_case(self, case: Case) -> Case:
        """Return the stored `case`, merged with the bundled case that it copies, if any."""
        if (bundled_case := self._bundled.find_case(case.id)) is None:
            return case
        results = bundled_case.results
        if case.results.is_current(self._versions):
            results = self.merge_results(results, case.results)
        elif not results.is_explained:
            results = case.results
        return replace(bundled_case, text=case.text, profile=case.profile, results=results)

    def merge_user_results(self, bundled_cases: Sequence[Case]) -> tuple[Case, ...] | None:
        """Return `bundled_cases` with the results that users added; None if there are none."""
        copies = self.find_cases([case.id for case in bundled_cases])
        results = {
            case.id: copies[case.id].results
            for case in bundled_cases
            if case.id in copies and copies[case.id].results != case.results
        }
        if not results:
            return None
        return tuple(
            replace(case, results=results[case.id]) if case.id in results else case
            for case in bundled_cases
        )

    def create_case(self, case: Case, source: Abstract | None = None) -> None:
        """Insert `case` if it is new, and merge its results, in one transaction.

        With a `source`, the case takes its ID and labels, and is listed as a standalone case.

        Raises:
            ErasedError: The text has a tombstone.
        """
        with self._database.begin_write() as connection:
            self.insert_case(connection, case)
            if source:
                name = f"{PASTED_ID}-{case.id[:6]}" if source.id == PASTED_ID else source.id
                connection.execute(
                    "UPDATE cases SET name = ?, true_labels = ? WHERE id = ? AND name IS NULL",
                    (name, encode_json(source.true_labels), case.id),
                )

    def insert_case(self, connection: sqlite3.Connection, case: Case) -> None:
        """Insert or merge `case` within `connection`'s transaction, unless its text is erased."""
        if find_tombstones(connection, (case.id, case.text_hash)):
            raise create_erased_error()
        insert_texts(connection, case.profile, case.seed, [(case.id, case.text)])
        self._update_row(connection, case)

    def update_cases(self, cases: Iterable[Case]) -> None:
        """Merge the results of `cases` in one transaction. A case with no row is skipped."""
        with self._database.begin_write() as connection:
            for case in cases:
                self._update_row(connection, case)

    def find_tombstones(self, keys: Iterable[str]) -> set[str]:
        """Return the case IDs and text hashes in `keys` that have a tombstone."""
        with self._database.begin_read() as connection:
            return find_tombstones(connection, keys)

    def is_erased(self, keys: Iterable[str]) -> bool:
        """Return whether any case ID or text hash in `keys` has a tombstone."""
        return bool(self.find_tombstones(keys))

    def remove_tombstones(self, keys: Iterable[str]) -> None:
        """Allow the text of the case IDs and text hashes in `keys` to be stored again."""
        with self._database.begin_write() as connection:
            remove_tombstones(connection, keys)

    def merge_results(self, stored: CaseResults, new: CaseResults) -> CaseResults:
        """Return `stored` with `new`. Stale results are replaced only by a complete new set."""
        other_units = dict(stored.other_units)
        for unit, results in new.other_units.items():
            other_units[unit] = self.merge_results(other_units.get(unit, results), results)
        merged = stored
        if new.explanations:
            if stored.is_current(self._versions) and stored.features == new.features:
                merged = stored.merge_results(new)
            elif new.is_explained:
                merged = new
        return replace(merged, other_units=other_units) if other_units else merged

    def _decode_row(self, connection: sqlite3.Connection, row: Sequence[Any]) -> Case:
        try:
            case = decode_case(
                row, resolve_profile(connection, decode_profile(row[-1])), self._codec
            )
        except DECODE_ERRORS as error:
            raise StorageError(describe_damaged_case(row[0])) from error
        return self.merge_bundled_case(case)

    def _update_row(self, connection: sqlite3.Connection, case: Case) -> None:
        row = connection.execute("SELECT evidence FROM cases WHERE id = ?", (case.id,)).fetchone()
        if row is None:
            return
        connection.execute(
            "UPDATE cases SET entailments = ? WHERE id = ? AND entailments IS NULL",
            (encode_prediction(case.prediction), case.id),
        )
        try:
            stored = self._codec.decode_results(row[0], case.text) if row[0] else NO_RESULTS
        except DECODE_ERRORS as error:
            raise StorageError(describe_damaged_case(case.id)) from error
        if (merged := self.merge_results(stored, case.results)) != stored:
            encoded = encode_json(self._codec.serialize_results(merged))
            connection.execute("UPDATE cases SET evidence = ? WHERE id = ?", (encoded, case.id))
            if merged.is_current(self._versions) and not stored.is_current(self._versions):
                query = "UPDATE cases SET entailments = ? WHERE id = ?"
                connection.execute(query, (encode_prediction(case.prediction), case.id))
