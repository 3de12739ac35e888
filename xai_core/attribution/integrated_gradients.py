"""Integrated Gradients of the output logit, from a baseline with every feature masked.

The path runs through the embedding block's output. A path from zero before its LayerNorm would be
flat, because LayerNorm is invariant to scale. The values should sum to the logit's change along
the path; the difference is reported as the completeness error.
"""

import numpy as np

from xai_core.attribution.config import AttributionConfig
from xai_core.domain.explanation import Explanation
from xai_core.models.scorer import Scorer

STEP_COUNT = 32


def compute_attribution(scorer: Scorer, _config: AttributionConfig) -> Explanation:
    """Integrate the gradients of `scorer` by Gauss-Legendre quadrature with STEP_COUNT nodes."""
    endpoints = list(zip(scorer.masked_gradients, scorer.gradients, strict=True))
    deltas = [end.embeddings - start.embeddings for start, end in endpoints]
    token_values = [np.zeros(len(delta)) for delta in deltas]
    for node, weight in zip(*np.polynomial.legendre.leggauss(STEP_COUNT), strict=True):
        embeddings = [
            start.embeddings + (node + 1) / 2 * delta
            for (start, _end), delta in zip(endpoints, deltas, strict=True)
        ]
        node_gradients = scorer.compute_gradients_at(embeddings)
        for total, delta, gradients in zip(token_values, deltas, node_gradients, strict=True):
            total += weight / 2 * (delta * gradients.embeddings_gradient).sum(axis=-1)
    values, remainder = scorer.aggregate_tokens(token_values)
    logit_change = np.mean([end.logit - start.logit for start, end in endpoints])
    return Explanation(
        tuple(values.tolist()),
        remainder=remainder,
        evaluation_count=STEP_COUNT,
        completeness_error=float(values.sum() + remainder - logit_change),
    )
