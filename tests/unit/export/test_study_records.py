from dataclasses import replace

import pytest

from tests.support.factories import make_case, make_study
from tests.support.synthetic_results import make_labeled_cases, make_separated_study
from xai_core.export.study_records import build_comparison_record, build_study_record


def join_keys(record):
    return " ".join(record)


def make_scored_study(name, case_count, correct_count):
    cases = (
        make_case(
            f"Melanoma {index}",
            scores={"neoplasms" if index < correct_count else "nervous": 0.9},
            methods=(),
            true_labels=("neoplasms",),
        )
        for index in range(case_count)
    )
    return make_study(cases, name=name)


def test_build_study_record_of_bundled_study_has_documented_keys_and_values(application):
    record = build_study_record(application.studies.get_study("fast", include_texts=False))
    assert join_keys(record) == (
        "name profile model taxonomy budget precision seed source command finished classes "
        "confusion recall macro_f1 accuracy accuracy_on_any_label single_label_accuracy risk "
        "auroc faithfulness self_agreement problems cases"
    )
    assert list(record["auroc"]) == ["Adjusted agreement", "Raw agreement", "Top score", "Margin"]
    assert record["auroc"]["Adjusted agreement"] == pytest.approx(
        {"value": 0.47, "n": 100, "low": 0.35, "high": 0.58}, abs=0.005
    )
    assert join_keys(record["faithfulness"]["lime"]) == (
        "comprehensiveness sufficiency gain behind_consensus wins"
    )
    assert record["faithfulness"]["lime"]["wins"] == 10
    rows = record["risk"]["single_label_rows"]
    assert record["single_label_accuracy"] == pytest.approx(
        1 - rows["error_count"] / rows["row_count"]
    )
    assert sum(risk_bin["error_rate"]["n"] for risk_bin in rows["bins"]) == rows["row_count"]
    assert record["self_agreement"]["shap"] == {"value": 1, "n": 20, "low": None, "high": None}
    assert join_keys(record["cases"][0]) == (
        "id case true_labels listed_labels label scores explained adjusted_agreement flags "
        "patterns labels error_risk blind"
    )


def test_build_study_record_with_small_sample_has_null_interval():
    record = build_study_record(make_separated_study(2, 2))
    assert record["auroc"]["Adjusted agreement"] == {"value": 1, "n": 4, "low": None, "high": None}


def test_build_study_record_without_labels_has_null_statistics():
    cases = make_labeled_cases(1, true_labels=())
    record = build_study_record(make_study(cases, problems=[("r2", "Empty.")], record_count=9))
    assert [key for key, value in record.items() if value is None] == [
        *("confusion", "recall", "macro_f1", "accuracy", "accuracy_on_any_label"),
        *("single_label_accuracy", "risk"),
    ]
    assert record["finished"] is False
    assert record["problems"] == [{"id": "r2", "problem": "Empty."}]


def test_build_comparison_record_names_more_accurate_study_in_either_order():
    first, second = make_scored_study("a", 40, 36), make_scored_study("b", 50, 16)
    record = build_comparison_record(first, second)
    low, high = record["interval"]
    assert record["shared_count"] == 40
    assert record["accuracy_difference"] == pytest.approx(0.5)
    assert 0 < low < 0.5 < high
    assert record["better"] == "a"
    assert build_comparison_record(second, first)["better"] == "a"


@pytest.mark.parametrize("shared_count", [0, 3])
def test_build_comparison_record_with_small_sample_names_no_study(shared_count):
    first, second = make_scored_study("a", 3, 3), make_scored_study("b", 3, 0)
    record = build_comparison_record(first, replace(second, cases=second.cases[:shared_count]))
    assert record["shared_count"] == shared_count
    assert record["interval"] == [None, None]
    assert record["better"] is None
