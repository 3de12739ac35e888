"""The registry of attribution methods. It drives the pipeline, the command line and the pages.

A method's module, with any library that it needs, is imported when the method first runs.
"""

from collections.abc import Callable
from dataclasses import dataclass

from xai_core.attribution.config import AttributionConfig
from xai_core.domain.explanation import DEFAULT_METHODS, Explanation
from xai_core.models.classifier import Capability
lazy from xai_core.attribution import (
    attention_x_gradient,
    input_x_gradient,
    integrated_gradients,
    layer_gradients,
    lime,
    occlusion,
    shap,
)
lazy from xai_core.models.scorer import Scorer

type AttributionFunction = Callable[[Scorer, AttributionConfig], Explanation]


@dataclass(frozen=True)
class _LazyReference:
    """An AttributionFunction that `resolve_function` looks up, and so imports, at each call."""

    resolve_function: Callable[[], AttributionFunction]

    def __call__(self, scorer: Scorer, config: AttributionConfig) -> Explanation:
        return self.resolve_function()(scorer, config)


@dataclass(frozen=True, kw_only=True)
class MethodSpec:
    """An attribution method.

    Attributes:
        key: The identifier in the API, the command line and stored results.
        display_name: The name on screen.
        summary: One sentence for the screen.
        value_unit: The quantity that the values are measured in.
        negligible_value: If no absolute value reaches this, no single feature matters.
        estimate_cost: Maps (feature count, budget) to scorings of the whole text.
        compute_attribution: Raises UnsupportedError if a required capability is missing.
        required_capabilities: What the classifier must support.
        is_single_pass: Whether it needs only the backward pass that such methods share.
        is_stochastic: Whether it depends on the budget and the seed, and has a provisional result.
        version: Part of the cache key. Increment it when the values change.
    """

    key: str
    display_name: str
    summary: str
    value_unit: str
    negligible_value: float
    estimate_cost: Callable[[int, int], float]
    compute_attribution: AttributionFunction
    required_capabilities: frozenset[Capability] = frozenset()
    is_single_pass: bool = False
    is_stochastic: bool = False
    version: int = 1

    @property
    def is_optional(self) -> bool:
        """Whether the method runs only on request, and is excluded from the overall agreement."""
        return self.key not in DEFAULT_METHODS


_SPECS = (
    MethodSpec(
        key="shap",
        display_name="SHAP",
        summary="Shares out the class score among the words, by masking groups of them in turn.",
        value_unit="class score",
        negligible_value=0.005,
        estimate_cost=lambda _feature_count, budget: budget,
        compute_attribution=_LazyReference(lambda: shap.compute_attribution),
        required_capabilities=frozenset({Capability.MASK_TOKEN}),
        is_stochastic=True,
    ),
    MethodSpec(
        key="lime",
        display_name="LIME",
        summary="Deletes random sets of words and fits one weight to each word.",
        value_unit="class score",
        negligible_value=0.005,
        estimate_cost=lambda _feature_count, budget: 0.55 * budget,  # deletion shortens the text
        compute_attribution=_LazyReference(lambda: lime.compute_attribution),
        is_stochastic=True,
    ),
    MethodSpec(
        key="occlusion",
        display_name="Occlusion",
        summary="Masks one word at a time and measures how far the class score falls.",
        value_unit="class score",
        negligible_value=0.005,
        estimate_cost=lambda feature_count, _budget: feature_count,
        compute_attribution=_LazyReference(lambda: occlusion.compute_attribution),
        required_capabilities=frozenset({Capability.MASK_TOKEN}),
    ),
    MethodSpec(
        key="input_x_gradient",
        display_name="Input × Gradient",
        summary="Asks how the model’s output would move if a word’s signal were slightly stronger.",
        value_unit="entailment logit",
        negligible_value=1e-3,
        estimate_cost=lambda _feature_count, _budget: 2,
        compute_attribution=_LazyReference(lambda: input_x_gradient.compute_attribution),
        required_capabilities=frozenset({Capability.GRADIENTS}),
        is_single_pass=True,
    ),
    MethodSpec(
        key="attention_x_gradient",
        display_name="Attention × Gradient",
        summary="Weighs the last layer’s attention to a word by how much that attention matters.",
        value_unit="entailment logit",
        negligible_value=1e-5,
        estimate_cost=lambda _feature_count, _budget: 0,  # reuses the pass of input_x_gradient
        compute_attribution=_LazyReference(lambda: attention_x_gradient.compute_attribution),
        required_capabilities=frozenset({Capability.GRADIENTS}),
        is_single_pass=True,
    ),
    MethodSpec(
        key="integrated_gradients",
        display_name="Integrated Gradients",
        summary="Adds up the gradient along the way from a fully masked abstract to this one.",
        value_unit="entailment logit",
        negligible_value=1e-3,
        estimate_cost=lambda _feature_count, _budget: 68,  # 32 nodes and 2 endpoints, at 2 each
        compute_attribution=_LazyReference(lambda: integrated_gradients.compute_attribution),
        required_capabilities=frozenset({Capability.MASK_TOKEN, Capability.GRADIENTS}),
    ),
    MethodSpec(
        key="layer_gradients",
        display_name="Layer Gradients",
        summary="Adds up, over all the model’s layers, how much a word’s signal moves the odds.",
        value_unit="log-odds",
        negligible_value=1e-3,
        estimate_cost=lambda _feature_count, _budget: 2,
        compute_attribution=_LazyReference(lambda: layer_gradients.compute_attribution),
        required_capabilities=frozenset({Capability.GRADIENTS}),
    ),
)

METHODS = {spec.key: spec for spec in _SPECS}


def import_methods() -> None:
    """Import the module of every method, so that its first run does not wait for the import."""
    for spec in METHODS.values():
        if isinstance(spec.compute_attribution, _LazyReference):
            spec.compute_attribution.resolve_function()
