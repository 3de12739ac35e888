"""The features of a text: the units that attribution methods perturb and rank."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from xai_core.text.stop_words import STOP_WORDS

# The size of the top set that methods are compared on, by unit. A unit not listed here uses 5.
_DEFAULT_K = {"word": 20, "concept": 5, "sentence": 3}


@dataclass(frozen=True, slots=True)
class Occurrence:
    """One occurrence of the feature at `feature_index`, spanning `text[start:end]`."""

    feature_index: int
    start: int
    end: int


@dataclass(frozen=True, kw_only=True)
class FeatureSet:
    """The distinct features of a text, indexed in order of first occurrence.

    Attributes:
        text: The normalized text.
        unit: The key of the segmenter that produced the features, such as "word".
        names: The canonical name of each feature; for words, the case-folded form.
        display_names: Each feature as written at its first occurrence.
        occurrences: Non-overlapping spans, in text order.
    """

    text: str
    unit: str
    names: tuple[str, ...]
    display_names: tuple[str, ...]
    occurrences: tuple[Occurrence, ...]

    def __len__(self) -> int:
        return len(self.names)

    @property
    def default_k(self) -> int:
        return _DEFAULT_K.get(self.unit, 5)

    @property
    def stop_word_indices(self) -> tuple[int, ...]:
        return tuple(index for index, name in enumerate(self.names) if name in STOP_WORDS)

    def iter_segments(self) -> Iterator[tuple[str, int | None]]:
        """Yield (substring, feature index) pairs that cover the text. Gaps have index None."""
        position = 0
        for occurrence in self.occurrences:
            yield self.text[position : occurrence.start], None
            yield self.text[occurrence.start : occurrence.end], occurrence.feature_index
            position = occurrence.end
        yield self.text[position:], None

    def delete_features(self, keep_mask: Sequence[bool]) -> str:
        """Return the text without the occurrences of each feature whose `keep_mask` is false."""
        segments = self.iter_segments()
        kept = "".join(segment for segment, index in segments if index is None or keep_mask[index])
        return " ".join(kept.split())
