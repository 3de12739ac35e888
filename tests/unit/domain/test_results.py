import pytest

from xai_core.domain.explanation import Explanation
from xai_core.domain.results import NO_RESULTS, CaseResults, Unsupported

EXPLANATION = Explanation((1.0,))


def test_get_result_provisional_explanation_returns_none():
    results = NO_RESULTS.add_result("lime", Explanation((1.0,), is_provisional=True))
    assert results.get_result("lime") is None
    assert results.add_result("lime", EXPLANATION).get_result("lime") == EXPLANATION


def test_has_results_counts_unsupported_method():
    results = NO_RESULTS.add_result("shap", Unsupported("no mask token"))
    assert results.has_results(["shap"])
    assert not results.has_results(["shap", "lime"])


def test_add_result_keeps_default_method_order():
    results = NO_RESULTS
    for method in ("integrated_gradients", "occlusion", "shap"):
        results = results.add_result(method, EXPLANATION)
    assert list(results.explanations) == ["shap", "occlusion", "integrated_gradients"]


@pytest.mark.parametrize(
    ("current_versions", "expected"),
    [
        ({"engine": 1, "shap": 1, "lime": 2}, True),
        ({"engine": 1, "shap": 2}, False),
        ({"engine": 2, "shap": 1}, False),
        ({"engine": 1}, False),
    ],
)
def test_is_current_compares_only_algorithms_used(current_versions, expected):
    assert CaseResults(versions={"shap": 1}).is_current(current_versions) == expected
