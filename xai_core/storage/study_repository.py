"""The user's studies: a manifest, and a row for each input record."""

import logging
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial

from xai_core.domain.case import Case
from xai_core.domain.source_table import SourceTable
from xai_core.domain.study import Outcome, Study, StudyManifest, StudyRecord, StudySummary
from xai_core.errors import StorageError
from xai_core.hashing import hash_text
from xai_core.storage.case_rows import decode_case, describe_damaged_case
from xai_core.storage.database import Database
from xai_core.storage.erasure import redact_study, request_purge
from xai_core.storage.format_v1 import (
    DECODE_ERRORS,
    ResultCodec,
    decode_labels,
    decode_manifest,
    encode_json,
)
from xai_core.storage.profile_store import resolve_profile, save_prefixes
from xai_core.storage.review_log import select_items
from xai_core.storage.source_rows import store_source_table
from xai_core.storage.study_writes import insert_study, update_study, validate_same_study
from xai_core.storage.tombstones import find_tombstones, remove_tombstones

_logger = logging.getLogger(__name__)

_CACHED_STUDY_COUNT = 3

_SELECT_CASES = """
    SELECT id, rows.name, seed, {text}, text_hash, entailments, evidence, rows.true_labels,
           listed_labels, sampled, counts.key, counts.json, study, position
    FROM study_rows AS rows JOIN cases ON id = rows.case_id
    LEFT JOIN concept_counts AS counts ON counts.case_id = id
    WHERE {condition} AND entailments IS NOT NULL ORDER BY position
"""
_SELECT_PROBLEMS = """SELECT name, problem FROM study_rows INDEXED BY rows_with_problem
                      WHERE study = ? AND problem IS NOT NULL ORDER BY position"""
_FROM_SAMPLE = """FROM case_index INDEXED BY index_of_sample
                  WHERE source = ? AND is_sampled AND is_explained"""


