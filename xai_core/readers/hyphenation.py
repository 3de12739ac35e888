"""Removal of the hyphens that typesetting adds at line ends, as in text copied from a PDF."""

import re
from collections.abc import Container
from functools import cache

lazy from spellchecker import SpellChecker

from xai_core.readers.record import format_items

# The break is a newline, or the space that a PDF viewer or a database replaced it with.
_HYPHEN_BREAK = re.compile(
    r"[-\u2010](?<=[A-Za-z][a-z].)(?P<gap>[ \t]*+(?:\r\n?|\n)[ \t]*+| )"
    r"(?!(?:and|or|to|versus|vs|but|nor|as|than|not)[\s./])(?=(?P<suffix>[a-z]{2,40}+))"
)
_HYPHEN_AND_SPACE = re.compile(r"-\s")  # a literal first character makes a faster search
_LAST_WORD = re.compile(r"[A-Za-z]+$")
_WORD = re.compile(r"[a-z]+(?:-[a-z]+)*")
_MAX_WORD_CHARACTERS = 40
_MIN_TERM_CHARACTERS = 7  # a longer part that the dictionary lacks is probably a whole term

# First and last elements of compounds that are written with a hyphen.
_COMPOUND_PREFIXES = frozenset(
    "alpha beta cross follow gamma half non post self well".split()  # noqa: SIM905
)
_COMPOUND_SUFFIX = re.compile(
    r"\w{3,}(?:ed|ing)|free|like|specific|(?:in)?dependent|positive|negative|resistant|sensitive"
    r"|deficient|rich|type|cell"
)


def remove_line_end_hyphens(text: str, left_out: list[str]) -> str:
    """Rejoin the words of `text` that are split across lines, and list them in `left_out`.

    The hyphen of a compound, such as "long-term", is kept.
    """
    if not (("\u2010" in text or _HYPHEN_AND_SPACE.search(text)) and _HYPHEN_BREAK.search(text)):
        return text
    text_words = set(_WORD.findall(_HYPHEN_BREAK.sub("0", text.lower())))
    split_words = []

    def replace_break(match: re.Match[str]) -> str:
        start = max(0, match.start() - _MAX_WORD_CHARACTERS)
        prefix = _LAST_WORD.findall(text, start, match.start())[0]
        suffix = match["suffix"]
        if not _is_split_word(prefix.lower(), suffix, text_words, match["gap"] != " "):
            return match[0]
        split_words.append(f"{prefix}-{suffix}")
        return ""

    joined_text = _HYPHEN_BREAK.sub(replace_break, text)
    if split_words:
        left_out.append(f"Line-end hyphens in {format_items(split_words)}")
    return joined_text


def _is_split_word(prefix: str, suffix: str, text_words: set[str], has_newline: bool) -> bool:
    if f"{prefix}-{suffix}" in text_words:
        return False
    if prefix + suffix in text_words:
        return True
    dictionary = _load_dictionary()
    is_prefix_word, is_suffix_word = prefix in dictionary, suffix in dictionary
    has_vowel_pair = prefix[-1] in "aeio" and suffix[0] in "aeiou"  # as in "intra-abdominal"
    if prefix + suffix in dictionary:
        is_compound = prefix in _COMPOUND_PREFIXES or has_vowel_pair or not has_newline
        return not (is_compound and is_prefix_word and is_suffix_word)
    if (is_prefix_word and is_suffix_word) or prefix in _COMPOUND_PREFIXES:
        return False
    if prefix.endswith("o"):  # a combining form, such as "hepato-"
        return not has_vowel_pair
    is_compound = (
        is_suffix_word
        and len(suffix) > 3
        and (len(prefix) >= _MIN_TERM_CHARACTERS or bool(_COMPOUND_SUFFIX.fullmatch(suffix)))
    )
    return has_newline and not is_compound and min(len(prefix), len(suffix)) < _MIN_TERM_CHARACTERS


@cache
def _load_dictionary() -> Container[str]:
    return SpellChecker(language="en").word_frequency.dictionary
