"""The registry of explanation units."""

from collections.abc import Callable
from functools import lru_cache

from xai_core.text.features import FeatureSet
from xai_core.text.words import segment_words
lazy from xai_core.text.concepts.segmenter import segment_concepts
lazy from xai_core.text.sentences import segment_sentences

type Segmenter = Callable[[str], FeatureSet]

DEFAULT_UNIT = "word"
SEGMENTERS: dict[str, Segmenter] = {
    DEFAULT_UNIT: segment_words,
    # The lambdas defer each lazy import until the first call.
    "concept": lambda text: segment_concepts(text),
    "sentence": lambda text: segment_sentences(text),
}


@lru_cache(maxsize=128)
def segment_text(text: str, unit: str = DEFAULT_UNIT) -> FeatureSet:
    """Return the features of `text` under the segmenter registered as `unit`."""
    return SEGMENTERS[unit](text)