class StudyRepository:
    """Reads and writes the studies in `database`, decoding their results with `codec`."""

    def __init__(self, database: Database, codec: ResultCodec) -> None:
        self._database = database
        self._codec = codec
        # Keyed by revision, which triggers change whenever a study's rows or results do.
        self._get_cached_study = lru_cache(_CACHED_STUDY_COUNT)(
            lambda name, _revision, text: self._load_study(name, text)
        )

    def create_study(
        self,
        manifest: StudyManifest,
        records: Sequence[StudyRecord],
        table: SourceTable | None = None,
        *,
        restore_erased: bool,
    ) -> str:
        """Store `manifest`, `records` and their input `table`, or update the same study.

        A record whose text was erased is stored as erased, unless `restore_erased` is set.

        Returns:
            The stored study's name, which differs if it was that of an erased record.

        Raises:
            InputError: A study with this name has other records or settings.
        """
        with self._database.begin_write() as connection:
            if existing := _find_manifest(connection, manifest.name):
                update_study(connection, existing, manifest, records)
                save_prefixes(connection, manifest.profile)
                store_source_table(connection, manifest.name, records, table)
                return manifest.name
            keys = {
                record.case_id: (record.case_id, hash_text(record.text))
                for record in records
                if record.case_id
            }
            tombstones = find_tombstones(
                connection, (key for pair in keys.values() for key in pair)
            )
            if restore_erased:
                remove_tombstones(connection, tombstones)
                tombstones = set()
            erased_ids = {case_id for case_id in keys if not tombstones.isdisjoint(keys[case_id])}
            insert_study(connection, manifest, records, erased_ids)
            store_source_table(connection, manifest.name, records, table)
            erased_names = [record.name for record in records if record.case_id in erased_ids]
            return redact_study(connection, manifest.name, erased_names)

    def validate_update(self, manifest: StudyManifest, records: Sequence[StudyRecord]) -> None:
        """Raise what `create_study` would for `manifest` and `records`, without writing."""
        with self._database.begin_read() as connection:
            if existing := _find_manifest(connection, manifest.name):
                validate_same_study(connection, existing, manifest, records)

    def list_names(self) -> list[str]:
        """Return the names of all studies, newest first, including damaged ones."""
        rows = self._database.fetch_rows("SELECT name FROM studies ORDER BY rowid DESC")
        return [name for (name,) in rows]

    def list_manifests(self) -> list[StudyManifest]:
        """Return the manifests, newest first. A damaged one is logged and skipped."""
        manifests = []
        query = "SELECT name, plan FROM studies ORDER BY rowid DESC"
        for name, encoded in self._database.fetch_rows(query):
            try:
                manifests.append(_decode_manifest(name, encoded))
            except StorageError as error:
                _logger.warning("%s", error)
        return manifests

    def find_study(self, name: str, *, include_texts: bool = True) -> Study | None:
        """Return the study `name`. Without `include_texts`, every case's text is empty."""
        revision, text = self._find_revision(name), "text" if include_texts else "''"
        return None if revision is None else self._get_cached_study(name, revision, text)

    def find_manifest(self, name: str) -> StudyManifest | None:
        """Return the manifest of the study `name`."""
        with self._database.begin_read() as connection:
            return _find_manifest(connection, name)

    def find_cases(self, keys: Sequence[tuple[str, int]]) -> dict[tuple[str, int], Case]:
        """Return the intact, classified case at each (study name, position) of `keys`."""
        condition = "(study, position) IN (SELECT value ->> 0, value ->> 1 FROM json_each(?))"
        query, cases = _SELECT_CASES.format(text="text", condition=condition), {}
        with self._database.begin_read() as connection:
            find_manifest = cache(partial(_find_manifest, connection))
            for row in connection.execute(query, (encode_json(keys),)):
                with suppress(StorageError, *DECODE_ERRORS):
                    if manifest := find_manifest(row[-2]):
                        cases[row[-2:]] = decode_case(row[:-2], manifest.profile, self._codec)
        return cases

    def list_agreements(self, name: str) -> list[float]:
        """Return the adjusted agreements of the explained sample of the study `name`."""
        with self._database.begin_indexed_read() as connection:
            query = f"SELECT agreement {_FROM_SAMPLE} AND agreement IS NOT NULL"
            return [agreement for (agreement,) in connection.execute(query, (name,))]

    def find_summary(self, name: str) -> StudySummary | None:
        """Return the counts of the study `name`, without loading any case."""
        with self._database.begin_indexed_read() as connection:
            if (manifest := _find_manifest(connection, name)) is None:
                return None
            outcomes = connection.execute(
                """SELECT true_label, label, is_label_listed, is_multi_label, is_single_label,
                       has_reviewed_label, count(*)
                   FROM case_index WHERE source = ? AND is_damaged = 0
                   GROUP BY 1, 2, 3, 4, 5, 6""",
                (name,),
            ).fetchall()
            query = f"SELECT result_keys, count(*) {_FROM_SAMPLE} GROUP BY 1"
            sample = connection.execute(query, (name,)).fetchall()
            problems = connection.execute(_SELECT_PROBLEMS, (name,)).fetchall()
            damaged_rows = connection.execute(
                """SELECT name, listing.case_id FROM case_index AS listing
                   JOIN study_rows AS rows ON study = source AND rows.position = listing.position
                   WHERE source = ? AND is_damaged = 1""",
                (name,),
            )
            problems += (_report_damaged_row(*row) for row in damaged_rows)
        return StudySummary(
            manifest=manifest,
            outcome_counts={
                Outcome._make((*row[:2], *map(bool, row[2:-1]))): row[-1] for row in outcomes
            },
            problems=tuple(problems),
            explained_count=sum(count for _, count in sample),
            checked_count=sum(
                count for keys, count in sample if {*decode_labels(keys)} >= {*manifest.checks}
            ),
        )

    def find_reviewed_cases(self, study: Study) -> dict[int, Case]:
        """Return the cases of `study`'s review sample that gain a reference label, by index."""
        with self._database.begin_read() as connection:
            query = "SELECT case_id FROM review_samples WHERE study = ?"
            if not (case_ids := {row[0] for row in connection.execute(query, (study.name,))}):
                return {}
            cases = {index: case for index, case in enumerate(study.cases) if case.id in case_ids}
            items = select_items(connection, list(cases.values()))
        reviewed = zip(cases, (item.apply_reviewed_label().case for item in items), strict=True)
        return {index: case for index, case in reviewed if case.has_reviewed_label}

    def get_unclassified_texts(self, name: str) -> dict[str, str]:
        """Return the unclassified texts of the study `name` by case ID, in source order."""
        query = """SELECT id, text FROM study_rows JOIN cases ON id = case_id
                   WHERE study = ? AND entailments IS NULL ORDER BY position"""
        return dict(self._database.fetch_rows(query, name))

    def get_texts(self, case_ids: Iterable[str]) -> dict[str, str]:
        """Return the text of each of `case_ids` that is still stored."""
        query = "SELECT id, text FROM cases WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self._database.fetch_rows(query, encode_json(list(case_ids))))

    def mark_sampled(self, name: str, cases: Iterable[Case]) -> None:
        """Add `cases` to the sample of the study `name`."""
        with self._database.begin_write() as connection:
            connection.executemany(
                """UPDATE study_rows INDEXED BY rows_by_case SET sampled = 1
                   WHERE study = ? AND case_id = ? AND name = ? AND NOT sampled""",
                ((name, case.id, case.name) for case in cases),
            )

    def mark_record_failed(self, name: str, case_id: str, problem: str) -> list[str]:
        """Record `problem` for `case_id` in the study `name`, and return the records' IDs."""
        with self._database.begin_write() as connection:
            rows = connection.execute(
                """UPDATE study_rows INDEXED BY rows_by_case SET case_id = NULL, problem = ?
                   WHERE study = ? AND case_id = ? RETURNING name""",
                (problem, name, case_id),
            ).fetchall()
            _delete_unreferenced_cases(connection, [case_id])
        return [record_name for (record_name,) in rows]

    def delete_study(self, name: str) -> None:
        """Delete the study `name`, and its cases unless they are referenced elsewhere."""
        with self._database.begin_write() as connection:
            query = "SELECT case_id FROM study_rows WHERE study = ?"
            case_ids = [case_id for (case_id,) in connection.execute(query, (name,))]
            connection.execute("DELETE FROM studies WHERE name = ?", (name,))
            _delete_unreferenced_cases(connection, case_ids)
            request_purge(connection)

    def _find_revision(self, name: str) -> int | None:
        with self._database.begin_indexed_read() as connection:
            row = connection.execute(
                "SELECT revision FROM studies WHERE name = ?", (name,)
            ).fetchone()
        return row[0] if row else None

    def _load_study(self, name: str, text: str) -> Study | None:
        with self._database.begin_read() as connection:
            if (manifest := _find_manifest(connection, name)) is None:
                return None
            query = _SELECT_CASES.format(text=text, condition="study = ?")
            rows = connection.execute(query, (name,)).fetchall()
            problems = connection.execute(_SELECT_PROBLEMS, (name,)).fetchall()
        cases = []
        for row in rows:
            try:
                cases.append(decode_case(row[:-2], manifest.profile, self._codec))
            except DECODE_ERRORS:
                problems.append(_report_damaged_row(row[1], row[0]))
        return Study(manifest=manifest, cases=tuple(cases), problems=tuple(problems))


