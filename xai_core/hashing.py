"""Digests that identify texts, cases, cache entries and log entries. Part of database format 1."""

import hashlib
import json


def compute_digest(*parts: object) -> str:
    """Return the hexadecimal SHA-256 of the JSON array `parts`, with object keys sorted."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def hash_text(text: str) -> str:
    """Return the hexadecimal SHA-256 of `text` encoded as UTF-8."""
    return hashlib.sha256(text.encode()).hexdigest()
