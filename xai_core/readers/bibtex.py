"""BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from typing import Any

lazy from bibtexparser.entrypoint import parse_string
lazy from bibtexparser.model import Entry, ParsingFailedBlock
lazy from pylatexenc.latex2text import LatexNodes2Text

from xai_core.readers import limits
from xai_core.readers.cells import Fields, load_citation_cells
from xai_core.readers.record import FormatError, ParsedFile, Record, format_items

BIBTEX_START = re.compile(r"^[ \t]*@[A-Za-z]+[ \t]*\{", re.MULTILINE)

_BLOCK_START = re.compile(r"@\w*+[ \t]*+[{(]")
_SUPERSCRIPT = re.compile(r"(?:\\textsuperscript|(?<!\\)\^)\{([^{}]{1,40})\}")
_MATH = re.compile(r"(?<!\\)\$(?=[^$]{0,200}?[\\^_<>=]|[A-Za-z]\$)([^$]{1,200})(?<!\\)\$(?!\d)")
_TOKEN = re.compile(
    r"""
    \\[`'^"~=.]\ ?(?:\{\\?[A-Za-z]\}|\\[ij]\b|[A-Za-z])   # \'e
  | \\[cvuHkr](?:\{[A-Za-z]\}|\ [A-Za-z])                 # \c{c}
  | \\href\{[^{}]*\} | \\[A-Za-z]{1,40} | \\. | [{}] | ---? | (?<=\S)~ | `` | ''
    """,
    re.VERBOSE | re.DOTALL,
)
_REPLACEMENTS = {
    **{"{": "", "}": "", "~": " ", "\\\\": " ", r"\textless": "<", r"\textgreater": ">"},
    **{r"\%": "%", r"\&": "&", r"\textasciitilde": "~", r"\textasciicircum": "^", r"\par": " "},
}

# Both libraries log what they cannot parse, which would otherwise reach standard error.
for _logger_name in ("bibtexparser", "pylatexenc"):
    logging.getLogger(_logger_name).addHandler(logging.NullHandler())


def parse_bibtex(text: str) -> ParsedFile:
    """Parse the entries of the BibTeX `text`, and report the invalid ones as warnings."""
    limits.collect_records(_BLOCK_START.finditer(text))
    if sum(map(text.count, '{}",=\n')) > limits.MAX_BIBTEX_DELIMITERS:
        raise limits.create_limit_error(limits.MAX_BIBTEX_DELIMITERS, "BibTeX delimiters")
    records, entries, invalid_line_numbers = [], [], []
    for block in parse_string(text).blocks:
        entry: Any = block
        while isinstance(entry, ParsingFailedBlock):
            entry = entry.ignore_error_block  # set if only a key or a field is repeated
        if entry is None:
            invalid_line_numbers.append((block.start_line or 0) + 1)
        elif isinstance(entry, Entry):
            fields = {field.key.lower(): str(field.value) for field in entry.fields}
            if entry is not block:  # the parser has not removed the delimiters
                fields = {key: value.strip('"') for key, value in fields.items()}
            abstract = fields.get("abstract") or fields.get("abstractnote", "")
            title = fields.get("title", "")
            records.append(Record(_decode_latex(abstract), _decode_latex(title), entry.key))
            entries.append({"entry_type": entry.entry_type, "citation_key": entry.key} | fields)
    load_cells = partial(load_citation_cells, partial(_iter_fields, entries), records)
    if not invalid_line_numbers:
        return ParsedFile("BibTeX", records, (), load_cells)
    lines = format_items(invalid_line_numbers)
    if not records:
        raise FormatError(f"has an invalid BibTeX entry on line {lines}. Check its braces.")
    warning = f"Invalid BibTeX entries were skipped: line {lines}."
    return ParsedFile("BibTeX", records, [warning], load_cells)


def _iter_fields(entries: list[dict[str, str]]) -> Iterator[Fields]:
    return ({name: [value] for name, value in entry.items()} for entry in entries)


def _decode_latex(text: str) -> str:
    """Convert `text` token by token, since exports leave % and $ unescaped in running text."""
    text = _SUPERSCRIPT.sub(r"<sup>\1</sup>", text)
    text = _MATH.sub(lambda match: re.sub(r"(?<!\\)_", "", match[1]), text)
    return _TOKEN.sub(lambda match: _decode_token(match[0]), text)


@lru_cache(maxsize=4096)
def _decode_token(token: str) -> str:
    if token in _REPLACEMENTS:
        return _REPLACEMENTS[token]
    try:
        text = _create_converter().latex_to_text(token)
    except AttributeError, IndexError, KeyError, TypeError, ValueError:
        return ""  # a formatting macro without its argument, which follows as plain text
    return "" if "%" in text else text


@cache
def _create_converter() -> Any:
    return LatexNodes2Text()
