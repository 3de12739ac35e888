"""Probabilities, against unmodified `transformers`."""

import numpy as np
import pytest
import torch
import transformers
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from tests.support.fake_classifier import HYPOTHESES, make_scorer
from tests.support.models import (
    TINY_BERT,
    TINY_DEBERTA,
    UNICODE_TEXT,
    load_shared_classifier,
    load_stock_model,
    load_stock_tokenizer,
    predict_stock_entailment,
)
from tests.support.texts import ABSTRACT
from xai_core.attribution.config import AttributionConfig
from xai_core.attribution.registry import METHODS
from xai_core.domain.explanation import DEFAULT_METHODS
from xai_core.errors import InputError
from xai_core.models.backends import onednn
from xai_core.models.backends.deberta import DebertaBackend, compute_log_buckets
from xai_core.models.backends.huggingface import HuggingFaceBackend
from xai_core.models.loading import load_classifier


@pytest.fixture(scope="module")
def bert_directory(make_model):
    return make_model(transformers.BertConfig, max_position_embeddings=128, **TINY_BERT)


def assert_outputs_equal_stock(model_directory, text, tolerance):
    (outputs,) = make_scorer(load_shared_classifier(model_directory), text).predict_outputs()
    expected = [predict_stock_entailment(model_directory, text, key) for key in HYPOTHESES]
    assert outputs == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize(
    "text", [ABSTRACT, "Melanoma", UNICODE_TEXT, " ".join([ABSTRACT] * 12)], ids=len
)
def test_xsmall_outputs_equal_stock(xsmall_directory, text):
    assert_outputs_equal_stock(xsmall_directory, text, tolerance=1e-4)


@pytest.mark.parametrize("use_onednn", sorted({False, torch.backends.mkldnn.is_available()}))
def test_deberta_mixed_length_batch_equals_stock(tiny_directory, monkeypatch, use_onednn):
    monkeypatch.setattr(onednn, "USE_ONEDNN", use_onednn)
    classifier, model = load_shared_classifier(tiny_directory), load_stock_model(tiny_directory)
    assert isinstance(classifier.backend, DebertaBackend)
    generator = np.random.default_rng(0)
    batch = [
        classifier.build_input(generator.integers(5, 9999, token_count), "It is so.")
        for token_count in (0, 9, 9, 150, 1, 9, 70)
    ]
    expected = [model(torch.tensor(model_input.token_ids)[None]).logits for model_input in batch]
    logits = classifier.backend.compute_logits(batch)
    torch.testing.assert_close(logits, torch.cat(expected), atol=2e-5, rtol=0)


@pytest.mark.parametrize(("bucket_count", "max_distance"), [(256, 512), (16, 64)])
def test_compute_log_buckets_equals_stock(bucket_count, max_distance):
    distances = torch.arange(-4096, 4097)
    expected = make_log_bucket_position(distances, bucket_count, max_distance).long()
    assert torch.equal(compute_log_buckets(distances, bucket_count, max_distance), expected)


@pytest.mark.parametrize(
    "labels",
    [
        ("not_entailment", "entailment"),
        ("CONTRADICTION", "NEUTRAL", "ENTAILMENT"),
        ("neutral", "entailment", "contradiction"),
    ],
)
def test_entailment_output_is_selected_by_name(make_model, tiny_directory, labels):
    model_directory = make_model(transformers.DebertaV2Config, labels, **TINY_DEBERTA)
    (outputs,) = make_scorer(load_classifier(model_directory), ABSTRACT).predict_outputs()
    index = [label.lower() for label in labels].index("entailment")
    for hypothesis, output in zip(HYPOTHESES, outputs, strict=True):
        encoding = load_stock_tokenizer(tiny_directory)(ABSTRACT, hypothesis, return_tensors="pt")
        expected = load_stock_model(model_directory)(**encoding).logits.softmax(-1)[0, index]
        assert output == pytest.approx(expected.item(), abs=1e-5)


def test_bert_outputs_equal_stock(bert_directory):
    assert isinstance(load_shared_classifier(bert_directory).backend, HuggingFaceBackend)
    assert_outputs_equal_stock(bert_directory, ABSTRACT, tolerance=1e-5)


def test_bert_head_stays_in_float32(bert_directory):
    classifier = load_shared_classifier(bert_directory)
    batch = [classifier.build_input(np.arange(5, 25), HYPOTHESES[0])]
    expected = classifier.backend.compute_logits(batch)
    with torch.autocast("cpu", torch.float16):
        logits = classifier.backend.compute_logits(batch)
    assert not torch.equal(logits, expected)
    torch.testing.assert_close(logits, expected, atol=1e-2, rtol=0)  # it also compares the dtypes


def test_bert_text_over_position_limit_raises(bert_directory):
    with pytest.raises(InputError, match=r"200 tokens long and this model reads 1[01]\d\."):
        make_scorer(load_shared_classifier(bert_directory), "cancer " * 200)


@pytest.mark.usefixtures("fast_lime")
@pytest.mark.parametrize("key", [*DEFAULT_METHODS, "layer_gradients"])
def test_bert_supports_method(bert_directory, key):
    scorer = make_scorer(load_shared_classifier(bert_directory), ABSTRACT)
    explanation = METHODS[key].compute_attribution(scorer, AttributionConfig(16, 0))
    assert len(explanation.values) == len(scorer.features)
    assert max(map(abs, explanation.values)) > 0
