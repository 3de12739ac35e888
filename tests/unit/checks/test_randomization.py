import numpy as np
import pytest

from tests.support.additive_model import FEATURE_COUNT, make_context
from xai_core.checks.randomization import evaluate_randomization
from xai_core.domain.explanation import Explanation


def test_evaluate_randomization_detects_weight_independent_method():
    weights = np.linspace(1, 0.01, FEATURE_COUNT)
    original, reversed_ranking = Explanation(tuple(weights)), Explanation(tuple(weights[::-1]))
    context = make_context(
        weights,
        explanations={"shap": original, "lime": original},
        explain_randomized=lambda layer_fraction: {
            "shap": reversed_ranking if layer_fraction == 1 else original,
            "lime": original,
        },
    )
    result = evaluate_randomization(context)
    assert result.jaccard["shap"] == pytest.approx((1, 1, 1, 0))
    assert result.depends_on_weights("shap")
    assert not result.depends_on_weights("lime")
