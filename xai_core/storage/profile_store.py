"""What a profile has besides its identity: a risk model, and its classes' MeSH prefixes."""

import sqlite3
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

import msgspec

from xai_core.domain.profile import BUILT_IN_PROFILES, Profile
from xai_core.domain.risk import RiskModel
from xai_core.hashing import compute_digest
from xai_core.storage.format_v1 import decode_manifest, encode_json
from xai_core.text.concepts.vocabulary import get_vocabulary_version
lazy from xai_core.readers.taxonomy import load_taxonomy

DATA_DIRECTORY = Path(__file__).parents[1] / "data"
RISK_DIRECTORY = DATA_DIRECTORY / "risk"

# Increment when a rule behind a column of `case_index` changes, so that every row is recomputed.
_INDEX_VERSION = 1


def resolve_profile(connection: sqlite3.Connection, profile: Profile) -> Profile:
    """Return `profile` with its risk model and prefixes: `connection`'s, or else the bundled ones.

    Prefixes that `profile` already has take precedence.
    """
    query = """SELECT (SELECT json FROM risk_models WHERE key = :key),
                      (SELECT json FROM mesh_prefixes WHERE key = :key)"""
    model, prefixes = connection.execute(query, {"key": profile.prediction_key}).fetchone()
    own_prefixes = profile.taxonomy.mesh_prefixes
    return _attach_settings(profile, model, encode_json(own_prefixes) if own_prefixes else prefixes)


def resolve_bundled_profile(profile: Profile) -> Profile:
    """Return `profile` with its bundled risk model and prefixes, if it has any."""
    prefixes = profile.taxonomy.mesh_prefixes
    return _attach_settings(profile, None, encode_json(prefixes) if prefixes else None)


def save_prefixes(connection: sqlite3.Connection, profile: Profile) -> None:
    """Record the prefixes of `profile`, if it has any, for all of its cases in `connection`."""
    prefixes = profile.taxonomy.mesh_prefixes
    bare_profile = replace(profile, taxonomy=profile.taxonomy.attach_prefixes({}))
    if prefixes and prefixes != resolve_profile(connection, bare_profile).taxonomy.mesh_prefixes:
        row = profile.prediction_key, encode_json(prefixes)
        connection.execute("REPLACE INTO mesh_prefixes VALUES (?, ?)", row)
        invalidate_index(connection)


def save_risk_model(
    connection: sqlite3.Connection, profile: Profile, model: RiskModel | None
) -> None:
    """Adopt `model` for `profile` in `connection`. None returns to the bundled model, if any."""
    connection.execute("DELETE FROM risk_models WHERE key = ?", (profile.prediction_key,))
    if model:
        row = profile.prediction_key, encode_json(model)
        connection.execute("INSERT INTO risk_models VALUES (?, ?)", row)
    invalidate_index(connection)


def invalidate_index(connection: sqlite3.Connection) -> None:
    """Mark every classified case in `connection` as stale, and every study as changed."""
    connection.execute(
        "INSERT OR IGNORE INTO stale_cases SELECT id FROM cases WHERE entailments IS NOT NULL"
    )
    connection.execute("UPDATE studies SET revision = random()")


@cache
def get_index_version() -> str:
    """Return a digest of all that the index depends on outside the database."""
    models = [path.read_text("utf-8") for path in sorted(RISK_DIRECTORY.glob("*.json"))]
    return compute_digest(_INDEX_VERSION, get_vocabulary_version(), models)[:16]


@lru_cache(maxsize=64)
def _attach_settings(
    profile: Profile, encoded_model: str | None, encoded_prefixes: str | None
) -> Profile:
    name = _get_built_in_names().get(profile.prediction_key)
    if encoded_model is None and name and (path := RISK_DIRECTORY / f"{name}.json").exists():
        encoded_model = path.read_text("utf-8")
    if encoded_prefixes:
        prefixes = msgspec.json.decode(encoded_prefixes, type=dict[str, tuple[str, ...]])
    else:
        prefixes = _find_built_in_prefixes(profile)
    return replace(
        profile,
        taxonomy=profile.taxonomy.attach_prefixes(prefixes),
        risk_model=msgspec.json.decode(encoded_model, type=RiskModel) if encoded_model else None,
    )


def _find_built_in_prefixes(profile: Profile) -> dict[str, tuple[str, ...]]:
    """Cases stored under a built-in taxonomy get its prefixes, whatever their model."""
    taxonomy = profile.taxonomy
    if (
        taxonomy.name in BUILT_IN_PROFILES
        and (built_in := load_taxonomy(taxonomy.name)) == taxonomy
    ):
        return built_in.mesh_prefixes
    return {}


@cache
def _get_built_in_names() -> dict[str, str]:
    """Return the names of the built-in profiles by prediction key."""
    names = {}
    for name in BUILT_IN_PROFILES:
        with (DATA_DIRECTORY / "studies" / f"{name}.jsonl").open("rb") as file:
            names[decode_manifest(file.readline()).profile.prediction_key] = name
    return names
