"""Deletion and insertion curves of each ranking, beside those of random rankings."""

from collections.abc import Sequence

lazy import numpy as np

from xai_core.attribution.config import ValueFunction
from xai_core.checks.context import CheckContext
from xai_core.domain.check_results import (
    DELETION_FRACTIONS,
    RANDOM_RANKING,
    FaithfulnessResult,
    PerturbationCurves,
)
from xai_core.domain.explanation import CONSENSUS, compute_consensus

RANDOM_RANKING_COUNT = 3


def evaluate_faithfulness(context: CheckContext) -> FaithfulnessResult:
    """Score the text of `context` without, and with only, each ranking's top features."""
    feature_count = context.feature_count
    counts = np.array([max(1, round(fraction * feature_count)) for fraction in DELETION_FRACTIONS])
    explanations = {**context.explanations, CONSENSUS: compute_consensus(context.explanations)}
    orders = {key: [explanation.indices_by_support] for key, explanation in explanations.items()}
    generator = np.random.default_rng([context.seed, 1])  # independent of LIME's stream
    orders[RANDOM_RANKING] = [
        generator.permutation(feature_count).tolist() for _ in range(RANDOM_RANKING_COUNT)
    ]

    def compute_mean_curves(
        score_masks: ValueFunction, feature_orders: Sequence[Sequence[int]]
    ) -> PerturbationCurves:
        ranks = np.argsort(feature_orders)
        is_top = ranks[:, None, :] < counts[:, None]  # [orders, counts, features]
        scores = score_masks(np.stack([~is_top, is_top]).reshape(-1, feature_count))
        deletion, insertion = scores.reshape(2, len(feature_orders), -1).mean(axis=1).tolist()
        return PerturbationCurves(tuple(deletion), tuple(insertion))

    perturbations = {"masking": context.score_masked, "deletion": context.score_deleted}
    curves = {
        perturbation: {key: compute_mean_curves(score_masks, orders[key]) for key in orders}
        for perturbation, score_masks in perturbations.items()
    }
    score = context.score_masked(np.ones((1, feature_count), dtype=bool)).item()
    return FaithfulnessResult(context.methods, score, tuple(counts.tolist()), curves)
