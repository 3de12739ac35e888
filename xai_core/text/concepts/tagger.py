"""The tagger: the mentions of MeSH concepts in a text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from xai_core.text.concepts.abbreviations import expand_abbreviations, find_definitions
from xai_core.text.concepts.lexicon import Entry, Lexicon, load_lexicon
from xai_core.text.concepts.negation import find_negation_scopes, has_negating_affix
from xai_core.text.concepts.tokens import Token, is_acronym, tokenize_text
from xai_core.text.concepts.vocabulary import Concept, get_vocabulary_path
from xai_core.text.stop_words import STOP_WORDS


@dataclass(frozen=True, slots=True)
class Mention:
    """A mention of `concept` at `text[start:end]`. `is_negated` is true if the text denies it."""

    concept: Concept
    start: int
    end: int
    is_negated: bool


class _Match(NamedTuple):
    token_count: int
    start: int
    end: int
    concept: Concept | None


def tag_concepts(text: str) -> tuple[Mention, ...]:
    """Return the non-overlapping mentions in the normalized text `text`, in text order.

    Of overlapping terms, the longest wins. An abbreviation that `text` defines is read as its
    long form, and the definition "long form (LF)" is one mention, of the long form.

    Raises:
        InputError: XAI_AUDIT_MESH does not name a valid compiled file.
    """
    return _tag_concepts(text, get_vocabulary_path())


@lru_cache(maxsize=256)
def _tag_concepts(text: str, vocabulary_path: Path) -> tuple[Mention, ...]:
    tokens = tokenize_text(text)
    if definitions := find_definitions(text, tokens):
        tokens = list(expand_abbreviations(text, tokens, definitions))
    matches = _select_longest(list(_iter_matches(tokens, load_lexicon(vocabulary_path))), len(text))
    scopes = find_negation_scopes(text)
    return tuple(
        Mention(concept, start, end, _is_negated(text, start, end, scopes))
        for _, start, end, concept in matches
        if concept
    )


def _iter_matches(tokens: Sequence[Token], lexicon: Lexicon) -> Iterator[_Match]:
    """Yield every term of `lexicon` that occurs in `tokens`, overlaps included."""
    for first_index, first_token in enumerate(tokens):
        key, end_index = first_token.key, first_index + 1
        entry = _find_word_entry(first_token, lexicon)
        while True:
            if entry.is_term and (
                not entry.concept or _is_plausible(tokens, first_index, end_index)
            ):
                end = tokens[end_index - 1].end
                yield _Match(end_index - first_index, first_token.start, end, entry.concept)
            if not entry.is_prefix or end_index == len(tokens):
                break
            key, end_index = f"{key} {tokens[end_index].key}", end_index + 1
            entry = lexicon.find_entry(key)


def _find_word_entry(token: Token, lexicon: Lexicon) -> Entry:
    """Return the entry of `token`. Its reading as an acronym, if any, takes precedence."""
    entry, acronym = lexicon.find_entry(token.key), token.text.removesuffix("s")
    if is_acronym(acronym) and (acronym_entry := lexicon.find_entry(acronym)).is_term:
        return Entry(True, acronym_entry.concept, entry.is_prefix)
    return entry


def _is_plausible(tokens: Sequence[Token], first_index: int, end_index: int) -> bool:
    """Return whether `tokens[first_index:end_index]`, which spell a term, are used as that term."""
    words = [token.text for token in tokens[first_index:end_index]]
    if words[-1] in STOP_WORDS:  # "hepatitis a year later"
        return False
    # An inverted name must end its phrase: "diabetes, gestational age" is a list of two terms.
    is_inverted = "," in words and words[words.index(",") - 1].isalpha()
    return not (is_inverted and end_index < len(tokens) and tokens[end_index].text.isalnum())


def _select_longest(matches: Sequence[_Match], text_length: int) -> list[_Match]:
    """Return a non-overlapping subset of `matches`, in text order, preferring more tokens."""
    is_covered, selected = bytearray(text_length), []
    # Matches within one abbreviation share their offsets. Of those, the last is the head noun.
    ranking = sorted(
        enumerate(matches), key=lambda item: (-item[1].token_count, item[1].start, -item[0])
    )
    for _, match in ranking:
        if 1 not in is_covered[match.start : match.end]:
            is_covered[match.start : match.end] = b"\1" * (match.end - match.start)
            selected.append(match)
    return sorted(selected, key=lambda match: match.start)


def _is_negated(text: str, start: int, end: int, scopes: Sequence[tuple[int, int]]) -> bool:
    return has_negating_affix(text, start, end) or any(
        scope_start <= start < scope_end for scope_start, scope_end in scopes
    )
