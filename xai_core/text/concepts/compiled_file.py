"""The compiled vocabulary's file format: a line of JSON, then three zlib-compressed text tables."""

import hashlib
import json
import zlib
from dataclasses import dataclass
from pathlib import Path

from xai_core.errors import InputError

FORMAT_VERSION = 1

_FORMAT_NAME = "xai-audit-mesh"
_MAX_HEADER_BYTES = 1024
_TABLE_SEPARATOR = "\n\n"


@dataclass(frozen=True, slots=True)
class Header:
    """The MeSH `release`, such as "2024", and the SHA-256 `digest` of the tables."""

    release: str
    digest: str


@dataclass(frozen=True, slots=True)
class Tables:
    """The contents of a compiled file, as unparsed rows, which load fastest.

    Attributes:
        descriptor_rows: The ID, name and tree numbers of each descriptor, joined by tabs.
        term_keys: The key of each term, sorted.
        descriptor_indices: For each of `term_keys`, a decimal index into `descriptor_rows`.
    """

    descriptor_rows: list[str]
    term_keys: list[str]
    descriptor_indices: list[str]


def encode_file(release: str, tables: Tables) -> bytes:
    """Return the compiled file that holds `tables` of the MeSH release `release`."""
    columns = (tables.descriptor_rows, tables.term_keys, tables.descriptor_indices)
    body = _TABLE_SEPARATOR.join("\n".join(rows) for rows in columns).encode()
    header = {
        "format": _FORMAT_NAME,
        "format_version": FORMAT_VERSION,
        "release": release,
        "digest": hashlib.sha256(body).hexdigest(),
    }
    return json.dumps(header).encode() + b"\n" + zlib.compress(body)


def read_header(path: Path) -> Header:
    """Return the header of the compiled file at `path`, without reading its tables.

    Raises:
        InputError: The file is unreadable, of another format, or of another format version.
    """
    first_line = _read_bytes(path, _MAX_HEADER_BYTES).partition(b"\n")[0]
    try:
        fields = json.loads(first_line)
        header = Header(str(fields["release"]), str(fields["digest"]))
        is_supported = (fields["format"], fields["format_version"]) == (
            _FORMAT_NAME,
            FORMAT_VERSION,
        )
    except (ValueError, KeyError, TypeError) as error:
        raise _create_error(path, "is not a compiled vocabulary") from error
    if not is_supported:
        raise _create_error(path, "was compiled by another version of xai-audit")
    return header


def read_tables(path: Path) -> Tables:
    """Return the tables of the compiled file at `path`.

    Raises:
        InputError: The header is invalid, or the tables are truncated or corrupt.
    """
    read_header(path)
    try:
        body = zlib.decompress(_read_bytes(path).partition(b"\n")[2]).decode()
        rows, keys, indices = (table.split("\n") for table in body.split(_TABLE_SEPARATOR))
    except (zlib.error, ValueError) as error:
        raise _create_error(path, "is truncated or corrupt") from error
    return Tables(rows, keys, indices)


def _read_bytes(path: Path, byte_count: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(byte_count)
    except OSError as error:
        raise _create_error(path, f"cannot be read ({error.strerror})") from error


def _create_error(path: Path, problem: str) -> InputError:
    return InputError(
        f"The MeSH file {path} {problem}. Set XAI_AUDIT_MESH to a newly compiled file, or unset it."
    )
