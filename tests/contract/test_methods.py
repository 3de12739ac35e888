"""What the pipeline, the cache and the pages require of every registered attribution method."""

import re
from dataclasses import replace

import numpy as np
import pytest

from tests.support.fake_classifier import HYPOTHESES, DictScoreCache, FakeClassifier, make_scorer
from tests.support.texts import ABSTRACT
from xai_core.attribution.config import AttributionConfig
from xai_core.attribution.registry import METHODS
from xai_core.errors import UnsupportedError
from xai_core.models.classifier import Capability
from xai_core.models.scorer import Scorer
from xai_core.text.features import FeatureSet, Occurrence

CONFIG = AttributionConfig(budget=100, seed=0)
PREVIEW_CONFIG = replace(CONFIG, is_provisional=True)
UNSUPPORTED_MESSAGES = {
    Capability.MASK_TOKEN: "it needs a mask token, and this model's tokenizer has none",
    Capability.GRADIENTS: (
        "it needs an encoder with one embedding block and a leading [CLS] token, "
        "which a fake model is not"
    ),
}

pytestmark = pytest.mark.usefixtures("fast_lime")


@pytest.fixture(params=METHODS)
def spec(request):
    return METHODS[request.param]


def explain_text(spec, text=ABSTRACT, config=CONFIG, classifier=None):
    return spec.compute_attribution(make_scorer(classifier or FakeClassifier(), text), config)


def assert_valid_values(explanation, feature_count):
    assert len(explanation.values) == feature_count
    assert {type(value) for value in explanation.values} == {float}
    assert np.isfinite([*explanation.values, explanation.remainder]).all()
    assert max(map(abs, explanation.values)) > 1e-6


@pytest.mark.parametrize("text", [ABSTRACT, "Melanoma", "Heart failure."], ids=len)
def test_method_returns_finite_value_for_each_word(spec, text):
    scorer = make_scorer(FakeClassifier(), text)
    explanation = spec.compute_attribution(scorer, CONFIG)
    assert_valid_values(explanation, len(scorer.features))
    assert not explanation.is_provisional


def test_method_accepts_sentence_features(spec):
    matches = list(re.finditer(r"\S[^.]*\.", ABSTRACT))
    sentences = tuple(match[0] for match in matches)
    features = FeatureSet(
        text=ABSTRACT,
        unit="sentence",
        names=sentences,
        display_names=sentences,
        occurrences=tuple(Occurrence(index, *match.span()) for index, match in enumerate(matches)),
    )
    scorer = Scorer(FakeClassifier(), features, HYPOTHESES, cache=DictScoreCache())
    assert_valid_values(spec.compute_attribution(scorer, CONFIG), 3)


def test_method_is_deterministic(spec):
    assert explain_text(spec) == explain_text(spec)


def test_method_depends_on_config_only_if_stochastic(spec):
    preview = explain_text(spec, config=AttributionConfig(budget=16, seed=1, is_provisional=True))
    assert preview.is_provisional == spec.is_stochastic
    assert (preview.values != explain_text(spec).values) == spec.is_stochastic


@pytest.mark.parametrize("key", [key for key, spec in METHODS.items() if spec.is_stochastic])
def test_method_forms_same_batches_with_and_without_preview(key):
    def record_batches(configs):
        classifier, batch_offsets = FakeClassifier(), []
        classifier.before_batch = lambda: batch_offsets.append(len(classifier.calls))
        scorer = make_scorer(classifier, ABSTRACT)
        explanations = [METHODS[key].compute_attribution(scorer, config) for config in configs]
        return explanations[-1], classifier.calls, batch_offsets

    expected_explanation, expected_calls, expected_offsets = record_batches(
        [PREVIEW_CONFIG, CONFIG]
    )
    explanation, calls, batch_offsets = record_batches([CONFIG])
    assert explanation == expected_explanation
    assert calls == expected_calls
    assert batch_offsets == expected_offsets


def test_method_runs_with_only_its_required_capabilities(spec):
    classifier = FakeClassifier(capabilities=spec.required_capabilities)
    assert explain_text(spec, classifier=classifier) == explain_text(spec)


@pytest.mark.parametrize(
    ("key", "capability"),
    [
        (key, capability)
        for key, spec in METHODS.items()
        for capability in Capability
        if capability in spec.required_capabilities
    ],
)
def test_method_missing_capability_raises_before_any_pass(key, capability):
    classifier = FakeClassifier(capabilities=set(Capability) - {capability})
    with pytest.raises(UnsupportedError) as error:
        explain_text(METHODS[key], classifier=classifier)
    assert str(error.value) == UNSUPPORTED_MESSAGES[capability]
    assert classifier.calls == []


def test_method_cost_estimate_approximates_work(spec):
    classifier = FakeClassifier()
    scorer = make_scorer(classifier, ABSTRACT)
    estimate = spec.estimate_cost(len(scorer.features), CONFIG.budget)
    if estimate == 0:  # the method reuses the pass of another single-pass method
        assert spec.is_single_pass
        METHODS["input_x_gradient"].compute_attribution(scorer, CONFIG)
        classifier.calls.clear()
    spec.compute_attribution(scorer, CONFIG)
    pass_cost = 2 if Capability.GRADIENTS in spec.required_capabilities else 1
    scoring_count = pass_cost * sum(map(len, classifier.calls)) / scorer.token_count
    assert scoring_count == pytest.approx(estimate, rel=0.4)


def test_method_progress_callback_error_propagates(spec):
    def interrupt_method():
        raise InterruptedError

    scorer = make_scorer(FakeClassifier(), ABSTRACT, on_progress=interrupt_method)
    with pytest.raises(InterruptedError):
        spec.compute_attribution(scorer, CONFIG)
