import pytest

from tests.support.additive_model import make_context, make_explanations, pad_weights
from xai_core.checks.counterfactual import find_counterfactual


def test_find_counterfactual_selects_by_model_score_not_attribution():
    explanations = make_explanations(pad_weights(4, 3, 2, 1))
    context = make_context(pad_weights(0.1, 0.1, 0.45, 0.2), explanations=explanations)
    result = find_counterfactual(context)
    assert result.feature_indices == (2,)
    assert result.label == "rest"
    assert result.scores["a"] == pytest.approx(0.4)


def test_find_counterfactual_restores_redundant_feature():
    def score_masks(keep_masks):  # feature 0 adds little; either of features 1 and 2 suffices
        return 0.1 * keep_masks[:, 0] + 0.8 * (keep_masks[:, 1] | keep_masks[:, 2])

    context = make_context(pad_weights(3, 2, 1), value_function=score_masks)
    assert find_counterfactual(context).feature_indices == (1, 2)


def test_find_counterfactual_residual_label_deletes_opposing_features():
    result = find_counterfactual(make_context(pad_weights(0.7, -0.3), is_target_label=False))
    assert result.feature_indices == (1,)
    assert result.label == "a"


def test_find_counterfactual_beyond_limit_returns_original_prediction():
    result = find_counterfactual(make_context(pad_weights(*[0.09] * 10)), max_deletion_count=4)
    assert result.feature_indices == ()
    assert result.label == "a"
    assert result.scores["a"] == pytest.approx(0.9)
