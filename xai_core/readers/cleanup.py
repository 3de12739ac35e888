"""The text to classify: a record's title and abstract, without anything else.

Each step takes a text and a `left_out` list, appends what it removes, and returns the rest. Each
starts with substring tests, so that a clean text costs a few microseconds.
"""

import re

lazy import ftfy

from xai_core.readers.hyphenation import remove_line_end_hyphens
from xai_core.readers.markup import remove_markup
from xai_core.readers.notices import remove_notices
from xai_core.readers.record import Record, is_placeholder
from xai_core.readers.translations import remove_translation
from xai_core.text.normalization import MAX_CHARACTERS, normalize_text

# A UTF-8 lead byte and a continuation byte, as Windows-1252 or Mac Roman displays them.
_MOJIBAKE = re.compile(r"[ÂÃÄÅÎÏÐÑâ][\x80-\xbf\u0152-\u02dc\u2013-\u2122]|\u201a[Äâ]|[√¬Œ][^ -~]")
_MOJIBAKE_MARKS = "ÂÃÄÅÎÏÐÑâ√¬Œ"
_WORKBOOK_ESCAPE = re.compile(r"_x00[01][0-9A-Fa-f]_")
_EMPTY_SECTION_LABEL = re.compile(r"\b(?:UNLABELL?ED|UNASSIGNED): ?|^UNLABELLED (?=[A-Z])")
_ABSTRACT_HEADING = re.compile(
    r"(?:Abstract|ABSTRACT)(?: ?[:.\u2014] ?| [-\u2013] "
    r"| ?(?=(?i:background|objectives?|purpose|aims?|introduction|context)\b)"
    r"| (?=(?:The|This|We|In|An?)\b))|ABSTRACT (?=[A-Z][a-z])"
)


def clean_record(record: Record) -> tuple[str, tuple[str, ...]]:
    """Return the normalized title and abstract of `record` as one text, and what was left out.

    The text is empty if the record has no abstract.
    """
    left_out = list(record.left_out)
    abstract = _clean_field(record.abstract, left_out)
    if len(abstract) <= MAX_CHARACTERS:
        abstract = _remove_labels(remove_notices(abstract, left_out), left_out)
        abstract = remove_translation(abstract, left_out)
    if is_placeholder(abstract):
        return "", ()
    title = _clean_field(record.title, left_out) if record.title else ""
    if title and is_placeholder(title):
        left_out.append(title)
    elif title and not abstract.startswith(f"{title.rstrip('.')}. "):
        abstract = f"{title}{'' if title[-1] in '.?!' else '.'} {abstract}"
    return abstract, tuple(left_out)


def _clean_field(text: str, left_out: list[str]) -> str:
    if len(text) > MAX_CHARACTERS:  # validate_text rejects it
        return normalize_text(text)
    is_suspect = not text.isascii() and any(map(text.__contains__, _MOJIBAKE_MARKS))
    if is_suspect and _MOJIBAKE.search(text):
        text = ftfy.fix_encoding(text)
    if "_" in text and (escapes := _WORKBOOK_ESCAPE.findall(text)):
        left_out.append(f"Workbook escapes {', '.join(dict.fromkeys(escapes))}")
        text = _WORKBOOK_ESCAPE.sub(lambda match: chr(int(match[0][2:6], 16)), text)
    return normalize_text(remove_line_end_hyphens(remove_markup(text, left_out), left_out))


def _remove_labels(abstract: str, left_out: list[str]) -> str:
    if heading := _ABSTRACT_HEADING.match(abstract):
        left_out.append(heading[0].strip())
        abstract = abstract[heading.end() :]
    if "UN" in abstract and (labels := _EMPTY_SECTION_LABEL.findall(abstract)):
        left_out.extend(dict.fromkeys(map(str.strip, labels)))
        abstract = _EMPTY_SECTION_LABEL.sub("", abstract).strip()
    return abstract
