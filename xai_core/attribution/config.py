"""The arguments that attribution methods share."""

from collections.abc import Callable
from dataclasses import dataclass

from xai_core.domain.explanation import TOP_K
from xai_core.models.classifier import BoolArray, FloatArray

# Maps keep masks of shape [texts, features] to scores of shape [texts].
type ValueFunction = Callable[[BoolArray], FloatArray]


@dataclass(frozen=True)
class AttributionConfig:
    """The settings of a stochastic method. Other methods ignore them.

    Attributes:
        budget: The number of perturbed texts that the method may score.
        seed: Selects those texts.
        is_provisional: Whether to score only a few texts, for a preview.
    """

    budget: int
    seed: int
    is_provisional: bool = False
    top_k: int = TOP_K  # the number of leading ranks that must be resolved
