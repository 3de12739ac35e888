import math

import numpy as np
import pytest
import torch
import transformers
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.fake_classifier import HYPOTHESES, DictScoreCache, make_scorer
from tests.support.models import TINY_BART, load_shared_classifier
from tests.support.texts import ABSTRACT
from xai_core.errors import InputError, ModelError, UnsupportedError
from xai_core.models.batching import predict_in_batches
from xai_core.models.classifier import NO_FEATURE, Capability
from xai_core.models.loading import load_classifier


@pytest.fixture
def classifier(tiny_directory):
    return load_shared_classifier(tiny_directory)


def test_capabilities_deberta_has_all(classifier):
    assert classifier.capabilities == set(Capability)


def test_capabilities_encoder_decoder_lacks_gradients(make_model):
    classifier = load_classifier(make_model(transformers.BartConfig, **TINY_BART))
    scorer = make_scorer(classifier, ABSTRACT)
    assert classifier.capabilities == {Capability.MASK_TOKEN}
    assert 0 < scorer.score_masked(np.zeros((1, len(scorer.features)), dtype=bool))[0] < 1
    with pytest.raises(UnsupportedError, match="which a bart model is not"):
        _ = scorer.gradients


def test_tokenize_features_over_token_limit_raises_with_both_counts(classifier):
    outputs = make_scorer(classifier, "cancer " * 2048, HYPOTHESES[:1]).predict_outputs()
    assert 0 < outputs[0, 0] < 1
    with pytest.raises(InputError, match="2,049 tokens long and this model reads 2,048"):
        make_scorer(classifier, "cancer " * 2047 + "cancer.")


def test_pass_count_includes_forward_and_gradient_passes(classifier):
    initial_count = classifier.pass_count
    scorer = make_scorer(classifier, ABSTRACT)
    scorer.predict_outputs()
    assert classifier.seconds_per_token > 0
    assert len(scorer.gradients) == len(HYPOTHESES)
    assert classifier.pass_count - initial_count == 2 * len(HYPOTHESES)


def test_predict_probabilities_float16_is_close_to_float32(classifier):
    expected = make_scorer(classifier, ABSTRACT).predict_outputs()
    outputs = make_scorer(classifier, ABSTRACT, use_float16=True).predict_outputs()
    assert outputs.tolist() != expected.tolist()
    assert outputs == pytest.approx(expected, abs=5e-3)


def test_predict_probabilities_out_of_memory_retries_then_raises(classifier, monkeypatch):
    inputs = [classifier.build_input(np.arange(9, 9 + size), "So.") for size in range(20, 28)]
    expected = classifier.predict_probabilities(inputs)
    compute_logits, max_batch_size = classifier.backend.compute_logits, 2

    def compute_logits_with_limit(batch):
        if len(batch) > max_batch_size:
            raise torch.OutOfMemoryError
        return compute_logits(batch)

    monkeypatch.setattr(classifier, "batch_token_limit", classifier.batch_token_limit)
    monkeypatch.setattr(classifier.backend, "compute_logits", compute_logits_with_limit)
    probabilities = [
        value for batch in predict_in_batches(classifier, inputs) for _, value in batch
    ]
    assert probabilities == pytest.approx(expected, abs=1e-5)
    max_batch_size = 0
    with pytest.raises(ModelError, match="cpu device ran out of memory"):
        list(predict_in_batches(classifier, inputs))


def test_scorer_nan_logits_raise_before_caching(classifier):
    cache = DictScoreCache()
    scorer = make_scorer(classifier, ABSTRACT, cache=cache)
    output_layer = classifier.backend.classifier
    with output_layer.register_forward_hook(lambda _layer, _inputs, logits: logits + math.nan):
        with pytest.raises(ModelError, match="non-finite output nan"):
            scorer.predict_outputs()
        with pytest.raises(ModelError, match="non-finite logit or gradient"):
            _ = scorer.gradients
    assert cache == {}


@settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.text("abÉβ5.-'[]MASK中", min_size=1, max_size=9), max_size=8), st.randoms())
def test_score_masked_changes_only_tokens_of_removed_features(classifier, pieces, random):
    cache = DictScoreCache()
    scorer = make_scorer(classifier, " ".join(["tumour", *pieces]), HYPOTHESES[:1], cache=cache)
    text = classifier.tokenize_features(scorer.features, HYPOTHESES)
    keep_mask = np.array([random.random() < 0.5 for _ in scorer.features.names])
    scorer.score_masked(keep_mask[None])
    is_removed = np.isin(text.token_feature_indices, np.flatnonzero(~keep_mask))
    expected_ids = np.where(is_removed, classifier.mask_token_id, text.token_ids)
    assert list(cache) == [classifier.build_input(expected_ids, HYPOTHESES[0]).cache_key]
    assert classifier.mask_token_id not in text.token_ids
    assert set(text.token_feature_indices.tolist()) - {NO_FEATURE} == set(range(len(keep_mask)))
