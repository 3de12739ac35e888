"""RIS and its relatives, in which a line is a tag and a value, or continues the previous value.

rispy is not used for RIS: it drops the fields before TY, and cannot tell a vendor's tag from a
wrapped line of the abstract.
"""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from xai_core.domain.source_table import RIS_FORMAT_NAME
from xai_core.readers import limits
from xai_core.readers.cells import Fields, load_citation_cells
from xai_core.readers.record import FormatError, ParsedFile, Record, is_missing, is_placeholder
from xai_core.readers.translations import select_english

_MAX_FIELD_LINES = 100_000
_MAX_KEPT_LINES = 1_000_000  # including the continuation lines of every other tag

# Tags that vendors write after an abstract. Any other tag there may be an abbreviation in it.
_COMMON_TAGS = re.compile(
    r"[A-Z]\d|A[DNUV]|C[ARY]|D[ABOP]|E[PT]|I[DS]|J[AFO]|L[ABGK]|OP|P[BTY]|S[NOPT]|VL|YR"
)
_STRUCTURAL_TAGS = frozenset(["TY", "ER", "AB", "N1", "N2", "TI", "T1", "KW", "UR", "PMID"])
_LOWERCASE_WORD = re.compile(r"(?:^| )[a-z]{2,}(?:[ ,.]|$)")
_PROSE_START = re.compile(r"[a-z]+,? \S+ ")
_VENDOR_LINE = re.compile(r"Link to the Ovid Full Text")


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """The syntax of one tagged format.

    Attributes:
        name: The format name that users see.
        signatures: Patterns that all occur near the start of a file in this format.
        field_line: Matches the tag, as group 1, and the separator before the value.
        abstract_tags: The tags that may hold the abstract, in order of precedence.
        title_tags: Likewise for the title.
        id_tags: Likewise for the ID.
        start_line: Matches a line that starts a record, in a format with no end tag.
        end_tag: The tag that ends each record.
        has_ambiguous_tags: Whether an unindented line of an abstract can look like a field.
    """

    name: str
    signatures: tuple[re.Pattern[str], ...]
    field_line: re.Pattern[str]
    abstract_tags: tuple[str, ...]
    title_tags: tuple[str, ...]
    id_tags: tuple[str, ...]
    start_line: re.Pattern[str] | None = None
    end_tag: str | None = None
    has_ambiguous_tags: bool = True


def _compile_lines(*patterns: str) -> tuple[re.Pattern[str], ...]:
    return tuple(re.compile(f"^(?:{pattern})", re.MULTILINE) for pattern in patterns)


_RIS_SEPARATOR = r"[ \t]{0,3}[-\u2013](?:[ \t]|$)"
_OVID_START = r"<\d+\.? ?>\s*?$"

