"""The hierarchy that SHAP splits: sentences, then clauses, then adjacent features."""

from itertools import pairwise

import numpy as np
import regex

from xai_core.models.classifier import FloatArray
from xai_core.text.features import FeatureSet

# Matched against the text between two occurrences, from the weakest boundary to the strongest.
_BOUNDARY_PATTERNS = (
    regex.compile(r"[,;:()\[\]\u2013\u2014]"),
    regex.compile(r"[.!?][)\]\"']*\s"),
)


def build_partition_tree(features: FeatureSet) -> FloatArray:
    """Return a binary tree over `features` in index order, as a SciPy linkage matrix.

    A range splits at its strongest boundary; among equals, at the one nearest its middle.
    """
    strengths = _compute_boundary_strengths(features)
    merges: list[tuple[int, int, int, int]] = []

    def build_node(start: int, stop: int) -> int:
        size = stop - start
        if size == 1:
            return start
        split_index = max(
            range(start + 1, stop),
            key=lambda index: (strengths[index], -abs(2 * index - start - stop)),
        )
        merges.append((build_node(start, split_index), build_node(split_index, stop), size, size))
        return len(features) + len(merges) - 1

    build_node(0, len(features))
    return np.array(merges, dtype=np.float64).reshape(-1, 4)


def _compute_boundary_strengths(features: FeatureSet) -> list[int]:
    """Return, for each feature, the strongest boundary since the previous one first occurred."""
    strengths, max_strength = [0], 0
    for previous, current in pairwise(features.occurrences):
        gap = features.text[previous.end : current.start]
        for strength, pattern in enumerate(_BOUNDARY_PATTERNS, start=1):
            if pattern.search(gap):
                max_strength = max(max_strength, strength)
        if current.feature_index == len(strengths):
            strengths.append(max_strength)
            max_strength = 0
    return strengths
