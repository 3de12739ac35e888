"""The model calls that the failure patterns need."""

from xai_core.checks.context import CheckContext
from xai_core.checks.counterfactual import find_counterfactual
from xai_core.domain.check_results import PatternCheckResult
from xai_core.domain.patterns import MAX_HYPERSENSITIVE_FEATURES, get_top_supporting_features


def probe_patterns(context: CheckContext) -> PatternCheckResult:
    """Search `context` for a small counterfactual, and score it without its top features."""
    counterfactual = find_counterfactual(context, MAX_HYPERSENSITIVE_FEATURES)
    top_indices = get_top_supporting_features(context.explanations, context.top_k)
    scores = context.predict_without(top_indices).scores
    return PatternCheckResult(context.methods, counterfactual, tuple(top_indices), scores)
