"""Occlusion (the paper's Eq. 3): the class score minus the score with one feature masked."""

import numpy as np

from xai_core.attribution.config import AttributionConfig
from xai_core.domain.explanation import Explanation
from xai_core.models.scorer import Scorer


def compute_attribution(scorer: Scorer, _config: AttributionConfig) -> Explanation:
    """Return the decrease in score from masking each feature of `scorer` alone."""
    feature_count = len(scorer.features)
    full_score = scorer.score_masked(np.ones((1, feature_count), dtype=bool))
    decreases = full_score - scorer.score_masked(~np.eye(feature_count, dtype=bool))
    return Explanation(tuple(decreases.tolist()), evaluation_count=feature_count)
