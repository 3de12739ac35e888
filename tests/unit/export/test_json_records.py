import json
from dataclasses import replace

import pytest

from tests.support.factories import make_case
from tests.support.synthetic_results import make_log_entry
from tests.support.texts import ABSTRACT, OTHER_ABSTRACT
from xai_core import api
from xai_core.domain.abstract import Abstract
from xai_core.domain.review import ReviewAnnotation, ReviewItem
from xai_core.export.json_records import (
    build_abstract_record,
    build_case_record,
    build_entry_record,
    build_item_record,
    format_json_lines,
    iter_json_lines,
)

PREDICTION_KEYS = (
    "label scores softmax hypotheses scope profile taxonomy precision model flags "
    "labels error_risk suggested_label risk_reason concepts"
)


def join_keys(record):
    return " ".join(record)


def test_build_abstract_record_returns_all_fields():
    record = build_abstract_record(Abstract("r1", "Text.", ("nervous",), ("authors",)))
    assert json.dumps(record) == (
        '{"id": "r1", "text": "Text.", "true_labels": ["nervous"], "left_out": ["authors"]}'
    )


def test_build_case_record_without_methods_has_only_prediction_keys():
    record = build_case_record(make_case(methods=()))
    assert join_keys(record) == PREDICTION_KEYS
    assert record["scores"]["neoplasms"] == pytest.approx(0.9)
    assert record["scores"]["general"] is None
    assert join_keys(record["hypotheses"]["neoplasms"][0]) == "text entailment"
    assert join_keys(record["model"]) == "id revision"


def test_build_case_record_with_methods_has_explanation_keys():
    record = build_case_record(make_case())
    assert join_keys(record) == (
        f"{PREDICTION_KEYS} case target budget seed words explanations unavailable agreement "
        "similarity consensus checks unit k concept_agreement"
    )
    assert join_keys(record["explanations"]["shap"]) == "values top remainder evaluations base"
    assert join_keys(record["explanations"]["lime"]) == "values top remainder evaluations"
    assert join_keys(record["agreement"]) == "pairs mean chance adjusted shared"
    assert join_keys(record["agreement"]["pairs"][0]) == "a b jaccard"
    assert join_keys(record["similarity"][0]) == (
        "a b jaccard rank_biased_overlap fuzzy_jaccard sign_agreement rank_correlation"
    )


def test_build_case_record_of_short_text_has_no_agreement():
    record = build_case_record(make_case(OTHER_ABSTRACT))
    assert record["agreement"] is None
    assert record["similarity"] == []


def test_build_case_record_with_risk_model_has_risk_and_suggestion():
    profile = api.open_study("fast").profile
    text = "Gastric ulcer, colitis and cirrhosis. Pancreatitis and hepatitis followed."
    scores = {"nervous": 0.7, "digestive": 0.6}
    record = build_case_record(make_case(text, scores=scores, methods=(), profile=profile))
    assert record["labels"] == ["nervous", "digestive"]
    assert 0.5 < record["error_risk"] < 1
    assert record["suggested_label"] == "digestive"
    assert "Digestive" in record["risk_reason"].title()


def test_build_case_record_without_risk_model_has_null_risk(fake_profile):
    record = build_case_record(make_case(methods=(), profile=fake_profile))
    assert record["error_risk"] is None
    assert record["risk_reason"] is None


@pytest.mark.parametrize(("unit", "k"), [("word", 20), ("concept", 5), ("sentence", 3)])
def test_build_case_record_of_unit_uses_its_k(fake_profile, unit, k):
    text = f"{ABSTRACT} {OTHER_ABSTRACT} No stroke occurred. Sepsis and anemia were rare."
    methods = ["lime", "occlusion"]
    case = api.explain(text, fake_profile, methods=methods, checks=["stability"], unit=unit)
    record = build_case_record(case)
    first, second = (set(record["explanations"][method]["top"]) for method in methods)
    expected_jaccard = pytest.approx(len(first & second) / len(first | second))
    assert record["unit"] == unit
    assert len(first) == k
    assert len(record["consensus"]) == k
    assert first < set(record["words"])
    assert record["agreement"]["mean"] == expected_jaccard
    assert record["similarity"][0]["jaccard"] == expected_jaccard
    expected = case.findings["stability"].compute_self_agreement(case.explanations, k)["lime"]
    assert record["checks"]["stability"]["lime"]["self_agreement"] == expected
    if unit == "sentence":
        assert record["concept_agreement"] is None
    else:
        concept_names = {concept["name"] for concept in record["concepts"]}
        assert record["concept_agreement"]["k"] == 5
        assert set() < set(record["concept_agreement"]["shared"]) <= concept_names


def test_build_item_record_omits_true_labels():
    flag = make_log_entry(action="flag", label=None)
    item = ReviewItem(make_case(true_labels=("nervous",)), (flag, flag, make_log_entry(number=3)))
    record = build_item_record(item)
    assert join_keys(record) == (
        "id case label scores explained adjusted_agreement flags patterns labels error_risk "
        "reasons status decisions final_label"
    )
    assert record["flags"] == ["by_person"]
    assert record["decisions"] == [
        {"reviewer": "reviewer-1", "action": "confirm", "label": "neoplasms", "note": ""}
    ]


def test_build_entry_record_of_erased_entry_has_same_keys_and_null_annotation():
    entry = make_log_entry(annotation=ReviewAnnotation(note="Clear.", patterns={"overlap": True}))
    record, erased = map(build_entry_record, (entry, replace(entry, annotation=None)))
    assert join_keys(record) == (
        "number time reviewer case action label digest chain seen note patterns saw_true_label "
        "erased"
    )
    assert record["patterns"] == {"overlap": True}
    assert record["erased"] is False
    assert erased == record | {"note": None, "patterns": None, "erased": True}


def test_iter_json_lines_consumes_one_record_per_line():
    records = iter([{"a": "x\ny"}, {"a": 2}, {"a": 3}])
    assert next(iter_json_lines(records)) == '{"a": "x\\ny"}\n'
    assert format_json_lines(records) == '{"a": 2}\n{"a": 3}\n'