def _report_damaged_row(record_name: str, case_id: str) -> tuple[str, str]:
    _logger.warning("%s", message := describe_damaged_case(case_id))
    return record_name, message


def _decode_manifest(name: str, encoded: str) -> StudyManifest:
    try:
        return decode_manifest(encoded)
    except DECODE_ERRORS as error:
        raise StorageError(
            f"The stored study '{name}' is damaged. Remove it with 'xai-audit study delete'."
        ) from error


def _find_manifest(connection: sqlite3.Connection, name: str) -> StudyManifest | None:
    row = connection.execute("SELECT plan FROM studies WHERE name = ?", (name,)).fetchone()
    if row is None:
        return None
    manifest = _decode_manifest(name, row[0])
    return replace(manifest, profile=resolve_profile(connection, manifest.profile))


def _delete_unreferenced_cases(connection: sqlite3.Connection, case_ids: Sequence[str]) -> None:
    connection.execute(
        """DELETE FROM cases WHERE id IN (SELECT value FROM json_each(?)) AND name IS NULL
           AND NOT EXISTS (SELECT 1 FROM study_rows WHERE case_id = cases.id)
           AND NOT EXISTS (SELECT 1 FROM review_samples WHERE case_id = cases.id)
           AND NOT EXISTS (SELECT 1 FROM log WHERE case_id = cases.id)""",
        (encode_json(case_ids),),
    )
