"""Inserting a study, and updating one that is run again."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from xai_core.domain.study import StudyManifest, StudyRecord
from xai_core.errors import InputError
from xai_core.storage.case_rows import insert_texts
from xai_core.storage.erasure import ERASED_SOURCE
from xai_core.storage.format_v1 import decode_labels, encode_json, encode_manifest
from xai_core.storage.tombstones import ERASED_PROBLEM


def insert_study(
    connection: sqlite3.Connection,
    manifest: StudyManifest,
    records: Sequence[StudyRecord],
    erased_ids: set[str],
) -> None:
    """Insert `manifest` and `records` in `connection`, with those of `erased_ids` as erased."""

    def build_row(position: int, record: StudyRecord) -> tuple[object, ...]:
        if record.case_id in erased_ids:
            return (
                manifest.name,
                position,
                f"record-{position + 1}",
                None,
                "[]",
                "[]",
                ERASED_PROBLEM,
            )
        labels = encode_json(record.true_labels), encode_json(record.listed_labels)
        return manifest.name, position, record.name, record.case_id, *labels, record.problem

    connection.execute(
        "INSERT INTO studies (name, plan) VALUES (?, ?)", (manifest.name, encode_manifest(manifest))
    )
    texts = (
        (record.case_id, record.text)
        for record in records
        if record.case_id and record.case_id not in erased_ids
    )
    insert_texts(connection, manifest.profile, manifest.seed, texts)
    connection.executemany(
        """INSERT INTO study_rows
           (study, position, name, case_id, true_labels, listed_labels, problem)
           VALUES (?, ?, ?, ?, ?, ?, ?)""",
        (build_row(position, record) for position, record in enumerate(records)),
    )


def validate_same_study(
    connection: sqlite3.Connection,
    existing: StudyManifest,
    manifest: StudyManifest,
    records: Sequence[StudyRecord],
) -> None:
    """Raise InputError unless `manifest` and `records` describe `connection`'s study `existing`.

    They may differ from it only in labels that were not classes, and have since been mapped.
    """
    if manifest.input_digest == existing.input_digest:
        return
    class_keys = existing.profile.taxonomy.classes_by_key

    def is_same_record(position: int, name: str, case_id: str, encoded_labels: str) -> bool:
        record, labels = records[position], decode_labels(encoded_labels)
        if (record.name, record.case_id, len(record.true_labels)) != (name, case_id, len(labels)):
            return False
        pairs = zip(labels, record.true_labels, strict=True)
        return all(old == new or old not in class_keys for old, new in pairs)

    query = """SELECT position, name, case_id, true_labels FROM study_rows
               WHERE study = ? AND case_id IS NOT NULL"""
    rows = connection.execute(query, (existing.name,)).fetchall()
    has_same_size = rows and len(records) == existing.record_count
    if not (has_same_size and all(is_same_record(*row) for row in rows)):
        raise InputError(
            f"A study named '{existing.name}' has other records or settings. "
            "Choose another name, or delete that one."
        )


def update_study(
    connection: sqlite3.Connection,
    existing: StudyManifest,
    manifest: StudyManifest,
    records: Sequence[StudyRecord],
) -> None:
    """Apply `manifest`, and the labels of `records`, to `connection`'s study `existing`."""
    validate_same_study(connection, existing, manifest, records)
    if manifest.input_digest != existing.input_digest:
        connection.executemany(
            """UPDATE study_rows SET true_labels = ?, listed_labels = ?
               WHERE study = ? AND position = ? AND case_id IS NOT NULL""",
            (
                (
                    encode_json(record.true_labels),
                    encode_json(record.listed_labels),
                    existing.name,
                    position,
                )
                for position, record in enumerate(records)
            ),
        )
    manifest = replace(manifest, record_count=existing.record_count)  # the rows do not change
    if existing.source == ERASED_SOURCE:
        manifest = replace(manifest, source=ERASED_SOURCE, command="")
    connection.execute(
        "UPDATE studies SET plan = ?, revision = random() WHERE name = ?",
        (encode_manifest(manifest), manifest.name),
    )
