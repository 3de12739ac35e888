"""Tokens and their lookup keys, computed alike for MeSH terms and for text.

Compiled files hold these keys: a change here requires a new `compiled_file.FORMAT_VERSION`.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

# A word or a punctuation mark. Hyphens, apostrophes and the possessive "'s" produce no token.
_TOKEN = re.compile(r"([^\W_]+)(?:['’][sS]\b)?|([^\w\s'’\u2010-\u2013-])")
_GREEK_LETTERS = str.maketrans(
    {"\u03b1": "alpha", "β": "beta", "\u03b3": "gamma", "δ": "delta", "κ": "kappa"}
)
# The results need not be words: both forms of a word only have to share one key.
_PLURAL_RULES = (
    (r"(?<=..)ies$", "y"),  # arteries
    (r"(?<=..)ae$", "a"),  # fistulae
    (r"omata$", "oma"),  # adenomata
    (r"(?<=..[lbh])i$", "us"),  # emboli, thrombi, bronchi
    (r"(?<=...)s(?:is|es|e)$", "s"),  # stenosis, stenoses; disease, diseases; viruses
    (r"(?:(?<=..[cs]h)|(?<=..x))es?$", ""),  # rashes, reflexes; headache, headaches
    (r"(?<=..[^sui])s$", ""),
)
_SPELLING_RULES = (
    (r"[ao]e(?=..)", "e"),  # haemorrhage, oesophagus
    (r"(?<=..)oea", "ea"),  # diarrhoea
    (r"(?<=...)our", "or"),  # tumour
    (r"(?<=...)is(?=ation|ed$|ing$|er$)", "iz"),  # catheterisation
    (r"(?<=..[tb])re$", "er"),  # goitre, fibre
    (r"leuc(?=o)", "leuk"),
    (r"sulph", "sulf"),
)


class Token(NamedTuple):
    """The token `text`, with the lookup key `key`, at the offsets `start` to `end`."""

    key: str
    text: str
    start: int
    end: int


def tokenize_text(text: str) -> list[Token]:
    """Return the words and punctuation marks of `text`."""
    return [
        Token(compute_word_key(word := match[1] or match[2]), word, *match.span())
        for match in _TOKEN.finditer(text)
    ]


def compute_term_key(term: str) -> str:
    """Return the keys of the tokens of `term`, joined by spaces. An acronym is its own key."""
    if is_acronym(term):
        return term
    return " ".join([compute_word_key(word or mark) for word, mark in _TOKEN.findall(term)])


def is_acronym(term: str) -> bool:
    """Return whether `term` is one upper-case word, which must match case-sensitively."""
    return term.isupper() and term.isalnum()


@lru_cache(maxsize=65_536)
def compute_word_key(word: str) -> str:
    """Return a key that ignores the case, accents, number and British spelling of `word`."""
    key = word.casefold()
    if not key.isascii():
        decomposed = unicodedata.normalize("NFKD", key).translate(_GREEK_LETTERS)
        key = "".join(c for c in decomposed if not unicodedata.combining(c) and c != " ") or key
    for pattern, replacement in _PLURAL_RULES:
        key, replacement_count = re.subn(pattern, replacement, key)
        if replacement_count:
            break
    for pattern, replacement in _SPELLING_RULES:
        key = re.sub(pattern, replacement, key)
    return key
