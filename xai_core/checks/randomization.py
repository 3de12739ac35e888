"""The model randomization test: an explanation must depend on the model's weights."""

from xai_core.checks.context import CheckContext
from xai_core.domain.check_results import RANDOMIZED_LAYER_FRACTIONS, RandomizationResult
from xai_core.metrics.similarity import compute_rank_correlation, compute_top_jaccard


def evaluate_randomization(context: CheckContext) -> RandomizationResult:
    """Compare each explanation of `context` with its counterparts on randomized models."""
    stages = [context.explain_randomized(fraction) for fraction in RANDOMIZED_LAYER_FRACTIONS]
    jaccard, correlation = (
        {
            method: tuple(
                compute_similarity(explanation, stage[method], context.top_k) for stage in stages
            )
            for method, explanation in context.explanations.items()
        }
        for compute_similarity in (compute_top_jaccard, compute_rank_correlation)
    )
    return RandomizationResult(context.methods, jaccard, correlation)
