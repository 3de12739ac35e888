from itertools import combinations
from statistics import fmean

import pytest

from xai_core.domain.agreement import compute_agreement
from xai_core.domain.explanation import Explanation
from xai_core.metrics.similarity import compute_chance_jaccard


@pytest.mark.parametrize(("feature_count", "k"), [(7, 3), (6, 4), (5, 1), (4, 4)])
def test_compute_chance_jaccard_matches_enumeration(feature_count, k):
    subsets = list(map(set, combinations(range(feature_count), k)))
    expected = fmean(len(a & b) / len(a | b) for a in subsets for b in subsets)
    assert compute_chance_jaccard(feature_count, k) == pytest.approx(expected)


def test_compute_agreement_matches_worked_example():
    explanations = {
        "shap": Explanation((4, 3, 0, 0)),
        "lime": Explanation((-4, 0, 3, 0)),
        "occlusion": Explanation((1, 2, 0, 0)),
    }
    agreement = compute_agreement(explanations, k=2)
    assert agreement.pairs == pytest.approx(
        {("shap", "lime"): 1 / 3, ("shap", "occlusion"): 1, ("lime", "occlusion"): 1 / 3}
    )
    assert agreement.mean == pytest.approx(5 / 9)
    assert agreement.chance == pytest.approx(7 / 18)
    assert agreement.adjusted == pytest.approx(3 / 11)
    assert agreement.common_indices == (0,)


@pytest.mark.parametrize(("feature_count", "has_agreement"), [(25, False), (26, True)])
def test_compute_agreement_requires_26_features(feature_count, has_agreement):
    explanation = Explanation(tuple(range(feature_count)))
    agreement = compute_agreement({"shap": explanation, "lime": explanation})
    assert (agreement is not None) == has_agreement
