from itertools import product

import numpy as np
import pytest
import shap

from tests.support.value_functions import make_saturating_function, score_constant
from xai_core.attribution.config import AttributionConfig
from xai_core.attribution.partition_tree import build_partition_tree
from xai_core.attribution.shap import compute_owen_values
from xai_core.text.words import segment_words


def build_balanced_tree(feature_count):
    text = " ".join(f"w{index}" for index in range(feature_count))
    return build_partition_tree(segment_words(text))


def enumerate_owen_values(value_function, tree):
    """Average the marginal contributions over all permutations that keep each group contiguous."""
    feature_count = len(tree) + 1

    def list_permutations(node):
        if node < feature_count:
            return [[node]]
        children = tree[node - feature_count, :2].astype(int)
        pairs = product(*map(list_permutations, children))
        return [order for left, right in pairs for order in (left + right, right + left)]

    contributions = []
    for permutation in list_permutations(2 * feature_count - 2):
        ranks = np.argsort(permutation)
        scores = value_function(ranks < np.arange(feature_count + 1)[:, None])
        contributions.append(np.diff(scores)[ranks])
    return np.mean(contributions, axis=0)


def test_compute_owen_values_full_budget_equals_enumeration():
    value_function, tree = make_saturating_function(9), build_balanced_tree(9)
    explanation = compute_owen_values(value_function, tree, AttributionConfig(1000, 0))
    expected = enumerate_owen_values(value_function, tree)
    assert explanation.values == pytest.approx(expected, abs=1e-12)


def test_compute_owen_values_splits_interaction_equally():
    explanation = compute_owen_values(
        lambda masks: (masks[:, 3] & masks[:, 40]).astype(float),
        build_balanced_tree(64),
        AttributionConfig(200, 0),
    )
    assert explanation.values == pytest.approx(np.where(np.isin(np.arange(64), [3, 40]), 0.5, 0))


def test_compute_owen_values_small_budget_assigns_zero_to_null_features():
    weights = np.zeros(150)
    weights[::6] = np.linspace(0.01, 0.05, 25)
    explanation = compute_owen_values(
        lambda masks: 0.1 + masks @ weights, build_balanced_tree(150), AttributionConfig(16, 0)
    )
    assert explanation.base == pytest.approx(0.1)
    assert explanation.values == pytest.approx(weights, abs=1e-12)
    assert explanation.resolved_rank_count >= 20


def test_compute_owen_values_ignores_and_restores_global_rng():
    explanations = []
    for global_seed in (1, 2):
        np.random.seed(global_seed)
        explanations.append(
            compute_owen_values(
                lambda masks: masks.mean(axis=1) ** 2,  # symmetric, so every split is a tie
                build_balanced_tree(32),
                AttributionConfig(30, 0),
            )
        )
        assert np.random.random() == np.random.RandomState(global_seed).random()
    assert explanations[0] == explanations[1]


def test_compute_owen_values_constant_function_returns_zeros():
    explanation = compute_owen_values(
        score_constant, build_balanced_tree(30), AttributionConfig(50, 0)
    )
    assert explanation.values == pytest.approx([0] * 30)


def test_make_masks_returns_leaves_then_merges():
    """The contract of `shap.utils.make_masks`, which the library does not document."""
    tree = np.array([[1.0, 2, 2, 2], [0, 3, 3, 3]])
    node_masks = shap.utils.make_masks(tree).toarray()
    assert node_masks.dtype == bool
    assert node_masks.tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 1, 1], [1, 1, 1]]
