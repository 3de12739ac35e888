"""Sampling noise: the stochastic methods under a second seed."""

from xai_core.checks.context import CheckContext
from xai_core.domain.check_results import StabilityResult


def evaluate_stability(context: CheckContext) -> StabilityResult:
    """Run each method of `context` again with the lowest bit of the seed flipped."""
    seed = context.seed ^ 1
    explanations = {method: context.explain_reseeded(method, seed) for method in context.methods}
    return StabilityResult(context.methods, seed, explanations)
