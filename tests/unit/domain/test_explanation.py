import pytest

from xai_core.domain.explanation import Explanation, compute_consensus


def test_get_top_indices_orders_by_magnitude_then_index():
    assert Explanation((0.1, -0.5, 0.5, 0.0, -0.1)).get_top_indices(3) == [1, 2, 0]


def test_compute_consensus_is_scale_invariant():
    consensus = compute_consensus({"shap": Explanation((3, -1)), "lime": Explanation((100, 100))})
    assert consensus.values == pytest.approx([(3 / 4 + 1 / 2) / 2, (-1 / 4 + 1 / 2) / 2])


def test_compute_consensus_ignores_optional_method():
    explanations = {"shap": Explanation((3, -1)), "integrated_gradients": Explanation((0, 1))}
    assert compute_consensus(explanations).values == (0.75, -0.25)


def test_compute_consensus_zero_explanation_gives_finite_values():
    consensus = compute_consensus({"shap": Explanation((0, 0)), "lime": Explanation((1, 1))})
    assert consensus.values == (0.25, 0.25)
