import pytest

from tests.support.additive_model import make_context, pad_weights
from xai_core.checks.stability import evaluate_stability
from xai_core.domain.check_results import StabilityResult
from xai_core.domain.explanation import Explanation
from xai_core.domain.request import SEED_RANGE


@pytest.mark.parametrize("seed", [SEED_RANGE[0], SEED_RANGE[-1]])
def test_evaluate_stability_uses_another_valid_seed(seed):
    context = make_context(
        pad_weights(1), seed=seed, explain_reseeded=lambda _, new_seed: Explanation((new_seed,))
    )
    result = evaluate_stability(context)
    assert result.seed != seed
    assert result.seed in SEED_RANGE
    assert result.reseeded_explanations == {"shap": Explanation((result.seed,))}


def test_find_unstable_features_returns_those_dropped_by_second_seed():
    explanation = Explanation((4, 3, 2, 1))
    result = StabilityResult(("lime",), 1, {"lime": Explanation((4, 1, 2, 3))})
    assert result.compute_self_agreement({"lime": explanation}, 2) == {"lime": pytest.approx(1 / 3)}
    assert result.find_unstable_features("lime", explanation, 2) == [1]
    assert result.find_unstable_features("occlusion", explanation, 2) == []
