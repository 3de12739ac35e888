import numpy as np
import pytest

from tests.support.value_functions import make_saturating_function, score_constant
from xai_core.attribution.config import AttributionConfig
from xai_core.attribution.lime import compute_lime_weights


def test_compute_lime_weights_recovers_additive_function():
    weights = np.random.default_rng(0).uniform(-0.02, 0.03, 30)
    config = AttributionConfig(200, 0)
    explanation = compute_lime_weights(lambda masks: 0.35 + masks @ weights, 30, config)
    assert explanation.values == pytest.approx(weights, abs=1e-3)


@pytest.mark.usefixtures("fast_lime")
def test_compute_lime_weights_depends_only_on_seed():
    first, other_seed, repeated = (
        compute_lime_weights(make_saturating_function(12), 12, AttributionConfig(30, seed))
        for seed in (0, 1, 0)
    )
    assert repeated == first
    assert other_seed != first


def test_compute_lime_weights_constant_function_returns_zeros():
    explanation = compute_lime_weights(score_constant, 30, AttributionConfig(50, 0))
    assert explanation.values == pytest.approx([0] * 30, abs=1e-9)


@pytest.mark.usefixtures("fast_lime")
@pytest.mark.parametrize(
    ("budget", "is_provisional", "expected_sizes"),
    [(16, False, [16]), (16, True, [16]), (100, True, [40]), (100, False, [40, 60])],
)
def test_compute_lime_weights_scores_preview_masks_first(budget, is_provisional, expected_sizes):
    call_sizes = []

    def record_call(keep_masks):
        call_sizes.append(len(keep_masks))
        return keep_masks.mean(axis=1)

    explanation = compute_lime_weights(
        record_call, 12, AttributionConfig(budget, 0, is_provisional)
    )
    assert call_sizes == expected_sizes
    assert explanation.evaluation_count == sum(expected_sizes)
