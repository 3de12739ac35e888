"""The vocabulary's terms, filtered and extended by the rules in data/mesh/rules.toml."""

import tomllib
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from xai_core.text.concepts.tokens import compute_term_key
from xai_core.text.concepts.vocabulary import DATA_DIRECTORY, Concept, Vocabulary, load_vocabulary

RULES_PATH = DATA_DIRECTORY / "rules.toml"


class Entry(NamedTuple):
    """The result of looking up a key.

    Attributes:
        is_term: Whether the key is a term, which shadows the shorter terms inside it.
        concept: The concept to tag. None for a term that only shadows, such as "stroke index".
        is_prefix: Whether a longer term starts with the key.
    """

    is_term: bool
    concept: Concept | None
    is_prefix: bool


class Lexicon:
    """The terms of `vocabulary` that the tagger matches. `find_entry(key)` is memoized."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        rules = tomllib.loads(RULES_PATH.read_text("utf-8"))
        self._vocabulary = vocabulary
        self._tagged_branches = tuple(rules["tagged_branches"])
        self._excluded_branches = tuple(rules["excluded_branches"])
        self._shadowing_branches = tuple(rules["shadowing_branches"])
        self._included_names = frozenset(rules["included_descriptors"])
        self._excluded_names = frozenset(rules["excluded_descriptors"])
        self._ignored_keys = frozenset(map(compute_term_key, rules["ignored_terms"]))
        self._first_word_variants = _convert_to_keys(rules["first_word_variants"])
        self._last_word_variants = _convert_to_keys(rules["last_word_variants"])
        self._overrides: dict[str, Concept | None] = dict.fromkeys(
            map(compute_term_key, rules["shadowing_terms"])
        )
        for name, terms in rules["synonyms"].items():
            if concept := vocabulary.find_term(compute_term_key(name))[0]:
                self._overrides |= dict.fromkeys(map(compute_term_key, terms), concept)
        self._override_prefixes = {
            key.rsplit(" ", word_count)[0]
            for key in self._overrides
            for word_count in range(1, key.count(" ") + 1)
        }
        self.find_entry = lru_cache(maxsize=65_536)(self._find_entry)

    def _find_entry(self, key: str) -> Entry:
        concept, is_prefix = self._vocabulary.find_term(key)
        is_prefix = is_prefix or key in self._override_prefixes
        for variant in self._iter_variants(key):
            variant_concept, is_variant_prefix = self._vocabulary.find_term(variant)
            is_prefix = is_prefix or is_variant_prefix
            if concept is None and variant_concept and self._is_tagged(variant_concept):
                concept = variant_concept
        if key in self._overrides:
            return Entry(True, self._overrides[key], is_prefix)
        if concept is None or key in self._ignored_keys:
            return Entry(False, None, is_prefix)
        if self._is_tagged(concept):
            return Entry(True, concept, is_prefix)
        branches = self._shadowing_branches
        is_shadowing = any(number.startswith(branches) for number in concept.tree_numbers)
        return Entry(is_shadowing, None, is_prefix)

    def _iter_variants(self, key: str) -> Iterator[str]:
        """Yield the multi-word `key` with its last word replaced, its first word, and both."""
        if " " not in key:
            return
        first_word, *middle_words, last_word = key.split(" ")
        for first_variant in (first_word, self._first_word_variants.get(first_word)):
            for last_variant in (last_word, self._last_word_variants.get(last_word)):
                if first_variant and last_variant:
                    variant = " ".join([first_variant, *middle_words, last_variant])
                    if variant != key:
                        yield variant

    def _is_tagged(self, concept: Concept) -> bool:
        if concept.name in self._included_names:
            return True
        return concept.name not in self._excluded_names and any(
            number.startswith(self._tagged_branches)
            and not number.startswith(self._excluded_branches)
            for number in concept.tree_numbers
        )


@lru_cache(maxsize=2)
def load_lexicon(path: Path) -> Lexicon:
    """Return the lexicon of the compiled file at `path`."""
    return Lexicon(load_vocabulary(path))


def _convert_to_keys(variants: Mapping[str, str]) -> dict[str, str]:
    return {compute_term_key(word): compute_term_key(term) for word, term in variants.items()}
