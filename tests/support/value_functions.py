"""Value functions over keep masks, for tests of SHAP and LIME without a model."""

import numpy as np
from scipy.special import expit


def make_saturating_function(feature_count):
    """Return a sigmoid of `feature_count` weights, with three large ones and one interaction."""
    middle = feature_count // 2
    weights = np.random.default_rng(0).laplace(0, 0.25, feature_count)
    weights[[1, middle, feature_count - 2]] = 3, 2.5, -1.5
    return lambda masks: expit(masks @ weights - 1 - 2.0 * masks[:, 1] * masks[:, middle])


def score_constant(keep_masks):
    """Return the same score for each of `keep_masks`."""
    return np.full(len(keep_masks), 0.7)
