"""Invalid model directories."""

import json
import shutil

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from tests.support.models import TINY_DEBERTA, load_stock_tokenizer
from xai_core.errors import ModelError
from xai_core.models.loading import load_classifier


@pytest.fixture
def model_directory(tiny_directory, tmp_path):
    return shutil.copytree(tiny_directory, tmp_path / "model")


@pytest.fixture
def cached_tokenizer(tiny_directory, monkeypatch):
    """Skip parsing the tokenizer. No classifier is built, so it is not modified."""
    tokenizer = load_stock_tokenizer(tiny_directory)
    monkeypatch.setattr(transformers.AutoTokenizer, "from_pretrained", lambda *_, **__: tokenizer)


def assert_load_fails(model_directory, pattern):
    with pytest.raises(ModelError, match=pattern) as error:
        load_classifier(model_directory)
    assert "\n" not in str(error.value)


@pytest.mark.usefixtures("cached_tokenizer")
@pytest.mark.parametrize("has_pickle", [False, True])
def test_load_classifier_without_safetensors_raises(model_directory, has_pickle):
    weights_path = model_directory / "model.safetensors"
    if has_pickle:
        torch.save(load_file(weights_path), model_directory / "pytorch_model.bin")
    weights_path.unlink()
    assert_load_fails(model_directory, "safetensors")


@pytest.mark.usefixtures("cached_tokenizer")
def test_load_classifier_truncated_weights_raises(model_directory):
    (model_directory / "model.safetensors").write_bytes(b"truncated")
    assert_load_fails(model_directory, "cannot be loaded")


@pytest.mark.usefixtures("cached_tokenizer")
@pytest.mark.parametrize("kept_prefix", ["deberta.", "no such prefix"])
def test_load_classifier_missing_tensors_raises(tiny_directory, model_directory, kept_prefix):
    tensors = load_file(tiny_directory / "model.safetensors")
    tensors = {name: tensor for name, tensor in tensors.items() if name.startswith(kept_prefix)}
    save_file(tensors, model_directory / "model.safetensors")
    assert_load_fails(model_directory, "weights are missing")


def test_load_classifier_without_tokenizer_raises(model_directory):
    for path in model_directory.glob("tokenizer*"):
        path.unlink()
    assert_load_fails(model_directory, "tokenizer")


@pytest.mark.usefixtures("cached_tokenizer")
def test_load_classifier_vocabulary_smaller_than_tokenizer_raises(make_model):
    model_directory = make_model(transformers.DebertaV2Config, vocab_size=100, **TINY_DEBERTA)
    assert_load_fails(model_directory, "vocab_size 100, but its tokenizer has 128,001 tokens")


@pytest.mark.usefixtures("cached_tokenizer")
@pytest.mark.parametrize("index", [5, -1])
def test_load_classifier_label_index_out_of_range_raises(model_directory, index):
    config_path = model_directory / "config.json"
    config = json.loads(config_path.read_text())
    config["id2label"] = {"0": "not_entailment", str(index): "entailment"}
    config_path.write_text(json.dumps(config))
    assert_load_fails(model_directory, f"2 outputs, .* 'entailment' at index {index}")
