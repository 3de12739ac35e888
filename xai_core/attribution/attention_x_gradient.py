"""Attention x Gradient (the paper's Eq. 5): the last layer's `[CLS]` row, averaged over heads."""

from xai_core.attribution.config import AttributionConfig
from xai_core.domain.explanation import Explanation
from xai_core.models.scorer import Scorer


def compute_attribution(scorer: Scorer, _config: AttributionConfig) -> Explanation:
    """Return attention times its gradient, summed over each feature of `scorer`."""
    token_values = [
        gradients.attention.mean(axis=0) * gradients.attention_gradient.mean(axis=0)
        for gradients in scorer.gradients
    ]
    values, remainder = scorer.aggregate_tokens(token_values)
    return Explanation(tuple(values.tolist()), remainder=remainder)
