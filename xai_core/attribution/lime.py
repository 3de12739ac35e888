"""LIME: the `lime` library's ridge regression and text kernel, with removed features deleted.

The library fits a linear model directly to the model outputs. A class score saturates, so the
residuals are large, and they make the weights vary between seeds. Here the outputs train an
interpolator, and the library fits its linear model to SURROGATE_SAMPLE_COUNT interpolated scores.
As the budget grows, both converge to the same weights.
"""

import numpy as np
from lime.lime_base import LimeBase

from xai_core.attribution.config import AttributionConfig, ValueFunction
from xai_core.attribution.interpolator import interpolate_scores
from xai_core.domain.explanation import Explanation
from xai_core.models.classifier import BoolArray, FloatArray
from xai_core.models.scorer import Scorer

SURROGATE_SAMPLE_COUNT = 40_000

_PREVIEW_SAMPLE_COUNT = 40
_KERNEL_WIDTH = 25  # the default of `LimeTextExplainer`


def compute_attribution(scorer: Scorer, config: AttributionConfig) -> Explanation:
    """Return the LIME weight of each feature of `scorer`, sampled as `config` specifies."""
    return compute_lime_weights(scorer.score_deleted, len(scorer.features), config)


def compute_lime_weights(
    value_function: ValueFunction, feature_count: int, config: AttributionConfig
) -> Explanation:
    """Fit one weight to each of the `feature_count` inputs of `value_function`, under `config`."""
    sample_count = max(SURROGATE_SAMPLE_COUNT, config.budget)
    masks = _sample_masks(np.random.default_rng(config.seed), feature_count, sample_count)
    distances = _compute_distances(masks)
    # The preview's masks are always scored in a call of their own. Rounding depends on the batch,
    # so this makes the final values bitwise equal with and without a preview.
    scores = value_function(masks[: min(config.budget, _PREVIEW_SAMPLE_COUNT)])
    if not config.is_provisional and config.budget > len(scores):
        scores = np.concatenate([scores, value_function(masks[len(scores) : config.budget])])
    scored = slice(len(scores))
    targets = interpolate_scores(masks[scored], scores, _apply_kernel(distances[scored]), masks)
    _, weights, *_ = LimeBase(_apply_kernel, random_state=config.seed).explain_instance_with_data(
        masks.astype(np.float64),
        targets[:, None],
        distances,
        label=0,
        num_features=feature_count,
        feature_selection="none",
    )
    return Explanation(
        tuple(float(weight) for _, weight in sorted(weights)),
        evaluation_count=len(scores),
        is_provisional=config.is_provisional,
    )


def _sample_masks(
    generator: np.random.Generator, feature_count: int, sample_count: int
) -> BoolArray:
    """Sample as the library does: the whole text, then texts less 1 to `feature_count` features."""
    removed_counts = generator.integers(1, feature_count + 1, sample_count)
    removed_counts[0] = 0
    return generator.permuted(np.arange(feature_count) >= removed_counts[:, None], axis=1)


def _compute_distances(keep_masks: BoolArray) -> FloatArray:
    """Return the library's distance: 100 times the cosine distance from the whole text."""
    return 100 * (1 - np.sqrt(keep_masks.mean(axis=1)))


def _apply_kernel(distances: FloatArray) -> FloatArray:
    return np.sqrt(np.exp(-(distances**2) / _KERNEL_WIDTH**2))
