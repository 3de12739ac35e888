"""Agreement between the default methods' Top-k sets, corrected for chance."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from xai_core.domain.explanation import TOP_K, Explanation, select_default_methods
from xai_core.metrics.similarity import compute_chance_jaccard, compute_top_jaccard

# With at most this many features for each Top-k rank, any two Top-k sets nearly coincide.
_MIN_FEATURES_PER_RANK = 1.25


@dataclass(frozen=True)
class Agreement:
    """The overlap of the methods' top `k` features.

    Attributes:
        pairs: The Jaccard index of each pair of methods.
        chance: The expected Jaccard index of two random sets.
        common_indices: The features in every method's top `k`.
    """

    k: int
    pairs: Mapping[tuple[str, str], float]
    chance: float
    common_indices: tuple[int, ...]

    @property
    def mean(self) -> float:
        return fmean(self.pairs.values())

    @property
    def adjusted(self) -> float:
        """The mean, rescaled so that chance is 0 and identity is 1 at any text length."""
        return (self.mean - self.chance) / (1 - self.chance)


@dataclass(frozen=True, kw_only=True)
class AgreementThreshold:
    """Adjusted agreement below `value` is flagged as low.

    Attributes:
        percentile: The percentile of the reference study's agreements that `value` is.
        study_name: The reference study.
        case_count: The number of its cases that have an agreement.
        is_calibrated: Whether that study has the same profile as the cases being flagged.
    """

    percentile: int
    value: float
    study_name: str
    case_count: int
    is_calibrated: bool


def is_too_short(feature_count: int, k: int) -> bool:
    """Return whether `feature_count` features are too few to compare top-`k` sets."""
    return feature_count <= _MIN_FEATURES_PER_RANK * k


def compute_agreement(explanations: Mapping[str, Explanation], k: int = TOP_K) -> Agreement | None:
    """Return the top-`k` agreement of the default methods among `explanations`.

    Returns None if there are fewer than two, or if the text is too short.
    """
    explanations = select_default_methods(explanations)
    if len(explanations) < 2:
        return None
    feature_count = len(next(iter(explanations.values())).values)
    if is_too_short(feature_count, k):
        return None
    top_sets = (set(explanation.get_top_indices(k)) for explanation in explanations.values())
    return Agreement(
        k,
        {
            (a, b): compute_top_jaccard(explanations[a], explanations[b], k)
            for a, b in combinations(explanations, 2)
        },
        compute_chance_jaccard(feature_count, k),
        tuple(sorted(set.intersection(*top_sets))),
    )
