"""Check contexts over a two-class model of FEATURE_COUNT features, with known answers."""

import numpy as np

from xai_core.checks.context import CheckContext
from xai_core.domain.explanation import Explanation
from xai_core.domain.prediction import Prediction
from xai_core.domain.taxonomy import Category, Taxonomy

FEATURE_COUNT = 100
TAXONOMY = Taxonomy(
    "toy",
    (Category("a", "A", ("a",)), Category("b", "B", ("b",)), Category("rest", "Rest", (), True)),
    fit_threshold=0.5,
)


def pad_weights(*weights):
    return np.array([*weights, *[0.0] * (FEATURE_COUNT - len(weights))])


def make_explanations(weights):
    return {"shap": Explanation(tuple(weights))}


def make_context(weights, runner_up_weights=None, *, value_function=None, **fields):
    """Return a context that explains class `a` by `weights`. `fields` replace its own.

    Class `a` scores `value_function`, by default the sum of the kept `weights`. Class `b` scores
    the sum of the kept `runner_up_weights`.
    """
    score_masks = value_function or (lambda keep_masks: keep_masks @ weights)
    runner_up_weights = pad_weights() if runner_up_weights is None else runner_up_weights

    def predict_deleted(keep_mask):
        outputs = score_masks(keep_mask[None])[0], keep_mask @ runner_up_weights
        return Prediction.from_output_vector(TAXONOMY, outputs)

    defaults = {
        "explanations": make_explanations(weights),
        "score_masked": score_masks,
        "score_deleted": score_masks,
        "predict_deleted": predict_deleted,
        "explain_reseeded": None,
        "explain_randomized": None,
        "is_target_label": True,
        "seed": 0,
    }
    return CheckContext(**defaults | fields)
