"""Reading abstracts from a file or a paste. The content selects the format, then the file name."""

import re
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePath

lazy import chardet

from xai_core.domain.abstract import PASTED_ID, Abstract
from xai_core.errors import InputError
from xai_core.readers import limits
from xai_core.readers.bibtex import BIBTEX_START, parse_bibtex
from xai_core.readers.citation_xml import parse_citation_xml
from xai_core.readers.cleanup import clean_record
from xai_core.readers.columns import ColumnError, Columns
from xai_core.readers.delimited import is_delimited, parse_delimited
from xai_core.readers.excel import XLS_SIGNATURE, XLSX_SIGNATURE, parse_workbook
from xai_core.readers.json_records import JSON_START, parse_json
from xai_core.readers.medline import MEDLINE_START, parse_medline
from xai_core.readers.plain_text import parse_plain_text
from xai_core.readers.pubmed_text import is_pubmed_text, parse_pubmed_text
from xai_core.readers.reading import Reading, build_reading
from xai_core.readers.record import FormatError, ParsedFile, prefix_format_errors
from xai_core.readers.tagged import detect_dialect, parse_tagged
from xai_core.readers.web_of_science import WEB_OF_SCIENCE_START, parse_web_of_science
from xai_core.text.normalization import MAX_CHARACTERS, normalize_lines, normalize_text

__all__ = ["Reading", "read_content", "read_file", "read_paste"]

_DEFAULT_COLUMNS = Columns()
_SAMPLE_CHARACTERS = 2**15  # a format's signature occurs within these, after any preamble

# With every code page as a candidate, one accented letter in English text selects an arbitrary one.
_LEGACY_ENCODING = "cp1252"
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", _LEGACY_ENCODING)

_XML_START = re.compile(
    r"\W{0,8}<(?:\?xml|!DOCTYPE (?!html)|Pubmed|MedlineCit|xml>|records>|article[ >])", re.I
)
_UNSUPPORTED_FORMATS = {
    "RTF": re.compile(r"\{\\rtf"),
    "a PDF": re.compile(r"%PDF"),
    "a web page": re.compile(r"\s*<(?:(?:!doctype )?html|head\b|table\b)", re.IGNORECASE),
}
_STRUCTURED_SUFFIXES = (".ris", ".nbib", ".bib", ".enw", ".ciw", ".xml", ".xlsx", ".xls", ".json")
_FORMAT_ADVICE = "Use CSV, Excel, RIS, BibTeX, a database's own export, or plain text."


