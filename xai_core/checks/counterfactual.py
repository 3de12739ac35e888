"""A search for a few features whose deletion changes the label."""

from collections.abc import Sequence

lazy import numpy as np

from xai_core.checks.context import CheckContext
from xai_core.domain.check_results import Counterfactual
from xai_core.domain.explanation import compute_consensus

MAX_DELETION_COUNT = 12
CANDIDATES_PER_STEP = 6


def find_counterfactual(
    context: CheckContext, max_deletion_count: int = MAX_DELETION_COUNT
) -> Counterfactual:
    """Greedily delete up to `max_deletion_count` features of `context` until the label changes.

    Each step deletes the candidate that moves the target's score furthest towards a change.
    Redundant deletions are then undone. A smaller set may exist among the untried features.
    """
    direction = 1 if context.is_target_label else -1
    candidates = compute_consensus(context.explanations).indices_by_support[::direction]
    original_label = context.predict_without(()).label

    def changes_label(indices: Sequence[int]) -> bool:
        return context.predict_without(indices).label != original_label

    deleted: list[int] = []
    limit = min(max_deletion_count, context.feature_count - 1)
    while len(deleted) < limit and not changes_label(deleted):
        keep_masks = [
            context.build_keep_mask([*deleted, index]) for index in candidates[:CANDIDATES_PER_STEP]
        ]
        scores = context.score_deleted(np.array(keep_masks))
        deleted.append(candidates.pop(int((direction * scores).argmin())))
    if not changes_label(deleted):
        deleted = []
    while True:
        subsets = ([index for index in deleted if index != restored] for restored in deleted)
        if not (subset := next(filter(changes_label, subsets), None)):
            break
        deleted = subset
    prediction = context.predict_without(deleted)
    return Counterfactual(
        context.methods, max_deletion_count, tuple(deleted), prediction.label, prediction.scores
    )
