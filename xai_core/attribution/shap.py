"""SHAP: Owen values from the `shap` library's Partition explainer, with removed features masked.

The explainer splits groups of features until its budget ends, and then divides each unsplit group's
value equally, which fills the top ranks with ties and null features. Here that value is divided in
proportion to the effect of each half of the group alone. With a full budget no group is unsplit.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import shap

from xai_core.attribution.config import AttributionConfig, ValueFunction
from xai_core.attribution.partition_tree import build_partition_tree
from xai_core.domain.explanation import Explanation
from xai_core.models.classifier import BoolArray, FloatArray
from xai_core.models.scorer import Scorer

_BATCH_SIZE = 8  # determines the order in which groups are split, so it is the same on any device
_PREVIEW_BUDGET = 16
_PREVIEW_TOP_K = 3
_EPSILON = 1e-9

_global_rng_lock = threading.Lock()


def compute_attribution(scorer: Scorer, config: AttributionConfig) -> Explanation:
    """Return the Owen value of each feature of `scorer`, within the budget of `config`."""
    tree = build_partition_tree(scorer.features)
    if not config.is_provisional:
        # Rounding depends on the batch. Scoring the preview's masks first makes the final values
        # bitwise equal with and without a preview; after one, these calls are all memoized.
        compute_owen_values(scorer.score_masked, tree, replace(config, is_provisional=True))
    return compute_owen_values(scorer.score_masked, tree, config)


def compute_owen_values(
    value_function: ValueFunction, tree: FloatArray, config: AttributionConfig
) -> Explanation:
    """Estimate the Owen values of `value_function` over the linkage matrix `tree`.

    After `config.budget` is spent, groups are split further until no equal division can put a
    feature in the top k. `value_function` should be memoized: each round repeats earlier masks.
    """
    feature_count = len(tree) + 1
    budget = _PREVIEW_BUDGET if config.is_provisional else config.budget
    top_k = min(_PREVIEW_TOP_K if config.is_provisional else config.top_k, feature_count)
    scored_masks: set[bytes] = set()

    def score_masks(keep_masks: BoolArray) -> FloatArray:
        scored_masks.update(keep_mask.tobytes() for keep_mask in keep_masks)
        return value_function(keep_masks)

    base, node_values = _run_partition_explainer(score_masks, tree, budget, config.seed)
    threshold = np.inf
    while True:
        values = _distribute_group_values(score_masks, tree, node_values, base, threshold)
        kth_magnitude = max(np.sort(np.abs(values))[-top_k], _EPSILON)
        if threshold <= kth_magnitude:
            break
        threshold = kth_magnitude
    resolved_rank_count = feature_count
    if threshold > _EPSILON:
        resolved_rank_count = int(np.sum(np.abs(values) >= threshold))
    return Explanation(
        tuple(values.tolist()),
        base=base,
        resolved_rank_count=resolved_rank_count,
        evaluation_count=len(scored_masks),
        is_provisional=config.is_provisional,
    )


class _IdentityMasker(shap.maskers.Masker):  # type: ignore[misc]
    """Passes the explainer's masks to the value function unchanged, so no text is retokenized."""

    def __init__(self, tree: FloatArray) -> None:
        self.clustering = tree
        self.shape = (1, len(tree) + 1)

    def __call__(self, mask: BoolArray, _row: object) -> tuple[BoolArray]:
        return (mask[None],)


def _run_partition_explainer(
    value_function: ValueFunction, tree: FloatArray, budget: int, seed: int
) -> tuple[float, FloatArray]:
    """Return the base value, and the value left on each node of `tree`: leaves first, root last."""
    if not len(tree):
        base, score = value_function(np.array([[False], [True]])).tolist()
        return base, np.array([score - base])
    explainer = shap.PartitionExplainer(value_function, _IdentityMasker(tree))
    instance = np.ones((1, len(tree) + 1))
    with _seed_global_rng(seed):
        result = explainer(instance, max_evals=budget, batch_size=_BATCH_SIZE, silent=True)
    return float(result.base_values[0]), result.hierarchical_values[0]


def _distribute_group_values(
    value_function: ValueFunction,
    tree: FloatArray,
    node_values: FloatArray,
    base: float,
    threshold: float,
) -> FloatArray:
    """Distribute `node_values` down to the leaves of `tree`, one level at a time.

    A value of at least `threshold` in magnitude is divided by each child's effect alone, measured
    from `base`. A smaller value is divided by size, which gives no leaf as much as `threshold / 2`.
    """
    feature_count, node_values = len(tree) + 1, node_values.copy()
    node_masks = shap.utils.make_masks(tree).toarray()  # [nodes, features]
    level = np.array([len(node_values) - 1])
    while len(groups := level[level >= feature_count]):
        children = tree[groups - feature_count, :2].astype(int)  # [groups, 2]
        weights = node_masks[children].sum(axis=-1).astype(float)
        is_large = np.abs(node_values[groups]) >= threshold
        if is_large.any():
            scores = value_function(node_masks[children[is_large].ravel()])
            effects = np.abs(scores - base).reshape(-1, 2)
            weights[is_large] = effects + _EPSILON**2 * weights[is_large]  # by size if both are 0
        total_weights = weights.sum(axis=1, keepdims=True)
        node_values[children] += node_values[groups, None] * weights / total_weights
        level = children.ravel()
    return node_values[:feature_count]


@contextmanager
def _seed_global_rng(seed: int) -> Iterator[None]:
    """Set `seed` on NumPy's global generator, the library's tie-breaker, and restore it after."""
    with _global_rng_lock:
        state = np.random.get_state()
        np.random.seed(seed)
        try:
            yield
        finally:
            np.random.set_state(state)
