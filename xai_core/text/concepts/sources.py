"""Streaming readers of MeSH releases: NLM's descriptor XML, and the bundled TSV table."""

import csv
import gzip
import io
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast
from xml.etree import ElementTree

from xai_core.errors import InputError

_GZIP_MAGIC = b"\x1f\x8b"
_REQUIRED_COLUMNS = ("id", "name", "tree_numbers", "entry_terms")


@dataclass(frozen=True, slots=True)
class Descriptor:
    """A descriptor of a release. `entry_terms` are NLM's synonyms; `extra_terms` are not NLM's."""

    id: str
    name: str
    tree_numbers: list[str]
    entry_terms: list[str]
    extra_terms: list[str]


def read_descriptors(source_path: Path) -> Iterator[Descriptor]:
    """Yield the descriptors of the XML or TSV file at `source_path`, which may be gzipped.

    Raises:
        InputError: The file is unreadable, malformed, or in neither format.
    """
    try:
        with source_path.open("rb") as raw_file:
            is_gzipped = raw_file.peek().startswith(_GZIP_MAGIC)
            file = gzip.GzipFile(fileobj=raw_file) if is_gzipped else raw_file
            is_xml = file.peek(64).lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<")
            yield from (_read_xml if is_xml else _read_tsv)(cast("IO[bytes]", file))
    except (OSError, EOFError, ValueError, csv.Error, zlib.error, ElementTree.ParseError) as error:
        raise InputError(f"Cannot read MeSH descriptors from {source_path}: {error}.") from error


def _read_xml(file: IO[bytes]) -> Iterator[Descriptor]:
    for _, element in ElementTree.iterparse(file):
        if element.tag == "DescriptorRecord":
            yield Descriptor(
                id=_collapse_whitespace(element.findtext("DescriptorUI")),
                name=_collapse_whitespace(element.findtext("DescriptorName/String")),
                tree_numbers=_find_texts(element, "TreeNumberList/TreeNumber"),
                entry_terms=_find_texts(element, "ConceptList/Concept/TermList/Term/String"),
                extra_terms=[],
            )
            element.clear()


def _find_texts(element: ElementTree.Element, path: str) -> list[str]:
    return [_collapse_whitespace(child.text) for child in element.iterfind(path) if child.text]


def _collapse_whitespace(text: str | None) -> str:
    return " ".join((text or "").split())


def _read_tsv(file: IO[bytes]) -> Iterator[Descriptor]:
    with io.TextIOWrapper(file, "utf-8-sig", newline="") as lines:
        rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
        if not set(_REQUIRED_COLUMNS) <= set(rows.fieldnames or ()):
            columns = ", ".join(_REQUIRED_COLUMNS)
            raise ValueError(f"expected descriptor XML, or a TSV table with the columns {columns}")
        for row in rows:
            tree_numbers, entry_terms, extra_terms = (
                [value for value in row.get(column, "").split("|") if value]
                for column in ("tree_numbers", "entry_terms", "extra_terms")
            )
            yield Descriptor(row["id"], row["name"], tree_numbers, entry_terms, extra_terms)
