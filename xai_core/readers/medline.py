"""MEDLINE, which PubMed exports as its "PubMed" format."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

lazy from Bio import Medline

from xai_core.readers import limits
from xai_core.readers.cells import Fields, load_citation_cells
from xai_core.readers.record import FormatError, ParsedFile, Record, is_placeholder

MEDLINE_START = re.compile(r"^PMID- *\d", re.MULTILINE)

_VALID_LINE = re.compile(r".{4}[-\u2013]| {6}")
_FIELD_START = re.compile(r"\n(?=\S)")
_ENGLISH_CODE = "eng"


def parse_medline(text: str) -> ParsedFile:
    """Parse the MEDLINE records of `text`."""
    records = list(map(_parse_record, _split_records(text)))
    load_cells = partial(load_citation_cells, partial(_iter_fields, text), records)
    return ParsedFile("MEDLINE", records, (), load_cells)


def _split_records(text: str) -> Iterator[str]:
    starts = [match.start() for match in limits.collect_records(MEDLINE_START.finditer(text))]
    return (text[start:end] for start, end in pairwise([*starts, len(text)]))


def _iter_fields(text: str) -> Iterator[Fields]:
    """Yield each record's fields. Biopython would merge the values of many repeated tags."""
    for record_text in _split_records(text):
        fields: dict[str, list[str]] = {}
        for field_text in _FIELD_START.split(record_text):
            value = " ".join(filter(None, map(str.strip, field_text[5:].split("\n"))))
            fields.setdefault(field_text[:4].strip(), []).append(value)
        yield fields


def _parse_record(text: str) -> Record:
    lines = [line for line in text.split("\n") if line.strip()]
    if invalid_line := next((line for line in lines if not _VALID_LINE.match(line)), None):
        raise FormatError(
            f"has a MEDLINE line with neither a tag nor an indent: {invalid_line[:40].strip()}"
        )
    entry = Medline.read(iter(lines))
    abstract, abstract_tag = entry.get("AB", ""), "AB"
    if is_placeholder(abstract) and "OAB" in entry:
        abstract, abstract_tag = next(_iter_english_abstracts(lines), ""), "OAB"
    title = entry.get("TI") or " ".join(entry.get("BTI", []))
    other_tags = [tag for tag in entry if tag not in (abstract_tag, "TI", "BTI")]
    return Record(
        abstract, title, entry["PMID"], left_out=(f"MEDLINE fields {', '.join(other_tags)}",)
    )


def _iter_english_abstracts(lines: list[str]) -> Iterator[str]:
    """Parse each OAB field separately, since Biopython merges the lines of a repeated tag."""
    starts = [index for index, line in enumerate(lines) if line.startswith("OAB -")]
    for start, end in pairwise([*starts, len(lines)]):
        entry = Medline.read(iter(lines[start:end]))
        if entry.get("OABL", [_ENGLISH_CODE])[0] == _ENGLISH_CODE:
            yield " ".join(entry["OAB"])