def read_file(source: str | Path, columns: Columns = _DEFAULT_COLUMNS) -> Reading:
    """Read the file at `source`, or standard input for "-". `columns` names a table's columns."""
    is_stdin = source == "-"
    if is_stdin and sys.stdin is None:
        raise InputError("stdin cannot be read: it is closed.")
    try:
        with open(sys.stdin.fileno() if is_stdin else source, "rb", closefd=not is_stdin) as file:
            content = file.read(limits.MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else error
        raise InputError(f"{'stdin' if is_stdin else source} cannot be read: {cause}.") from error
    return read_content("stdin" if is_stdin else Path(source).name, content, columns)


def read_content(name: str, content: bytes, columns: Columns = _DEFAULT_COLUMNS) -> Reading:
    """Read `content`, the bytes of the file `name`. `columns` names a table's columns.

    Raises:
        ColumnError: The user must name a column.
        InputError: The file is invalid, over a limit, or has no abstract.
    """
    with _prefix_errors(name):
        if len(content) > limits.MAX_BYTES:
            raise FormatError(
                f"is over the limit of {limits.MAX_BYTES / 2**20:g} MB. Split the file."
            )
        return build_reading(_parse_content(PurePath(name), content, columns), name)


def read_paste(raw_text: str) -> Abstract:
    """Read the one abstract in `raw_text`, which may be a whole record in any text format.

    Plain text from which nothing is removed is returned unchanged, for validate_text to check.

    Raises:
        InputError: The text is an invalid record, a placeholder, or several records.
    """
    text = normalize_lines(raw_text)
    with _prefix_errors("The text"):
        if _XML_START.match(text.lstrip()):
            parsed_file = parse_citation_xml(text.lstrip().encode(errors="replace"), "utf-8")
        elif structured_file := _parse_structured_text(text, "", _DEFAULT_COLUMNS):
            parsed_file = structured_file
        elif len(text) > MAX_CHARACTERS or not any(map(str.isalpha, text)):
            return Abstract(PASTED_ID, raw_text)
        else:
            clean_text, left_out = clean_record(parse_plain_text(text, PASTED_ID))
            if not clean_text:
                raise FormatError("has no abstract, only a placeholder or a copyright notice.")
            is_unchanged = clean_text == normalize_text(raw_text)
            return Abstract(PASTED_ID, raw_text if is_unchanged else clean_text, left_out=left_out)
        abstracts = build_reading(parsed_file).abstracts
        if len(abstracts) > 1:
            raise FormatError(
                f"holds {len(abstracts):,} abstracts. Give one, or open it as a file."
            )
        return abstracts[0]


@contextmanager
def _prefix_errors(name: str) -> Iterator[None]:
    try:
        with prefix_format_errors(name):
            yield
    except ColumnError as error:
        raise ColumnError(error.problem, error.part, error.choices, name) from error


def _parse_content(path: PurePath, content: bytes, columns: Columns) -> ParsedFile:
    if content.startswith((XLSX_SIGNATURE, XLS_SIGNATURE)):
        return parse_workbook(content, columns)
    encoding = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS, compat_names=False
    )["encoding"]
    if encoding is None:
        kind = "a PDF" if content.startswith(b"%PDF") else "not text, nor an Excel workbook"
        raise FormatError(f"is {kind}. {_FORMAT_ADVICE}")
    if _XML_START.match(content[:1024].decode(encoding, errors="replace").lstrip()):
        return parse_citation_xml(content.lstrip())  # XML declares its own encoding
    try:
        text = normalize_lines(content.decode(encoding))
    except UnicodeDecodeError as error:
        raise FormatError(
            f"is not valid {encoding} text at byte {error.start:,}. Save it as UTF-8."
        ) from error
    parsed_file = _parse_text(path, text, columns)
    if encoding == _LEGACY_ENCODING and not text.isascii():
        warning = "The file was decoded as Windows-1252; if accents are wrong, save it as UTF-8."
        return replace(parsed_file, warnings=[*parsed_file.warnings, warning])
    return parsed_file


def _parse_text(path: PurePath, text: str, columns: Columns) -> ParsedFile:
    if "\0" in text:
        raise FormatError(f"is not text: it contains NUL characters. {_FORMAT_ADVICE}")
    if not text or text.isspace():
        raise FormatError("is empty.")
    suffix = path.suffix.lower()
    if parsed_file := _parse_structured_text(text, suffix, columns):
        return parsed_file
    if suffix in _STRUCTURED_SUFFIXES:
        raise FormatError(f"does not hold what its extension {suffix} says. {_FORMAT_ADVICE}")
    if len(text) > MAX_CHARACTERS:
        raise FormatError(
            f"is plain text, and so one abstract, but it has {len(text):,} characters and the "
            f"limit is {MAX_CHARACTERS:,}. Give many abstracts as a table."
        )
    return ParsedFile("plain text", [parse_plain_text(text, path.stem)])


def _parse_structured_text(text: str, suffix: str, columns: Columns) -> ParsedFile | None:
    """Parse `text` in the format that it or the file's `suffix` indicates, or return None."""
    if text.startswith(" "):  # as when copied from a quotation or a code block
        text = textwrap.dedent(text)
    sample = text[:_SAMPLE_CHARACTERS]
    for kind, signature in _UNSUPPORTED_FORMATS.items():
        if signature.match(sample):
            raise FormatError(f"is {kind}. {_FORMAT_ADVICE}")
    if JSON_START.match(sample) or suffix == ".jsonl":
        return parse_json(text, columns)
    # A table's cells can hold whole citations, so a header on the first line takes precedence.
    if is_delimited(sample.lstrip().partition("\n")[0], columns):
        return parse_delimited(text, columns)
    sample = sample.replace("\xa0", " ")  # web pages and word processors insert no-break spaces
    if dialect := detect_dialect(sample):
        return parse_tagged(text.replace("\xa0", " "), dialect)
    if MEDLINE_START.search(sample):
        return parse_medline(text.replace("\xa0", " "))
    if WEB_OF_SCIENCE_START.search(sample):
        return parse_web_of_science(text.replace("\xa0", " "))
    if BIBTEX_START.search(sample):
        return parse_bibtex(text)
    if suffix in (".csv", ".tsv") or is_delimited(text, columns):
        return parse_delimited(text, columns)
    return parse_pubmed_text(text) if is_pubmed_text(text) else None
