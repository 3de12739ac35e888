"""Gradient x input at the input of every layer, summed over the layers.

It differentiates the output's log-odds, which do not saturate as the probability nears 1.
"""

from xai_core.attribution.config import AttributionConfig
from xai_core.domain.explanation import Explanation
from xai_core.models.scorer import Scorer


def compute_attribution(scorer: Scorer, _config: AttributionConfig) -> Explanation:
    """Return the layers' products, summed over the layers and over each feature of `scorer`."""
    token_values = [products.sum(axis=0) for products in scorer.compute_layer_products()]
    values, remainder = scorer.aggregate_tokens(token_values)
    return Explanation(tuple(values.tolist()), remainder=remainder)
