"""The registry of checks. It drives the pipeline, storage, the command line and the pages."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from xai_core.attribution.registry import METHODS, MethodSpec
from xai_core.checks.context import CheckContext
from xai_core.checks.counterfactual import (
    CANDIDATES_PER_STEP,
    MAX_DELETION_COUNT,
    find_counterfactual,
)
from xai_core.checks.faithfulness import evaluate_faithfulness
from xai_core.checks.patterns import probe_patterns
from xai_core.checks.randomization import evaluate_randomization
from xai_core.checks.stability import evaluate_stability
from xai_core.domain.check_results import (
    RANDOMIZED_LAYER_FRACTIONS,
    CheckResult,
    Counterfactual,
    FaithfulnessResult,
    PatternCheckResult,
    RandomizationResult,
    StabilityResult,
)
from xai_core.domain.explanation import DEFAULT_METHODS
from xai_core.domain.patterns import MAX_HYPERSENSITIVE_FEATURES


@dataclass(frozen=True, kw_only=True)
class CheckSpec:
    """A check's registry entry.

    Attributes:
        result_type: What `run_check` returns. Its `key` is the check's key.
        display_name: The name in progress messages and buttons.
        summary: One sentence on what the check does, for the dashboard.
        estimate_cost: (feature count, class count, budget) -> scorings of the whole text.
        accepts_method: Whether the check reads a method's explanation.
        requires_top_class: Whether a request with an explicit target is rejected.
        version: Part of the cache key. Increment it when the results change.
    """

    result_type: type[CheckResult]
    display_name: str
    summary: str
    run_check: Callable[[CheckContext], CheckResult]
    estimate_cost: Callable[[int, int, int], float]
    accepts_method: Callable[[MethodSpec], bool] = lambda method: not method.is_optional
    requires_top_class: bool = False
    version: int = 1

    @property
    def key(self) -> str:
        return self.result_type.key

    def select_inputs(self, methods: Iterable[str]) -> tuple[str, ...]:
        """Return the keys among `methods` whose explanations this check reads."""
        return tuple(key for key in methods if self.accepts_method(METHODS[key]))


_SPECS = (
    CheckSpec(
        result_type=PatternCheckResult,
        display_name="Failure patterns",
        summary="Look for three ways in which such models are known to go wrong.",
        run_check=probe_patterns,
        estimate_cost=lambda _features, class_count, _budget: (
            MAX_HYPERSENSITIVE_FEATURES * (CANDIDATES_PER_STEP + class_count) + class_count
        ),
        requires_top_class=True,
    ),
    CheckSpec(
        result_type=Counterfactual,
        display_name="Words that change the label",
        summary="Search for a few words whose deletion changes the label.",
        run_check=find_counterfactual,
        estimate_cost=lambda _features, class_count, _budget: (
            MAX_DELETION_COUNT * (CANDIDATES_PER_STEP + class_count)
        ),
    ),
    CheckSpec(
        result_type=StabilityResult,
        display_name="A second seed",
        summary="Run the sampled methods on another seed, to see how much of an answer is luck.",
        run_check=evaluate_stability,
        # SHAP's seed only breaks ties, so nearly all of its passes are cached.
        estimate_cost=lambda feature_count, _classes, budget: METHODS["lime"].estimate_cost(
            feature_count, budget
        ),
        accepts_method=lambda method: method.is_stochastic,
    ),
    CheckSpec(
        result_type=FaithfulnessResult,
        display_name="Faithfulness",
        summary="Take away each method’s top words, and see whose choice moves the score most.",
        run_check=evaluate_faithfulness,
        estimate_cost=lambda *_: 140,
        accepts_method=lambda _: True,
    ),
    CheckSpec(
        result_type=RandomizationResult,
        display_name="Sanity check",
        summary="Randomise the model, layer by layer. An explanation of it must then change.",
        run_check=evaluate_randomization,
        estimate_cost=lambda feature_count, _classes, budget: (
            len(RANDOMIZED_LAYER_FRACTIONS)
            * sum(METHODS[key].estimate_cost(feature_count, budget) for key in DEFAULT_METHODS)
        ),
        accepts_method=lambda _: True,
    ),
)

CHECKS = {spec.key: spec for spec in _SPECS}
