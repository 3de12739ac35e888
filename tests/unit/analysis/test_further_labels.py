from tests.support.factories import make_case, make_study
from xai_core.analysis.further_labels import summarize_label_sets


def test_summarize_label_sets_counts_further_labels_against_every_listed_label():
    scores, fields = {"neoplasms": 0.9, "digestive": 0.8}, {"methods": ()}
    cases = [
        make_case(scores=scores, true_labels=("digestive",), **fields),
        make_case(true_labels=("nervous",), listed_labels=("nervous", "neoplasms"), **fields),
        make_case(true_labels=("digestive",), **fields),
        make_case(true_labels=("digestive",), **fields),
    ]
    summary = summarize_label_sets(make_study(cases))
    assert summary.multi_label_rate.value == 1 / 4
    assert summary.first_label_accuracy.value == 1 / 4
    assert summary.any_label_accuracy.value == 2 / 4
    assert summary.recall["digestive"].value == 1 / 3
    assert summary.precision["neoplasms"].value == 1 / 4
