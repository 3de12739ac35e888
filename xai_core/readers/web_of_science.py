"""The tagged plain-text export of Web of Science."""

import io
import re
from collections.abc import Iterator
from functools import partial

lazy import rispy

from xai_core.readers import limits
from xai_core.readers.cells import Fields, load_citation_cells
from xai_core.readers.record import FormatError, ParsedFile
from xai_core.readers.tagged import build_record

WEB_OF_SCIENCE_START = re.compile(r"^PT [A-Z] *\n[A-Z][A-Z0-9] ", re.MULTILINE)

_RECORD_START = re.compile(r"^PT [A-Z]\w* *$", re.MULTILINE)
_RECORD_END = re.compile(r"^ER *$", re.MULTILINE)
_ABSTRACT_TAGS, _TITLE_TAGS, _ID_TAGS = ("AB",), ("TI",), ("UT", "DI", "PM")
_USED_TAGS = [*_ABSTRACT_TAGS, *_TITLE_TAGS, *_ID_TAGS]
_TAG = re.compile(r"^(?!PT|ER|EF|FN|VR)[A-Z][A-Z0-9](?= )", re.MULTILINE)
_FIELD_LINE = re.compile(r"[A-Z][A-Z0-9](?: |$)|  ")


def parse_web_of_science(text: str) -> ParsedFile:
    """Parse the tagged Web of Science records of `text`."""
    start_count = len(limits.collect_records(_RECORD_START.finditer(text)))
    end_count = len(limits.collect_records(_RECORD_END.finditer(text)))
    if start_count != end_count:  # rispy would drop or merge a record without a warning
        raise FormatError(
            f"starts {start_count:,} Web of Science records (PT) and ends {end_count:,} (ER): it "
            "may be cut short."
        )
    records = [
        build_record(fields, _ABSTRACT_TAGS, _TITLE_TAGS, _ID_TAGS)
        for fields in _iter_fields(text, _USED_TAGS)
    ]
    load_cells = partial(load_citation_cells, partial(_iter_fields, text), records)
    return ParsedFile("Web of Science tagged", records, (), load_cells)


def _iter_fields(text: str, tags: list[str] | None = None) -> Iterator[Fields]:
    """Yield the type and the values of `tags` of each record; by default, of every tag."""
    tags = tags or list(set(_TAG.findall(text)))
    parser = rispy.WokParser(
        mapping={tag: tag for tag in ("PT", *tags)}, list_tags=tags, skip_unknown_tags=True
    )
    # A later paragraph of an abstract is sometimes not indented.
    lines = (line if _FIELD_LINE.match(line) else f"   {line}" for line in io.StringIO(text))
    for entry in parser.parse_lines(lines):
        yield {tag: [value if tag == "PT" else "\n".join(value)] for tag, value in entry.items()}