DIALECTS = (
    Dialect(
        name=RIS_FORMAT_NAME,
        signatures=_compile_lines(
            rf"TY{_RIS_SEPARATOR}\s?[A-Za-z]|ER{_RIS_SEPARATOR}\s*?$",
            rf"(?!TY|ER)[A-Z][A-Z0-9]{_RIS_SEPARATOR}",
        ),
        field_line=re.compile(rf"([A-Z][A-Z0-9]{{1,7}})(?:{_RIS_SEPARATOR}|  -|(?<=^ER)\s*$)"),
        abstract_tags=("AB", "N2"),
        title_tags=("TI", "T1"),
        id_tags=("ID", "AN", "DO", "PMID"),
        end_tag="ER",
    ),
    Dialect(
        name="Ovid tagged",
        signatures=_compile_lines(rf"{_OVID_START}|VN +- Ovid", r"(?:TI|AB) +- "),
        field_line=re.compile(r"([A-Z][A-Z0-9]{1,3}) {1,2}-(?: |$)"),
        abstract_tags=("AB",),
        title_tags=("TI",),
        id_tags=("UI", "AN", "DO"),
        start_line=re.compile(_OVID_START),
    ),
    Dialect(
        name="Ovid text",  # also Embase's plain text: a field name on one line, its value indented
        signatures=_compile_lines(
            rf"{_OVID_START}|RECORD \d+$", r"(?i:Title|Abstract) *\n[ \t]+\S"
        ),
        field_line=re.compile(r"([A-Z][\w /()&,-]{1,60}?):?$"),
        abstract_tags=("ABSTRACT",),
        title_tags=("TITLE",),
        id_tags=("UNIQUE IDENTIFIER", "ACCESSION NUMBER", "PMID", "DOI"),
        start_line=re.compile(rf"{_OVID_START}|RECORD \d+$"),
        has_ambiguous_tags=False,
    ),
    Dialect(
        name="RefWorks tagged",
        signatures=_compile_lines(r"RT [A-Z][A-Za-z,/ ]{2,40}$|\A(?:ID|A1) \S", r"(?:T1|A1|AB) \S"),
        field_line=re.compile(r"([A-Z][A-Z0-9]|PMID|PMCID)(?: |$)"),
        abstract_tags=("AB",),
        title_tags=("T1",),
        id_tags=("ID", "AN", "DO", "PMID"),
        start_line=re.compile(r"RT [A-Z][A-Za-z,/ ]{2,40}(?<![a-z] [a-z]{3})$"),
    ),
    Dialect(
        name="EndNote tagged",
        signatures=_compile_lines(r"%[0AT] \S", r"%[TX] \S", r"%[0ADJX] \S"),
        field_line=re.compile(r"(%[^\sa-z])(?: |$)"),
        abstract_tags=("%X",),
        title_tags=("%T",),
        id_tags=("%M", "%R", "%F"),
        start_line=re.compile(r"%0 "),
        has_ambiguous_tags=False,
    ),
    Dialect(
        name="Cochrane text",
        signatures=_compile_lines(r"Record #\d+ of \d+", r"TI: "),
        field_line=re.compile(r"([A-Z]{2,3}): "),
        abstract_tags=("AB",),
        title_tags=("TI",),
        id_tags=("ID", "DOI"),
        start_line=re.compile(r"Record #\d+ of \d+"),
    ),
    Dialect(
        name="tagged text",  # the tags of RIS or MEDLINE, without their record delimiters
        signatures=_compile_lines(r"AB {1,2}- ", r"T[I1] {1,2}- ", r"\A(?![\s\S]*^PMID-)"),
        field_line=re.compile(r"([A-Z][A-Z0-9]{1,3}) {0,2}-(?: |$)"),
        abstract_tags=("AB",),
        title_tags=("TI", "T1"),
        id_tags=("ID", "UI", "AN", "DO"),
        start_line=re.compile(r"\d+\.$(?<!\d{4}\.)"),
    ),
)


def detect_dialect(sample: str) -> Dialect | None:
    """Return the dialect of the file that starts with `sample`, or None."""
    for dialect in DIALECTS:
        if all(signature.search(sample) for signature in dialect.signatures):
            return dialect
    return None


def parse_tagged(text: str, dialect: Dialect) -> ParsedFile:
    """Parse `text`, which is in `dialect`."""
    records = limits.collect_records(
        build_record(fields, dialect.abstract_tags, dialect.title_tags, dialect.id_tags)
        for fields in _iter_fields(text, dialect, keep_unused=False)
    )
    iter_fields = partial(_iter_fields, text, dialect, keep_unused=True)
    return ParsedFile(dialect.name, records, (), partial(load_citation_cells, iter_fields, records))


def build_record(
    fields: Fields,
    abstract_tags: Sequence[str],
    title_tags: Sequence[str],
    id_tags: Sequence[str],
) -> Record:
    """Build a record from `fields`, the values of each tag.

    Each part comes from the first of `abstract_tags`, `title_tags` or `id_tags` that has a value.
    Translations are left out.
    """
    abstract, abstract_translations = _select_text(fields, abstract_tags)
    title, title_translations = _select_text(fields, title_tags)
    ids = (value for tag in id_tags for value in fields.get(tag, ()) if not is_missing(value))
    record_id = next(ids, "").strip().partition("\n")[0]
    return Record(
        abstract, title, record_id, left_out=(*title_translations, *abstract_translations)
    )


