"""Input x Gradient (the paper's Eq. 4), taken after the embedding block's LayerNorm.

Before the LayerNorm, the sum is identically zero in DeBERTa-v3: no position vector is added there,
and LayerNorm is invariant to scale.
"""

from xai_core.attribution.config import AttributionConfig
from xai_core.domain.explanation import Explanation
from xai_core.models.scorer import Scorer


def compute_attribution(scorer: Scorer, _config: AttributionConfig) -> Explanation:
    """Return the embeddings times their gradient, summed over each feature of `scorer`."""
    token_values = [
        (gradients.embeddings * gradients.embeddings_gradient).sum(axis=-1)
        for gradients in scorer.gradients
    ]
    values, remainder = scorer.aggregate_tokens(token_values)
    return Explanation(tuple(values.tolist()), remainder=remainder)
