"""PubMed records as text: its "Abstract (text)" export, or a copy of an article's web page."""

import re
from collections.abc import Iterator

from xai_core.readers import limits
from xai_core.readers.record import ParsedFile, Record
from xai_core.text.normalization import normalize_text

_PMID = re.compile(r"^\W{0,3}(?:(?:DOI|PMCID): \S+ +)*PMID: *(\d+)", re.MULTILINE)
_CITATION = re.compile(
    r"\. (?:19|20)\d\d(?: [A-Z][a-z]{2}[^;:.]{0,12})?(?:;\s?[\d(A-Z]|:\S|\. doi:)"
)
_RECORD_SEPARATOR = re.compile(r"(?<=\S)[^\S\n]*+\n\s*\n(?=\d+[.:] [^\n]*?\. (?:19|20)\d\d\b)")
_HEADING = re.compile(r"^Abstract *$", re.MULTILINE)
_SECTION_LABEL = re.compile(r"[A-Z][A-Z /&,]{2,40}: ")
_METADATA = re.compile(
    r"\[Article in|Author information|Affiliations?\b|Collaborators|Key ?words:|\(\d+\)[A-Z]"
    r"|(?:Comment|Erratum|Update|Retraction|Republished|Expression of concern)"
    r" (?:in|on|of|for|from)\b(?=:| [A-Z]|$)"
    r"|No abstract available|Publisher: "
)
_BACK_MATTER = re.compile(
    r"Copyright\b|©|\(c\) \d{4}|Published by |This article is protected by|(?:DOI|PMCID|PMID):"
    r"|Conflict of interest statement|PubMed Disclaimer|Similar articles$|Figures$|MeSH terms$"
)


def is_pubmed_text(text: str) -> bool:
    """Return whether `text` starts with a journal citation and has a PMID line."""
    return bool(_CITATION.search(" ".join(text[:600].split())) and _PMID.search(text))


def parse_pubmed_text(text: str) -> ParsedFile:
    """Parse `text`, which has many records if it is a numbered export, and otherwise one."""
    limits.collect_records(_PMID.finditer(text))
    record_texts = _RECORD_SEPARATOR.split(text.strip(), maxsplit=limits.MAX_RECORDS)
    return ParsedFile("PubMed text", limits.collect_records(map(_parse_record, record_texts)))


def _parse_record(text: str) -> Record:
    pmid, heading = _PMID.search(text), _HEADING.search(text)
    # A web page has its PMID above the abstract, and no hard wraps. An export has paragraphs.
    is_web_page = pmid and heading and pmid.start() < heading.start()
    separator = r"\n" if is_web_page or "\n\n" not in text else r"\n\s*\n"
    blocks = [*filter(None, map(normalize_text, re.split(separator, text)))]
    title_index = _find_title_index(blocks)
    body_indices = list(_iter_body_indices(blocks, title_index))
    kept_indices = {title_index, *body_indices}
    return Record(
        " ".join(blocks[index] for index in body_indices),
        "".join(blocks[title_index : title_index + 1]),
        pmid[1] if pmid else "",
        left_out=tuple(block for index, block in enumerate(blocks) if index not in kept_indices),
    )


def _find_title_index(blocks: list[str]) -> int:
    """Return the index after the citation if that comes first, as in PubMed, and otherwise 0."""
    for index, block in enumerate(blocks):
        # A web page breaks the citation after the journal's name.
        if (index == 0 or block.startswith(".")) and _CITATION.search(block):
            return index + 1
    return 0


def _iter_body_indices(blocks: list[str], title_index: int) -> Iterator[int]:
    """Yield indices from the heading, or else the first prose block, up to the back matter."""
    is_in_body = "Abstract" in blocks
    start = (blocks.index("Abstract") if is_in_body else title_index) + 1
    for index in range(start, len(blocks)):
        block = blocks[index]
        if _BACK_MATTER.match(block):
            if is_in_body or block.startswith("Conflict"):
                return
        elif not _METADATA.match(block) and not _CITATION.search(block[:80]):
            is_in_body = is_in_body or _is_prose(block)
            if is_in_body:
                yield index


def _is_prose(block: str) -> bool:
    """Tell prose from authors or an address, in which few words start in lower case."""
    words = [word for word in block.split() if word[0].isalpha()]
    lowercase_count = sum(word[0].islower() for word in words)
    return bool(_SECTION_LABEL.match(block)) or lowercase_count > len(words) / 2
