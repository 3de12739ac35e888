"""Filtering cases by confusion matrix cell and by search query."""

import re
from collections.abc import Iterable

from xai_core.domain.case import Case
from xai_core.metrics.classification import Cell

_TERM_PATTERN = re.compile(r'"([^"]*)"?|([^\s"]+)')  # an unclosed phrase ends with the query
_ASCII_QUOTES = {"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"'}


def filter_cases(
    cases: Iterable[Case], *, cell: Cell | None = None, search: str = ""
) -> list[Case]:
    """Return the `cases` that are in `cell`, if one is given, and that match `search`."""
    matches = search_records(search, ((case, case.id, case.name, case.text) for case in cases))
    if cell:
        return [case for case in matches if (case.true_label, case.label) == cell]
    return matches


def parse_search_terms(query: str) -> list[str]:
    """Split `query` into normalized words and quoted phrases."""
    groups = _TERM_PATTERN.findall(_normalize_for_search(query))
    return [term for phrase, word in groups if (term := " ".join(phrase.split()) or word)]


def search_records[K](search: str, records: Iterable[tuple[K, str, str, str]]) -> list[K]:
    """Return the keys of the (key, case ID, record name, text) `records` that match `search`.

    If `search` is exactly a record name or a case ID, only those records match. Otherwise each
    word or quoted phrase must occur in the text or the record name, or equal the case ID.
    Matching ignores letter case and the style of quotation marks.
    """
    query, patterns = _normalize_for_search(search.strip()), []
    for term in parse_search_terms(query):
        pattern = r"\s+".join(map(re.escape, term.split()))
        # In a record name, a number matches only in full: "test:1" does not match "test:10".
        name_pattern = rf"(?!(?<=\d)\d){pattern}(?!(?<=\d)\d)"
        patterns.append((term, re.compile(pattern), re.compile(name_pattern)))
    exact_matches, term_matches = [], []
    for key, case_id, name, text in records:
        name, text = _normalize_for_search(name), _normalize_for_search(text)
        if query in (case_id, name):
            exact_matches.append(key)
        elif all(
            term == case_id or text_pattern.search(text) or name_pattern.search(name)
            for term, text_pattern, name_pattern in patterns
        ):
            term_matches.append(key)
    return exact_matches or term_matches


def _normalize_for_search(text: str) -> str:
    if not text.isascii():
        for typographic_quote, ascii_quote in _ASCII_QUOTES.items():
            text = text.replace(typographic_quote, ascii_quote)
    return text.casefold()
