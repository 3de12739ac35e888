from dataclasses import replace

import pytest

from tests.support.factories import make_case
from tests.support.synthetic_results import make_checked_case
from xai_core.analysis.patterns import count_patterns, count_top_supporting_features, quote_features


@pytest.mark.parametrize(
    ("indices", "expected"),
    [((), ""), ((0,), "“Tumour”"), ((0, 1, 2), "“Tumour”, “growth” and “after”")],
)
def test_quote_features_joins_display_names(indices, expected):
    assert quote_features(make_case(), indices) == expected


def test_count_patterns_omits_unchecked_cases():
    checked_count, counts = count_patterns([make_checked_case(), make_case()])
    assert checked_count == 1
    assert counts["hypersensitivity"] == 1
    assert counts["overlap"] == 0


def test_count_top_supporting_features_omits_cases_without_text_or_explanations():
    case = make_case()
    cases = [case, case, replace(case, text=""), make_case(methods=())]
    assert list(count_top_supporting_features(cases).values()) == [2] * 5
