from dataclasses import replace

import pytest

from tests.support.factories import make_case
from xai_core.analysis.search import filter_cases, parse_search_terms

TEXTS = {
    "test:1": "Heart failure in Crohn's disease.",
    "test:10": "Failure of the heart to adapt (p<0.05).",
    "test:11": "Crohn’s colitis with HEART\nFAILURE.",
    "21": "Melanoma in 21 patients.",
    "trial-b": "Melanoma after 21 days.",
}


@pytest.fixture
def cases():
    return [
        replace(make_case(methods=(), seed=seed), name=name, text=text, true_labels=("nervous",))
        for seed, (name, text) in enumerate(TEXTS.items())
    ]


def list_names(cases):
    return [case.name for case in cases]


@pytest.mark.parametrize(
    ("search", "expected_names"),
    [
        ("", list(TEXTS)),
        (' "" ', list(TEXTS)),
        ("heart failure", ["test:1", "test:10", "test:11"]),
        ('"heart failure"', ["test:1", "test:11"]),
        ("“heart failure”", ["test:1", "test:11"]),
        ('"heart failure', ["test:1", "test:11"]),
        ('"heart  failure" colitis', ["test:11"]),
        ("Crohn’s", ["test:1", "test:11"]),
        ("crohn's", ["test:1", "test:11"]),
        ("(p<0.05", ["test:10"]),
        ("test:1", ["test:1"]),
        (" TEST:1 ", ["test:1"]),
        ("test:1 heart", ["test:1"]),
        ("test:", ["test:1", "test:10", "test:11"]),
        ("21", ["21"]),
        ('"21"', ["21", "trial-b"]),
        ("absent", []),
    ],
)
def test_filter_cases_by_search_returns_matching_cases(cases, search, expected_names):
    assert list_names(filter_cases(cases, search=search)) == expected_names


def test_filter_cases_by_case_id_returns_that_case(cases):
    assert list_names(filter_cases(cases, search=cases[2].id)) == ["test:11"]


def test_filter_cases_by_absent_record_name_omits_longer_numbers(cases):
    assert filter_cases(cases[1:], search="test:1") == []


@pytest.mark.parametrize(("predicted_label", "expected_count"), [("neoplasms", 2), (None, 0)])
def test_filter_cases_combines_cell_and_search(cases, predicted_label, expected_count):
    matches = filter_cases(cases, cell=("nervous", predicted_label), search="melanoma")
    assert len(matches) == expected_count


def test_parse_search_terms_splits_words_and_phrases():
    assert parse_search_terms('Crohn’s "Heart  failure" a') == ["crohn's", "heart failure", "a"]
