"""Similarity measures between two attributions of one text. In each, 1 means identical."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import comb
from typing import Protocol

lazy import numpy as np
lazy from numpy.typing import NDArray

RBO_PERSISTENCE = 0.9  # the first ten ranks carry 86% of the weight


class Ranking(Protocol):
    """One value for each feature, ranked by absolute value."""

    @property
    def values(self) -> tuple[float, ...]: ...

    def get_top_indices(self, k: int) -> list[int]:
        """Return the indices of the `k` features with the largest absolute values."""


def compute_top_jaccard(a: Ranking, b: Ranking, k: int) -> float:
    """Return the Jaccard index of the top `k` features of `a` and `b`."""
    top_a, top_b = set(a.get_top_indices(k)), set(b.get_top_indices(k))
    return len(top_a & top_b) / len(top_a | top_b)


@cache
def compute_chance_jaccard(feature_count: int, k: int) -> float:
    """Return the expected Jaccard index of two random `k`-subsets of `feature_count` features.

    The size of their intersection is hypergeometric, so the result is exact.
    """
    k = min(k, feature_count)
    subset_count = comb(feature_count, k)
    return sum(
        comb(k, size) * comb(feature_count - k, k - size) / subset_count * size / (2 * k - size)
        for size in range(k + 1)
    )


def compute_rank_biased_overlap(a: Ranking, b: Ranking, k: int) -> float:
    """Return the rank-biased overlap of `a` and `b`, extrapolated from depth `k`."""
    top_a, top_b = a.get_top_indices(k), b.get_top_indices(k)
    overlaps = [
        len({*top_a[:depth]} & {*top_b[:depth]}) / depth for depth in range(1, len(top_a) + 1)
    ]
    observed = sum(overlap * RBO_PERSISTENCE**rank for rank, overlap in enumerate(overlaps))
    return (1 - RBO_PERSISTENCE) * observed + overlaps[-1] * RBO_PERSISTENCE ** len(overlaps)


def compute_fuzzy_jaccard(a: Ranking, b: Ranking, _k: int) -> float:
    """Return the fuzzy Jaccard index of `a` and `b`, with membership |value| / max |value|."""
    magnitudes = np.abs([a.values, b.values])
    maxima = magnitudes.max(axis=1, keepdims=True)
    memberships = magnitudes / np.where(maxima > 0, maxima, 1)
    union = memberships.max(axis=0).sum()
    return float(memberships.min(axis=0).sum() / union) if union else 1.0


def compute_sign_agreement(a: Ranking, b: Ranking, k: int) -> float:
    """Return the fraction of `a`'s top `k` that is in `b`'s top `k` with the same sign."""
    common = set(a.get_top_indices(k)) & set(b.get_top_indices(k))
    matching = [index for index in common if np.sign(a.values[index]) == np.sign(b.values[index])]
    return len(matching) / min(k, len(a.values))


def compute_rank_correlation(a: Ranking, b: Ranking, _k: int) -> float:
    """Return Spearman's correlation of the absolute values of `a` and `b`; 0 if one is constant."""
    x, y = _compute_centered_ranks(np.abs(a.values)), _compute_centered_ranks(np.abs(b.values))
    norm = np.sqrt((x @ x) * (y @ y))
    return float(x @ y / norm) if norm else 0.0


def _compute_centered_ranks(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return mid-ranks minus their mean. Importing `scipy.stats` would add 1 s to every page."""
    _, group_indices, group_sizes = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (group_sizes.cumsum() - (group_sizes - 1) / 2)[group_indices]
    return ranks - ranks.mean()


@dataclass(frozen=True)
class SimilarityMeasure:
    """A measure's name, a `description` that completes "Each cell is ...", and its function."""

    display_name: str
    description: str
    compute_similarity: Callable[[Ranking, Ranking, int], float]
    minimum: float = 0.0


SIMILARITY_MEASURES = {
    "jaccard": SimilarityMeasure(
        "Jaccard", "the share of two methods’ top words that are in both lists", compute_top_jaccard
    ),
    "rank_biased_overlap": SimilarityMeasure(
        "Rank-biased overlap",
        "the overlap of two methods’ top words, counting the first ranks most",
        compute_rank_biased_overlap,
    ),
    "fuzzy_jaccard": SimilarityMeasure(
        "Fuzzy Jaccard",
        "the overlap of two methods over all words, each counted by its strength",
        compute_fuzzy_jaccard,
    ),
    "sign_agreement": SimilarityMeasure(
        "Sign agreement",
        "the share of one method’s top words that the other also lists, with the same sign",
        compute_sign_agreement,
    ),
    "rank_correlation": SimilarityMeasure(
        "Rank correlation",
        "Spearman’s correlation of two methods’ rankings of all the words, from −1 to 1",
        compute_rank_correlation,
        minimum=-1.0,
    ),
}
