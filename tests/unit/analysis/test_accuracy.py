import pytest

from tests.support.factories import make_study
from tests.support.synthetic_results import make_labeled_cases
from xai_core.analysis.accuracy import (
    ExcludedRecordCounts,
    compare_studies,
    compute_study_confusion_matrix,
    count_excluded_records,
    count_unknown_labels,
    estimate_accuracy_on_any_label,
    group_cases_by_cell,
)


@pytest.fixture
def partly_labeled_study():
    cases = [
        *make_labeled_cases(2, 1),
        *make_labeled_cases(4, true_labels=()),
        *make_labeled_cases(2, true_labels=("oncology",)),
    ]
    return make_study(cases, problems=[("r9", "The text is empty.")], record_count=15)


def test_count_excluded_records_counts_each_reason(partly_labeled_study):
    expected = ExcludedRecordCounts(unlabeled=4, unknown_label=2, failed=1, pending=5)
    assert count_excluded_records(partly_labeled_study.summary) == expected


def test_compute_study_confusion_matrix_counts_only_labeled_cases(partly_labeled_study):
    matrix = compute_study_confusion_matrix(partly_labeled_study.summary)
    assert matrix.counts[0] == (2, 1, 0, 0, 0, 0)
    assert matrix.case_count == 3


def test_count_unknown_labels_omits_unlabeled_cases(partly_labeled_study):
    assert count_unknown_labels(partly_labeled_study.summary) == {"oncology": 2}


def test_group_cases_by_cell_omits_unlabeled_cases(partly_labeled_study):
    groups = group_cases_by_cell(partly_labeled_study.cases)
    sizes = {cell: len(cases) for cell, cases in groups.items()}
    assert sizes == {("neoplasms", "neoplasms"): 2, ("neoplasms", "digestive"): 1}


def test_estimate_accuracy_on_any_label_accepts_listed_labels():
    cases = [
        *make_labeled_cases(0, 3, listed_labels=("neoplasms", "digestive")),
        *make_labeled_cases(0, 1, listed_labels=("neoplasms",)),
    ]
    assert estimate_accuracy_on_any_label(make_study(cases).summary).value == 0.75


def test_compare_studies_uses_only_common_texts():
    first = make_study(make_labeled_cases(8, 12))
    second = make_study(make_labeled_cases(2, 8, first_index=4))
    comparison = compare_studies(first, second)
    assert comparison.common_text_count == 10
    assert comparison.only_first_correct_count == 2
    assert comparison.only_second_correct_count == 0
    assert comparison.label_agreement.value == 0.8
    assert comparison.first_matrix.accuracy.value == 0.4
    assert comparison.second_matrix.accuracy.value == 0.2
    assert comparison.accuracy_difference.value == 0.2
