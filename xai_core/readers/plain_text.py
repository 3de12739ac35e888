"""One abstract as plain text, possibly copied from a journal's web page or a PDF."""

import re
from collections.abc import Sequence

from xai_core.readers.record import FormatError, Record
from xai_core.text.normalization import normalize_text

_MIN_PROSE_WORDS = 6
_MAX_TITLE_WORDS = 40
_MAX_FRONT_MATTER_CHARACTERS = 300  # per line

_HEADING = re.compile(
    r"[#* ]*(?:Abstract|ABSTRACT|A B S T R A C T|a b s t r a c t)\**(?:\s*[:.\u2014]\**\s*|\s*$)"
)
_SUMMARY_HEADING = re.compile(r"(?:Summary|SUMMARY):?\s*$")
_TAGGED_ABSTRACT = re.compile(r"(?:AB|N2)(?:\s{0,3}[-:=]\s|\t)")
_TITLE_LABEL = re.compile(r"(?i:(?:article )?title):\s*|TI\s{0,3}[-:]\s")
_NAVIGATION = re.compile(
    r"""(?ix)
    (?: skip\ to\ .* | (?:download|view|get)\ (?:the\ )?(?:pdf|citation|full[- ]text|access|all).*
      | (?:how\ to\ )?cite(?:\ this\ \w+)?:? | share(?:\ this\ \w+)? | (?:sign|log)\ ?in.{0,30}
      | search | menu | home | pdf | save | print | tools | subscribe | advertisement | metrics
      | (?:open|free|full)\ access(?:\ *\|.*)? | free\ (?:pmc\ )?article | full[- ]text(?:\ links)?
      | (?:original|research|review)\ (?:article|research|paper|investigation)s? | article
      | show\ (?:more|less|all).{0,20} | add\ to\ mendeley | get\ rights\ and\ content
      | check\ for\ updates | (?:previous|next)\ article.{0,20} | (?:accept|manage)\ .*cookies.*
    )$"""
)
_METADATA = re.compile(
    r"""(?x)
    (?i:(?:first\ )?published|received|accepted|revised|available\ online)\b.{0,30}\d{4}
  | (?i:doi|pmid|issn|authors?|affiliations?|journal|source|year|e-?mail|correspondence):
  | (?i:export\ date|citations):
  | https?://\S+$ | (?:Volume|Vol\.)\ \d | .*\ \|\ | .*\bJournal\b
    """
)
_AFFILIATION = re.compile(
    r"\b(?:Department|Division|Institute|University|Hospital|School|Faculty|Cent(?:er|re))\b|@"
)
_NAME = r"(?:(?:[A-Z]\. ?){1,3}[A-Z][\w'-]+|[A-Z][\w'-]+,? (?:[A-Z]\.?){1,3}(?![a-z]))"
_FULL_NAME = r"[A-Z][a-zà-ž'-]+(?: [A-Z]\.?)?(?: (?:van|von|de|der))*(?: [A-Z][a-zà-ž'-]+){1,2}"
_NAME_SUFFIX = r"(?:,? (?:MD|PhD|MSc|MPH)|[\d*†¹²³, ]*[\d*†¹²³])*+"
_AUTHORS = re.compile(
    rf"(?:{_NAME}|{_FULL_NAME}){_NAME_SUFFIX}"
    rf"(?:(?:[,;] (?:and |& )?| and | & )(?:{_NAME}|{_FULL_NAME}){_NAME_SUFFIX})+(?:,? et al)?\.?$"
    rf"|{_NAME}{_NAME_SUFFIX}(?:,? et al)?\.?$"
)
_KEYWORDS = re.compile(r"(?i:(?:author )?key ?words|index terms|mesh terms)\s*(?:[:\u2014]|$)")
_BACK_MATTER = re.compile(
    r"""(?x)
    (?:©|Copyright\ (?:©|\(c\)|\d{4}))
  | (?i:this\ is\ a\ preview\ of|access\ (?:this|through)\ |cite\ this\ article|cited\ by\b.{0,12}$)
  | (?i:references|(?:similar|related|recommended)\ (?:articles|content).{0,30}|graphical\ abstract
      |acknowledge?ments?|author\ information|rights\ and\ permissions|about\ this\ article
      |conflicts?\ of\ interests?(?:\ statement)?|supplementary\ \w+|figures|highlights
      |resumen|resumo|résumé|zusammenfassung|(?:1\.?\ +)?introduction|main):?$
    """
)
_TRAILING_FIELD = re.compile(
    r"(?i:doi|pmid|pmcid|issn|authors?|journal|source|year|url|language|subjects?|notes?"
    r"|accession number|database|document type|publisher|volume|issue|pages|date):"
)


