"""The methods on trained weights, against Captum and autograd on the `transformers` model.

The score has two hypotheses, so averaging over output keys is covered too.
"""

from functools import cache

import numpy as np
import pytest
import torch
from captum.attr import FeatureAblation, LayerGradientXActivation, LayerIntegratedGradients

from tests.support.fake_classifier import HYPOTHESES, make_scorer
from tests.support.models import load_shared_classifier, load_stock_model, load_stock_tokenizer
from tests.support.texts import ABSTRACT
from xai_core.attribution import integrated_gradients
from xai_core.attribution.config import AttributionConfig
from xai_core.attribution.registry import METHODS
from xai_core.domain.explanation import DEFAULT_METHODS, TOP_K


@pytest.fixture(scope="module")
def scorer(xsmall_directory):
    return make_scorer(load_shared_classifier(xsmall_directory), ABSTRACT)


@pytest.fixture(scope="module")
def get_explanation(scorer):
    return cache(lambda key: METHODS[key].compute_attribution(scorer, AttributionConfig(40, 0)))


@pytest.fixture(scope="module")
def model(xsmall_directory):
    return load_stock_model(xsmall_directory)


@pytest.fixture(scope="module")
def tokenizer(xsmall_directory):
    return load_stock_tokenizer(xsmall_directory)


@pytest.fixture(scope="module")
def encodings(scorer, tokenizer):
    """For each hypothesis: [1, tokens] IDs and feature indices, with the feature count for none."""
    pairs = []
    for hypothesis in HYPOTHESES:
        encoding = tokenizer(ABSTRACT, hypothesis, return_tensors="pt")
        feature_indices = torch.full_like(encoding.input_ids, len(scorer.features))
        for occurrence in scorer.features.occurrences:
            for offset in range(occurrence.start, occurrence.end):
                feature_indices[0, encoding.char_to_token(offset)] = occurrence.feature_index
        pairs.append((encoding.input_ids, feature_indices))
    return pairs


def assert_equals_token_sums(explanation, token_values, encodings):
    sums = [
        np.bincount(feature_indices[0], values.detach().double().flatten())
        for values, (_, feature_indices) in zip(token_values, encodings, strict=True)
    ]
    *expected_values, expected_remainder = np.mean(sums, axis=0)
    tolerance = 1e-3 * np.abs(expected_values).max()
    assert explanation.values == pytest.approx(expected_values, abs=tolerance)
    assert explanation.remainder == pytest.approx(expected_remainder, abs=tolerance)


def test_input_x_gradient_equals_captum(get_explanation, encodings, model):
    captum = LayerGradientXActivation(lambda ids: model(ids).logits, model.deberta.embeddings)
    token_values = [captum.attribute(token_ids, target=0).sum(-1) for token_ids, _ in encodings]
    assert_equals_token_sums(get_explanation("input_x_gradient"), token_values, encodings)


def test_layer_gradients_equals_autograd(get_explanation, encodings, model):
    token_values = []
    for token_ids, _ in encodings:
        output = model(token_ids, output_hidden_states=True)
        inputs = output.hidden_states[:-1]
        assert len(inputs) == model.config.num_hidden_layers
        gradients = torch.autograd.grad(output.logits.double().softmax(-1)[0, 0].logit(), inputs)
        token_values.append((torch.cat(inputs) * torch.cat(gradients)).sum((0, 2)))
    assert_equals_token_sums(get_explanation("layer_gradients"), token_values, encodings)


def test_integrated_gradients_equals_captum(
    get_explanation, encodings, model, tokenizer, monkeypatch
):
    monkeypatch.setattr(integrated_gradients, "STEP_COUNT", 6)
    explanation = get_explanation("integrated_gradients")
    captum = LayerIntegratedGradients(lambda ids: model(ids).logits, model.deberta.embeddings)
    results = [
        captum.attribute(
            token_ids,
            token_ids.masked_fill(
                feature_indices < len(explanation.values), tokenizer.mask_token_id
            ),
            target=0,
            n_steps=6,
            return_convergence_delta=True,
        )
        for token_ids, feature_indices in encodings
    ]
    assert_equals_token_sums(explanation, [values.sum(-1) for values, _ in results], encodings)
    expected_error = np.mean([delta.item() for _, delta in results])
    assert explanation.completeness_error == pytest.approx(expected_error, abs=1e-2)


def test_attention_x_gradient_equals_autograd(get_explanation, encodings, model):
    token_values = []
    for token_ids, _ in encodings:
        output = model(token_ids, output_attentions=True)
        (gradient,) = torch.autograd.grad(output.logits[0, 0], output.attentions[-1])
        token_values.append(output.attentions[-1][0, :, 0].mean(0) * gradient[0, :, 0].mean(0))
    assert_equals_token_sums(get_explanation("attention_x_gradient"), token_values, encodings)


def test_occlusion_equals_captum(get_explanation, encodings, model, tokenizer):
    values = get_explanation("occlusion").values
    captum = FeatureAblation(lambda ids: model(ids).logits.softmax(-1))
    expected = []
    for token_ids, feature_indices in encodings:
        decreases = captum.attribute(
            token_ids,
            tokenizer.mask_token_id,
            target=0,
            feature_mask=feature_indices,
            perturbations_per_eval=8,
        )
        expected.append(
            [decreases[feature_indices == index][0].item() for index in range(len(values))]
        )
    assert values == pytest.approx(np.mean(expected, axis=0), abs=1e-5)


def test_shap_values_sum_to_score(get_explanation, scorer):
    explanation = get_explanation("shap")
    total = explanation.base + sum(explanation.values) + explanation.remainder
    assert total == pytest.approx(scorer.predict_outputs().mean(), abs=1e-5)


def test_shap_top_k_has_no_ties(get_explanation):
    explanation = get_explanation("shap")
    assert len({explanation.values[index] for index in explanation.get_top_indices()}) == TOP_K


@pytest.mark.parametrize("key", DEFAULT_METHODS)
def test_top_k_values_exceed_rounding_error(get_explanation, key):
    explanation = get_explanation(key)
    magnitudes = [abs(explanation.values[index]) for index in explanation.get_top_indices()]
    assert magnitudes[0] > 1e-4
    assert magnitudes[-1] > 1e-6
