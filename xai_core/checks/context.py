"""What a check may use."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

lazy import numpy as np

from xai_core.attribution.config import ValueFunction
from xai_core.domain.explanation import TOP_K, Explanation
from xai_core.domain.prediction import Prediction
from xai_core.models.classifier import BoolArray


@dataclass(frozen=True, kw_only=True)
class CheckContext:
    """One case's explanations, and its model as plain callables.

    Attributes:
        explanations: The explanations that the check accepts, by method.
        score_masked, score_deleted: The target's score with features masked or deleted.
        predict_deleted: A [features] keep mask -> the prediction for the remaining text.
        explain_reseeded: (method, seed) -> that method's explanation.
        explain_randomized: A fraction of layers -> `explanations` on a model with those layers
            randomized.
        is_target_label: Whether the explained class is the label.
        seed: The case's seed.
        top_k: The size of the top set for the case's unit.
    """

    explanations: Mapping[str, Explanation]
    score_masked: ValueFunction
    score_deleted: ValueFunction
    predict_deleted: Callable[[BoolArray], Prediction]
    explain_reseeded: Callable[[str, int], Explanation]
    explain_randomized: Callable[[float], Mapping[str, Explanation]]
    is_target_label: bool
    seed: int
    top_k: int = TOP_K

    @property
    def methods(self) -> tuple[str, ...]:
        return tuple(self.explanations)

    @property
    def feature_count(self) -> int:
        return len(next(iter(self.explanations.values())).values)

    def build_keep_mask(self, deleted_indices: Collection[int]) -> BoolArray:
        """Return a [features] mask that is false at `deleted_indices`."""
        return np.isin(np.arange(self.feature_count), list(deleted_indices), invert=True)

    def predict_without(self, deleted_indices: Collection[int]) -> Prediction:
        """Return the prediction for the text without the features at `deleted_indices`."""
        return self.predict_deleted(self.build_keep_mask(deleted_indices))
