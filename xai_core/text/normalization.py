"""The canonical form of a text. Case IDs are digests of it, so it must not change."""

import unicodedata
from itertools import chain

import regex

from xai_core.errors import InputError
from xai_core.text.stop_words import STOP_WORDS
from xai_core.text.words import WORD_PATTERN

MAX_TOKENS = 2048  # per abstract
MAX_CHARACTERS = 200_000  # per abstract; bounds the work done before tokenization

_LINE_BREAK = r"[^\S\r\n]*(?:\r\n?|\n)[^\S\r\n]*"
_SOFT_HYPHEN = regex.compile(rf"\xad(?:{_LINE_BREAK})?")
_ANSI_COLOR = regex.compile(r"\x1b\[[\d;]*m")
_INVISIBLE = regex.compile(rf"{_ANSI_COLOR.pattern}|[\p{{Cf}}\p{{Cc}}--\s]", regex.V1)
_LEADING_FORMAT_CHARACTERS = regex.compile(r"(?m)^\p{Cf}+")
# A line break inside "long-term" is removed; one inside "pre- and post-" becomes a space.
_WRAPPED_HYPHEN = regex.compile(rf"(?<=\w-){_LINE_BREAK}(?=\w)(?!(?:and|or|to|versus|vs)[\s./])")


def normalize_text(text: str) -> str:
    """Return `text` in NFC, without invisible characters, and with whitespace collapsed."""
    if not text.isprintable():  # fast path: printable text matches none of these patterns
        text = _WRAPPED_HYPHEN.sub("", _INVISIBLE.sub("", _SOFT_HYPHEN.sub("", text)))
    return unicodedata.normalize("NFC", " ".join(text.split()))


def normalize_lines(text: str) -> str:
    """Return `text` with LF line breaks, and no invisible character before a line's tag."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\ufeff", "")  # concatenated exports have interior byte-order marks
    return _LEADING_FORMAT_CHARACTERS.sub("", _ANSI_COLOR.sub("", text))


def replace_surrogates(text: str) -> str:
    """Return `text` with "?" for each unpaired surrogate, which UTF-8 cannot encode."""
    return text.encode(errors="replace").decode()


def reject_surrogates(text: str, field_name: str) -> None:
    """Raise InputError, naming `field_name`, if `text` contains an unpaired surrogate."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"The {field_name} contains an invalid character (an unpaired surrogate) at index "
            f"{error.start}. Copy it again from its source."
        ) from error


def validate_text(raw_text: str) -> str:
    """Return `raw_text` normalized, if it can be classified.

    Raises:
        InputError: The text is too long, or has no content words. An NLI model assigns high
            scores to such text.
    """
    if len(raw_text) > MAX_CHARACTERS:
        raise InputError(
            f"The text has {len(raw_text):,} characters and the limit is {MAX_CHARACTERS:,}. "
            "Give one abstract at a time."
        )
    reject_surrogates(raw_text, "text")
    text = normalize_text(raw_text)
    if not text:
        raise InputError("The text is empty.")
    if (word_count := text.count(" ") + 1) > MAX_TOKENS:  # a lower bound that needs no tokenizer
        raise InputError(
            f"The text has {word_count:,} words, so at least {word_count:,} tokens, and the limit "
            f"is {MAX_TOKENS:,}. Shorten it: text is never truncated."
        )
    words = (
        match[0].casefold()
        for match in WORD_PATTERN.finditer(text)
        if any(map(str.isalpha, match[0]))
    )
    if (first_word := next(words, None)) is None:
        raise InputError("The text has no words, only punctuation or numbers.")
    if all(word in STOP_WORDS for word in chain([first_word], words)):
        raise InputError(
            "The text has only stop words, such as 'the' and 'of': nothing to classify."
        )
    return text
