"""The `cases` table's rows, shared by the case and study repositories."""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from xai_core.domain.case import Case
from xai_core.domain.concept_counts import ConceptCounts, get_counts_key
from xai_core.domain.profile import Profile
from xai_core.domain.results import NO_RESULTS
from xai_core.hashing import compute_digest, hash_text
from xai_core.storage.format_v1 import (
    ResultCodec,
    decode_labels,
    decode_prediction,
    encode_json,
    serialize_profile,
)
from xai_core.storage.profile_store import save_prefixes

_COUNTS_DECODER = msgspec.json.Decoder(ConceptCounts)


def insert_texts(
    connection: sqlite3.Connection, profile: Profile, seed: int, texts: Iterable[tuple[str, str]]
) -> None:
    """Insert each new (case ID, text) of `texts` in `connection`, under `profile` and `seed`."""
    save_prefixes(connection, profile)
    serialized = serialize_profile(profile)
    profile_id = compute_digest(serialized)[:16]
    connection.execute(
        "INSERT OR IGNORE INTO profiles VALUES (?, ?)", (profile_id, encode_json(serialized))
    )
    connection.executemany(
        "INSERT OR IGNORE INTO cases (id, profile, seed, text_hash, text) VALUES (?, ?, ?, ?, ?)",
        ((case_id, profile_id, seed, hash_text(text), text) for case_id, text in texts),
    )


def decode_case(row: Sequence[Any], profile: Profile, codec: ResultCodec) -> Case:
    """Decode `row`, a case of `profile`, with `codec`. A damaged one raises DECODE_ERRORS."""
    case_id, name, seed, text, text_hash, outputs, results, true, listed, is_sampled = row[:10]
    counts_key, counts = row[10:12]
    has_counts = counts_key == get_counts_key(profile.taxonomy)
    return Case(
        id=case_id,
        name=name,
        text=text,
        text_hash=text_hash,
        profile=profile,
        seed=seed,
        prediction=decode_prediction(profile.taxonomy, outputs),
        results=codec.decode_results(results, text) if results else NO_RESULTS,
        true_labels=decode_labels(true),
        listed_labels=decode_labels(listed),
        is_sampled=bool(is_sampled),
        stored_counts=_COUNTS_DECODER.decode(counts) if has_counts else None,
    )


def describe_damaged_case(case_id: str) -> str:
    """Return the message for the undecodable row of `case_id`."""
    return (
        f"The stored case {case_id} is damaged. Remove it with 'xai-audit review erase {case_id}'."
    )
