"""The Python API on small `transformers` checkpoints."""

from dataclasses import replace

import numpy as np
import pytest
import transformers

from tests.support.models import TINY_BART, predict_stock_entailment
from tests.support.texts import ABSTRACT
from xai_core import api
from xai_core.attribution.registry import METHODS
from xai_core.domain.explanation import DEFAULT_METHODS
from xai_core.errors import InputError

pytestmark = pytest.mark.usefixtures("fast_lime")


def assert_shap_sums_to_score(case):
    explanation = case.explanations["shap"]
    total = explanation.base + sum(explanation.values) + explanation.remainder
    assert total == pytest.approx(case.prediction.scores[case.target], abs=1e-5)


def test_classify_maps_each_hypothesis_to_its_entailment(tiny_profile, tiny_directory):
    outputs = api.classify(ABSTRACT, tiny_profile).prediction.output_vector
    hypotheses = tiny_profile.taxonomy.output_keys
    expected = [predict_stock_entailment(tiny_directory, ABSTRACT, key) for key in hypotheses]
    assert outputs == pytest.approx(expected, abs=1e-5)


def test_classify_text_over_token_limit_raises(tiny_profile):
    with pytest.raises(InputError, match="2,049 tokens long and this model reads 2,048"):
        api.classify("cancer " * 2047 + "cancer.", tiny_profile)


def test_classify_float16_is_cached_separately(tiny_profile):
    expected = api.classify(ABSTRACT, tiny_profile).prediction.scores
    scores = api.classify(ABSTRACT, replace(tiny_profile, precision="float16")).prediction.scores
    assert scores != expected
    assert scores == pytest.approx(expected, abs=5e-3)


def test_explain_encoder_decoder_marks_gradient_methods_unavailable(make_model):
    model_directory = make_model(transformers.BartConfig, **TINY_BART)
    case = api.explain(ABSTRACT, api.load_profile(model=model_directory, budget=16))
    assert list(case.explanations) == ["shap", "lime", "occlusion"]
    assert "cannot explain this model" in case.unavailable["input_x_gradient"]
    assert "bart" in case.unavailable["attention_x_gradient"]
    assert len(case.agreement().pairs) == 3


def test_explain_optional_method_does_not_change_agreement(tiny_profile):
    default_case = api.explain(ABSTRACT, tiny_profile)
    extended_case = api.explain(ABSTRACT, tiny_profile, methods=METHODS)
    assert tuple(default_case.explanations) == DEFAULT_METHODS
    assert tuple(extended_case.explanations) == tuple(METHODS)
    assert extended_case.agreement() == default_case.agreement()


@pytest.mark.parametrize(
    ("text", "expected_words"),
    [
        ("Melanoma", ["melanoma"]),
        ("cholangiocarcinoma HPV-18", ["cholangiocarcinoma", "hpv-18"]),
        ("tumour [SEP] heart [MASK]", ["tumour", "sep", "heart", "mask"]),
        ("β-blocker ≥5 µg ± 2 中文 ﬁbrosis", ["β-blocker", "5", "μg", "2", "中文", "fibrosis"]),
    ],
)
def test_explain_short_text_returns_values_without_agreement(tiny_profile, text, expected_words):
    case = api.explain(text, tiny_profile)
    record = api.case_record(case)
    assert record["words"] == expected_words
    assert record["agreement"] is None
    for key in DEFAULT_METHODS:
        assert sorted(record["explanations"][key]["top"]) == sorted(expected_words)
        assert np.isfinite(record["explanations"][key]["values"]).all()
    assert_shap_sums_to_score(case)


def test_explain_is_invariant_to_class_order(tiny_profile, tmp_path, monkeypatch):
    expected = api.explain(ABSTRACT, tiny_profile, target="digestive")
    other_target_case = api.explain(ABSTRACT, tiny_profile, target="nervous")
    monkeypatch.setenv("XAI_AUDIT_HOME", str(tmp_path / "empty_home"))  # no cached passes
    taxonomy = replace(tiny_profile.taxonomy, classes=tiny_profile.taxonomy.classes[::-1])
    case = api.explain(ABSTRACT, replace(tiny_profile, taxonomy=taxonomy), target="digestive")
    assert (tmp_path / "empty_home" / "cache").is_dir()
    assert case.target == "digestive"
    assert case.prediction.scores == expected.prediction.scores
    assert case.explanations == expected.explanations
    assert case.explanations != other_target_case.explanations
    assert_shap_sums_to_score(case)