def parse_plain_text(text: str, record_id: str) -> Record:
    """Return `text` as a record with the ID `record_id`, without the page content around it.

    Raises:
        FormatError: The text has several labeled abstracts, so it is an export in another format.
    """
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if len(lines) < 2:
        return Record(text, id=record_id)
    headings = _find_headings(lines)
    if len(headings) > 1:
        raise FormatError(
            f"has {len(headings):,} labeled abstracts, in an unknown tagged format. Export it as "
            "RIS or CSV."
        )
    if headings:
        heading_index, heading_end = headings[0]
        heading, first_line = lines[heading_index][:heading_end], lines[heading_index][heading_end:]
        lines[heading_index : heading_index + 1] = filter(None, [heading.strip(), first_line])
        start = heading_index + 1
    else:
        start = _skip_front_matter(lines)
    end = _find_back_matter(lines, start, has_heading=bool(headings))
    title_indices = _find_title(lines[: start - 1] if headings else lines[:start])
    body_indices = [
        index for index in range(start, end) if not (start and _is_navigation(lines[index]))
    ]
    if len(body_indices) == len(lines):
        return Record(text, id=record_id)
    kept_indices = {*title_indices, *body_indices}
    title = "\n".join(lines[index] for index in title_indices)
    return Record(
        "\n".join(lines[index] for index in body_indices),
        title[label.end() :] if (label := _TITLE_LABEL.match(title)) else title,
        record_id,
        left_out=tuple(
            normalize_text(line) for index, line in enumerate(lines) if index not in kept_indices
        ),
    )


def _find_headings(lines: Sequence[str]) -> list[tuple[int, int]]:
    """Return the line index and the end offset of each heading that an abstract follows."""
    headings: list[tuple[int, int]] = []
    has_sentence = False
    for index, line in enumerate(lines):
        heading = _HEADING.match(line) or _TAGGED_ABSTRACT.match(line)
        # After a sentence, "Summary" is the last section of a structured abstract.
        heading = heading or (None if has_sentence else _SUMMARY_HEADING.match(line))
        has_sentence = has_sentence or (_is_prose(line) and line.endswith("."))
        if heading is None:
            continue
        following_lines = [line[heading.end() :], *lines[index + 1 : index + 3]]
        is_sentence = any(following.endswith(".") for following in following_lines[:2])
        if is_sentence or any(map(_is_prose, following_lines)):
            if headings and not any(map(_is_prose, _get_body_start(lines, *headings[-1], index))):
                headings.pop()  # a link in the page's navigation
            headings.append((index, heading.end()))
    return headings


def _get_body_start(lines: Sequence[str], start: int, offset: int, end: int) -> list[str]:
    return [lines[start][offset:], *lines[start + 1 : min(end, start + 3)]]


def _skip_front_matter(lines: Sequence[str]) -> int:
    """Return the index after the navigation, authors and affiliations at the top of `lines`."""
    start = unmatched_count = 0
    for index, line in enumerate(lines[:-1]):
        if _is_navigation(line) or _is_authors(line) or (start and _is_metadata(line)):
            start, unmatched_count = index + 1, 0
        else:
            unmatched_count += 1  # a journal name and a title can precede the authors
            if unmatched_count > 2 or (line.endswith(".") and start) or ". " in line[20:]:
                break
    return start if any(map(_is_prose, lines[start:])) else 0


def _find_back_matter(lines: Sequence[str], start: int, has_heading: bool) -> int:
    """Return the index of the first line after the abstract, which begins at index `start`."""
    has_prose = False
    for index in range(start, len(lines)):
        line = lines[index]
        if has_prose and _KEYWORDS.match(line):
            return index
        # Without a heading, a line that starts in lower case or mid-sentence is only wrapped.
        is_new_block = has_heading or (lines[index - 1][-1] in ".)" and not line[0].islower())
        is_section = not has_heading and line.casefold().startswith("introduction")
        if has_prose and is_new_block and not is_section and not line[0].islower():
            if _BACK_MATTER.match(line) or (not start and _is_navigation(line)):
                return index
            if has_heading and _TRAILING_FIELD.match(line):
                return index
        has_prose = has_prose or _is_prose(line)
    return len(lines)


def _find_title(lines: Sequence[str]) -> range:
    """Return the indices of the title among the `lines` above an abstract, if it is certain."""
    candidates: list[range] = []
    for index, line in enumerate(lines):
        if _TITLE_LABEL.match(line):
            return range(index, index + 1)
        if candidates and candidates[-1].stop == index and line[0].islower():
            candidates[-1] = range(candidates[-1].start, index + 1)
        elif _is_authors(line) and candidates and " " in lines[candidates[-1].start]:
            candidates = candidates[-1:]
            break
        elif not (_is_navigation(line) or _is_metadata(line) or _is_authors(line)):
            candidates.append(range(index, index + 1))
    if len(candidates) != 1:
        return range(0)
    word_count = sum(len(lines[index].split()) for index in candidates[0])
    return candidates[0] if word_count <= _MAX_TITLE_WORDS else range(0)


def _is_prose(line: str) -> bool:
    words = line.split(maxsplit=40)
    lowercase_count = sum(word[0].islower() for word in words)
    return len(words) >= _MIN_PROSE_WORDS and lowercase_count > len(words) / 2


def _is_navigation(line: str) -> bool:
    return len(line) < 80 and not line[0].islower() and bool(_NAVIGATION.match(line))


def _is_authors(line: str) -> bool:
    return len(line) <= _MAX_FRONT_MATTER_CHARACTERS and bool(_AUTHORS.match(line))


def _is_metadata(line: str) -> bool:
    if len(line) > _MAX_FRONT_MATTER_CHARACTERS or _is_prose(line):
        return False
    return bool(_METADATA.match(line) or ("," in line and _AFFILIATION.search(line)))
