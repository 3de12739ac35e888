import pytest

from tests.support.factories import make_case, make_study
from tests.support.synthetic_results import make_separated_study
from xai_core.analysis.method_agreement import (
    K_VALUES,
    compute_agreement_by_k,
    summarize_agreement,
    summarize_agreement_by_class,
    summarize_stop_words,
)


def test_summarize_agreement_of_identical_explanations_is_one():
    summary = summarize_agreement(make_separated_study(3, 0).case_agreements)
    assert summary.case_count == 3
    assert summary.adjusted.value == 1
    assert [estimate.value for estimate in summary.pairs.values()] == [1] * 10


def test_summarize_agreement_by_class_uses_predicted_label_if_unlabeled():
    study = make_study([make_case(true_labels=("nervous",)), make_case(), make_case()])
    summaries = summarize_agreement_by_class(
        study.case_agreements, ["neoplasms", "digestive", "nervous"]
    )
    case_counts = {key: summary.case_count for key, summary in summaries.items()}
    assert case_counts == {"neoplasms": 2, "nervous": 1}


def test_compute_agreement_by_k_omits_cases_too_short_for_largest_k():
    long_text = " ".join(f"word{index}" for index in range(60))
    study = make_study([make_case(), make_case(long_text)])
    agreements_by_k = compute_agreement_by_k(study.case_agreements)
    assert [agreement.k for (agreement,) in agreements_by_k.values()] == list(K_VALUES)


def test_summarize_stop_words_computes_fraction_of_features():
    text = " ".join(["the", "of", *(f"word{index}" for index in range(38))])
    summary = summarize_stop_words(make_study([make_case(text)]).case_agreements)
    assert summary.text_fraction.value == pytest.approx(2 / 40)
    assert summary.adjusted_without_stop_words.sample_size == 1
