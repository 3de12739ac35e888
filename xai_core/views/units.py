"""Wording and feature names for a unit of explanation: the word, the concept or the sentence."""

import re
from collections.abc import Iterable, Sequence

from xai_core.text.features import FeatureSet
from xai_core.text.segmentation import DEFAULT_UNIT
from xai_core.views.formatting import truncate_text

_SENTENCE_UNIT = "sentence"
_MAX_SENTENCE_LENGTH = 36
_WORD_NOUN = re.compile(r"\b[Ww]ord(?=s?\b)")


def substitute_unit(message: str, unit: str) -> str:
    """Replace the noun "word" in `message`, which must hold no user's text, with `unit`."""
    return _WORD_NOUN.sub(lambda match: unit.capitalize() if match[0].istitle() else unit, message)


def get_short_names(features: FeatureSet) -> Sequence[str]:
    """Return the display names of `features`. A sentence is numbered and truncated."""
    if features.unit != _SENTENCE_UNIT:
        return features.display_names
    return [
        f"({number}) {truncate_text(name, _MAX_SENTENCE_LENGTH)}"
        for number, name in enumerate(features.display_names, start=1)
    ]


def join_feature_names(names: Iterable[str], unit: str) -> str:
    """Join `names` with commas or, since the names of any other `unit` contain them, semicolons."""
    return (", " if unit == DEFAULT_UNIT else "; ").join(names)


def format_features(features: FeatureSet, indices: Iterable[int]) -> str:
    """List the short names of `features` at `indices`."""
    names = get_short_names(features)
    return join_feature_names((names[index] for index in indices), features.unit)
