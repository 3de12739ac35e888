import copy

import pytest
import torch
import transformers

from tests.support.models import TINY_DEBERTA
from xai_core.models.randomization import randomize_weights


@pytest.fixture(scope="module")
def model():
    config = transformers.DebertaV2Config(vocab_size=10, **TINY_DEBERTA)
    return transformers.AutoModelForSequenceClassification.from_config(config)


def find_changed_weights(model, layer_fraction, seed=0):
    randomized = copy.deepcopy(model)
    randomize_weights(randomized, layer_fraction, seed)
    return {
        name: weight
        for name, weight in randomized.named_parameters()
        if not torch.equal(weight, model.get_parameter(name))
    }


@pytest.mark.parametrize(
    ("layer_fraction", "expected_layers"), [(0, set()), (0.5, {"1", "2"}), (1, {"0", "1", "2"})]
)
def test_randomize_weights_changes_head_and_top_layers(model, layer_fraction, expected_layers):
    names = set(find_changed_weights(model, layer_fraction))
    layer_names = {name for name in names if name.startswith("deberta.encoder.layer.")}
    assert {name.split(".")[3] for name in layer_names} == expected_layers
    assert names - layer_names == {"classifier.weight", "pooler.dense.weight"}


def test_randomize_weights_larger_fraction_extends_smaller(model):
    all_weights = find_changed_weights(model, 1)
    other_seed_weights = find_changed_weights(model, 0.5, seed=1)
    for name, weight in find_changed_weights(model, 0.5).items():
        assert torch.equal(weight, all_weights[name])
        assert not torch.equal(weight, other_seed_weights[name])
