import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr

from xai_core.domain.explanation import Explanation
from xai_core.metrics.similarity import SIMILARITY_MEASURES, compute_rank_correlation

FIRST = Explanation((4.0, -3.0, 2.0, 1.0))  # ranking: 0, 1, 2, 3
SECOND = Explanation((6.0, 8.0, 0.0, 2.0))  # ranking: 1, 0, 3, 2

values = st.integers(-50, 50).map(lambda value: value / 8)
explanation_pairs = st.lists(st.tuples(values, values), min_size=2, max_size=40).map(
    lambda rows: [Explanation(column) for column in zip(*rows, strict=True)]
)
deterministic = settings(derandomize=True, deadline=None, database=None)


def has_distinct_magnitudes(explanation):
    return len(set(map(abs, explanation.values))) > 1


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("jaccard", 2 / 4),
        # The overlaps at depths 1, 2 and 3 are 0, 1 and 2/3.
        ("rank_biased_overlap", 0.1 * (0 + 0.9 * 1 + 0.81 * 2 / 3) + 0.729 * 2 / 3),
        # The memberships are (1, 3/4, 1/2, 1/4) and (3/4, 1, 0, 1/4).
        ("fuzzy_jaccard", (3 / 4 + 3 / 4 + 0 + 1 / 4) / (1 + 1 + 1 / 2 + 1 / 4)),
        ("sign_agreement", 1 / 3),
        ("rank_correlation", 1 - 6 * 4 / (4 * 15)),
    ],
)
def test_compute_similarity_matches_hand_calculation(key, expected):
    assert SIMILARITY_MEASURES[key].compute_similarity(FIRST, SECOND, 3) == pytest.approx(expected)


@pytest.mark.parametrize("measure", SIMILARITY_MEASURES.values(), ids=SIMILARITY_MEASURES)
@deterministic
@given(explanation_pairs, st.integers(1, 45))
def test_compute_similarity_is_symmetric_bounded_and_scale_invariant(measure, pair, k):
    first, second = pair
    similarity = measure.compute_similarity(first, second, k)
    assert measure.minimum - 1e-9 <= similarity <= 1 + 1e-9
    assert measure.compute_similarity(second, first, k) == pytest.approx(similarity)
    scaled = Explanation(tuple(4 * value for value in first.values))
    assert measure.compute_similarity(scaled, second, k) == pytest.approx(similarity)
    if has_distinct_magnitudes(first):
        assert measure.compute_similarity(first, first, k) == pytest.approx(1)


@deterministic
@given(explanation_pairs.filter(lambda pair: all(map(has_distinct_magnitudes, pair))))
def test_compute_rank_correlation_with_ties_matches_scipy(pair):
    expected = spearmanr(*(list(map(abs, explanation.values)) for explanation in pair)).statistic
    assert compute_rank_correlation(*pair, 20) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    "key", ["jaccard", "rank_biased_overlap", "fuzzy_jaccard", "sign_agreement"]
)
def test_compute_similarity_of_disjoint_rankings_is_zero(key):
    first, second = Explanation((2, 1, 0, 0)), Explanation((0, 0, 1, 2))
    assert SIMILARITY_MEASURES[key].compute_similarity(first, second, 2) == 0
