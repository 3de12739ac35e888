"""Sentence boundaries in biomedical prose, and the sentence segmenter."""

import re
from itertools import pairwise

from xai_core.text.features import FeatureSet, Occurrence
from xai_core.text.stop_words import STOP_WORDS

_SECTION_WORD = (
    "(?:background|introduction|context|importance|objectives?|aims?|purpose|study|design|"
    "settings?|participants|patients|subjects|materials?|methods?|interventions?|main|outcomes?|"
    "measures?|measurements?|results?|findings|discussion|interpretation|conclusions?|relevance)"
)
_SECTION_LABEL = rf"{_SECTION_WORD}(?: (?:and )?{_SECTION_WORD}){{0,3}}"
# A span that belongs to the next sentence: a section label, or the number of a list item.
_SENTENCE_PREFIX = re.compile(rf"(?:{_SECTION_LABEL}|\d\d?|[IVX]+)\.", re.IGNORECASE)
_BOUNDARY_CANDIDATE = re.compile(
    rf"""(?P<terminator>[.?!。])["'”’)\]]*\s+(?=\S)"""
    rf"|(?<=[a-z\d)%])(?<! and)\s+(?={_SECTION_LABEL.upper()}(?::|--))"
)
_NEXT_WORD = re.compile(r"""["'“\u2018(\[]*([\w-]*)""")
_NONFINAL_ABBREVIATION = re.compile(r"e\.g|i\.e|cf|viz|approx|Drs?|Mrs?|Ms|Prof|St|Mt|[Vv]s|v")
# These end a sentence only before a capitalized stop word: "et al. The", but not "et al. (1990)".
_AMBIGUOUS_ABBREVIATION = re.compile(
    r"(?:[a-z]\.)+[a-z]|al|figs?|tab|refs?|eqs?|nos?|vol|pp|ca|spp?|inc|ltd|co|corp|jr|suppl",
    re.IGNORECASE,
)
_GREEK_PREFIX = re.compile(r"(?:alpha|beta|gamma|delta|[\u03b1-\u03c9])-")
_CONTEXT_LENGTH = 60  # characters before a period that are examined


def find_sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return the (start, end) of each sentence of `text`, without surrounding whitespace.

    A section label, such as "METHODS:", is part of the sentence that follows it.
    """
    starts = [len(text) - len(text.lstrip())]
    for match in _BOUNDARY_CANDIDATE.finditer(text):
        if _is_boundary(text, match) and not _SENTENCE_PREFIX.fullmatch(
            text, starts[-1], match.start() + 1
        ):
            starts.append(match.end())
    return [
        (start, start + len(text[start:end].rstrip()))
        for start, end in pairwise([*starts, len(text)])
        if start < end
    ]


def segment_sentences(text: str) -> FeatureSet:
    """Return one feature for each distinct sentence of `text`, named by the sentence itself."""
    indices: dict[str, int] = {}
    occurrences = tuple(
        Occurrence(indices.setdefault(text[start:end], len(indices)), start, end)
        for start, end in find_sentence_spans(text)
    )
    names = tuple(indices)
    return FeatureSet(
        text=text, unit="sentence", names=names, display_names=names, occurrences=occurrences
    )


def _is_boundary(text: str, candidate: re.Match[str]) -> bool:
    if candidate["terminator"] is None:
        return True
    next_word = match[1] if (match := _NEXT_WORD.match(text, candidate.end())) else ""
    # "p53", "mRNA" and "beta-blockers" can start a sentence; "coli" cannot.
    is_lowercase_word = next_word.islower() and not any(map(str.isdigit, next_word))
    if not next_word or (is_lowercase_word and not _GREEK_PREFIX.match(next_word)):
        return False
    if candidate[0].rstrip() != ".":
        return True
    context = text[max(0, candidate.start() - _CONTEXT_LENGTH) : candidate.start()]
    previous_word, last_word = ["", "", *context.split()][-2:]
    last_word = last_word.lstrip("([")
    if _NONFINAL_ABBREVIATION.fullmatch(last_word):
        return False
    # An initial ("by J. Smith"), as opposed to a letter that qualifies a noun ("vitamin D.").
    is_initial = (
        len(last_word) == 1
        and last_word.isupper()
        and (previous_word in STOP_WORDS or previous_word.endswith(".") or not previous_word)
    )
    if is_initial or _AMBIGUOUS_ABBREVIATION.fullmatch(last_word):
        is_capitalized_stop_word = next_word.istitle() and next_word.lower() in STOP_WORDS
        is_section_label = _SENTENCE_PREFIX.fullmatch(f"{next_word}.") and next_word.isalpha()
        return len(next_word) > 1 and (is_capitalized_stop_word or bool(is_section_label))
    return True
