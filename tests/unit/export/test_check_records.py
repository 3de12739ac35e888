import json

import pytest

from tests.support.synthetic_results import PluginResult, add_check_results, make_checked_case
from xai_core.export.check_records import build_checks_record


@pytest.fixture
def record():
    case = add_check_results(make_checked_case(), PluginResult(("shap",), "stable", {"shap": 0.5}))
    return json.loads(json.dumps(build_checks_record(case)))


def test_build_checks_record_orders_built_in_checks_first(record):
    assert list(record) == ["patterns", "flip", "stability", "faithfulness", "sanity", "plugin"]


def test_build_checks_record_without_serializer_writes_result_fields(record):
    expected = {"methods": ["shap"], "outcome": "stable", "distances": {"shap": 0.5}}
    assert record["plugin"] == expected


def test_build_checks_record_resolves_feature_indices(record):
    assert record["patterns"][0] == {
        "name": "hypersensitivity",
        "evidence": "Without “Tumour” and “growth”, the label is Digestive.",
        "words": ["tumour", "growth"],
    }
    assert list(record["flip"]) == ["words", "label", "scores"]
    assert record["flip"]["words"] == ["tumour", "growth"]
    assert record["stability"]["shap"] == {"self_agreement": 1, "unsettled": []}


def test_build_checks_record_writes_faithfulness_metrics(record):
    faithfulness = record["faithfulness"]
    assert list(faithfulness) == ["counts", "borne_out", "rankings"]
    assert faithfulness["borne_out"] == ["lime", "shap"]
    lime = faithfulness["rankings"]["lime"]
    assert list(lime) == ["gain", "masking", "deletion"]
    assert lime["gain"] == pytest.approx(0.3)
    assert list(lime["masking"]) == ["deletion", "insertion", "comprehensiveness", "sufficiency"]
    assert lime["masking"]["comprehensiveness"] == pytest.approx(0.7)
    assert lime["masking"]["sufficiency"] == pytest.approx(0.1)


def test_build_checks_record_writes_randomization_outcome(record):
    expected = {"jaccard": [0.9] * 4, "correlation": [0.9] * 4, "changed": False}
    assert record["sanity"]["lime"] == expected
    assert record["sanity"]["shap"]["changed"] is True
