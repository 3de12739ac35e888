"""Removal of translations that accompany an English abstract."""

import re
from collections.abc import Sequence
from itertools import accumulate

from xai_core.text.language import is_english, score_english

_MIN_ENGLISH_SCORE = 2
_SAMPLE_CHARACTERS = 100

_LANGUAGE_LABEL = re.compile(r"\(([A-Z][a-z]+)\) \[ABSTRACT FROM [A-Z]+\]")
_SENTENCE_START = re.compile(r"(?<=[.!?\]] )(?![a-z\d])|(?<=\u3002)")


def select_english(values: Sequence[str]) -> tuple[list[str], list[str]]:
    """Partition the `values` of a repeated field into English values and translations.

    If no value is English, none is a translation.
    """
    english_values: list[str] = []
    translations: list[str] = []
    if len(values) > 1:
        for value in values:
            label = _LANGUAGE_LABEL.search(value)
            is_kept = label[1] == "English" if label else is_english(value)
            (english_values if is_kept else translations).append(value)
    if all(value.startswith(("Copyright", "©")) for value in english_values):
        return list(values), []
    return english_values, translations


def remove_translation(abstract: str, left_out: list[str]) -> str:
    """Move a translation before or after the English part of `abstract` to `left_out`."""
    if abstract.isascii():
        return abstract
    ends = (abstract[:_SAMPLE_CHARACTERS], abstract[-_SAMPLE_CHARACTERS:])
    if min(map(score_english, ends)) >= 0:
        return abstract
    sentences = _SENTENCE_START.split(abstract)
    prefix_scores = [0, *accumulate(map(score_english, sentences))]
    # The language changes where the score of the prefix differs most from that of the suffix.
    differences = [abs(2 * score - prefix_scores[-1]) for score in prefix_scores]
    boundary = differences.index(max(differences))
    parts = ("".join(sentences[:boundary]).strip(), "".join(sentences[boundary:]).strip())
    translation, english = sorted(parts, key=score_english)
    # A single English sentence before a longer foreign text is its translated title.
    is_title = len(english) * 3 < len(translation)
    if is_title or is_english(translation) or score_english(english) < _MIN_ENGLISH_SCORE:
        return abstract
    left_out.append(translation)
    return english
