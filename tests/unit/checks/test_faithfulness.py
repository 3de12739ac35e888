import pytest

from tests.support.additive_model import make_context, make_explanations, pad_weights
from xai_core.checks.faithfulness import evaluate_faithfulness
from xai_core.domain.explanation import Explanation


def test_evaluate_faithfulness_additive_model_matches_closed_form():
    weights = pad_weights(0.4, 0.1, 0.1, 0.1, 0.1, 0.05, 0.05)
    explanations = make_explanations(weights) | {"lime": Explanation(tuple(-weights))}
    result = evaluate_faithfulness(make_context(weights, explanations=explanations))
    assert result.feature_counts == (1, 5, 10, 20, 50)
    assert result.score == pytest.approx(0.9)
    curves = result.curves["masking"]["shap"]
    assert curves.deletion == pytest.approx([0.5, 0.1, 0, 0, 0])
    assert curves.insertion == pytest.approx([0.4, 0.8, 0.9, 0.9, 0.9])
    assert result.compute_comprehensiveness("masking", "shap") == pytest.approx(0.78)
    assert result.compute_sufficiency("masking", "shap") == pytest.approx(0.12)
    assert result.compute_gain("lime") < 0
    assert result.compute_gain("random") == 0
    assert result.compute_gain("shap") > 0
    assert result.faithful_methods == ["shap"]


def test_faithful_methods_requires_gain_under_both_perturbations():
    weights = pad_weights(0.5, 0.4)
    context = make_context(weights, score_deleted=lambda keep_masks: keep_masks @ weights[::-1])
    result = evaluate_faithfulness(context)
    assert result.compute_gain("shap", "masking") > 0.1
    assert result.faithful_methods == []