def _select_text(fields: Fields, tags: Sequence[str]) -> tuple[str, list[str]]:
    tags_by_value: dict[str, str] = {}
    for tag in tags:
        for value in fields.get(tag, ()):
            if not is_placeholder(value):
                tags_by_value.setdefault(value.strip(), tag)
    values, translations = select_english(list(tags_by_value))
    text = " ".join(value for value in values if tags_by_value[value] == tags_by_value[values[0]])
    return text, translations


def _iter_fields(text: str, dialect: Dialect, *, keep_unused: bool) -> Iterator[Fields]:
    for entry in _iter_entries(text, dialect, keep_unused=keep_unused):
        yield {tag: ["\n".join(lines) for lines in values] for tag, values in entry.items()}


def _iter_entries(
    text: str, dialect: Dialect, *, keep_unused: bool
) -> Iterator[dict[str, list[list[str]]]]:
    """Yield the lines of each value of each tag of a record.

    Tags other than those of the abstract, title and ID have values only with `keep_unused`.
    """
    used_tags = {*dialect.abstract_tags, *dialect.title_tags, *dialect.id_tags}
    max_line_count = _MAX_KEPT_LINES if keep_unused else _MAX_FIELD_LINES
    match_field, start_line = dialect.field_line.match, dialect.start_line
    fields: dict[str, list[list[str]]] = {}
    value_lines: list[str] | None = None  # None while the current tag is not kept
    is_in_abstract = False
    is_after_blank_line = False
    first_line_number = stored_line_count = 0
    for line_number, raw_line in enumerate(io.StringIO(text), start=1):
        line = raw_line.rstrip()
        if not line:
            is_after_blank_line = True
            continue
        match = match_field(line)
        # Without its start line, a record shows by repeating the previous record's first tag.
        is_repeat = (
            is_after_blank_line
            and match
            and match[1] == next(iter(fields), None)
            and not _PROSE_START.match(line, match.end())
        )
        is_after_blank_line = False
        if start_line and (is_repeat or start_line.match(line)):
            if used_tags & fields.keys():  # otherwise a preamble, such as the search strategy
                yield fields
            fields, value_lines, is_in_abstract, stored_line_count = {}, None, False, 0
            if not match or line.startswith("RECORD"):
                continue
        if match and is_in_abstract and value_lines and _is_wrapped(match, value_lines, dialect):
            match = None
        if match is None:
            if value_lines is not None and not _VENDOR_LINE.match(line):
                value_lines.append(line.lstrip())
                stored_line_count += 1
        elif (tag := match[1].upper()) == dialect.end_tag:
            if fields:
                yield fields
            fields, value_lines, is_in_abstract, stored_line_count = {}, None, False, 0
        else:
            if not fields:
                first_line_number = line_number
            elif tag == "TY" and dialect.end_tag and tag in fields:
                raise _create_unterminated_error(first_line_number)
            values = fields.setdefault(tag, [])
            is_in_abstract = tag in dialect.abstract_tags
            value_lines = (
                [line[match.end() :].lstrip()] if keep_unused or tag in used_tags else None
            )
            if value_lines:
                values.append(value_lines)
            stored_line_count += 1
        if stored_line_count > max_line_count:
            raise limits.create_limit_error(max_line_count, "lines in one record")
    if dialect.end_tag and ("TY" in fields or used_tags & fields.keys()):
        raise _create_unterminated_error(first_line_number)
    if fields and not dialect.end_tag:
        yield fields


def _is_wrapped(match: re.Match[str], abstract_lines: list[str], dialect: Dialect) -> bool:
    """Return whether the line of `match`, such as "CT  - scans were", continues an abstract."""
    tag, value = match[1], match.string[match.end() :].lstrip()
    if not dialect.has_ambiguous_tags or tag in _STRUCTURAL_TAGS:
        return False
    previous_line = abstract_lines[-1]
    if not _LOWERCASE_WORD.search(value) or is_placeholder(previous_line):
        return False
    is_mid_sentence = previous_line[-1] not in ".!?)]>"
    is_unusual_tag = not _COMMON_TAGS.fullmatch(tag)
    return is_mid_sentence + is_unusual_tag + bool(_PROSE_START.match(value)) >= 2


def _create_unterminated_error(line_number: int) -> FormatError:
    return FormatError(
        f"has no end tag (ER) for the RIS record that starts on line {line_number}: it may be "
        "cut short."
    )
