import math

import numpy as np
import pytest

from tests.support.fake_classifier import FakeClassifier
from xai_core.errors import ModelError
from xai_core.models.batching import predict_in_batches
from xai_core.models.classifier import DeviceMemoryError


def build_inputs(classifier, lengths):
    overhead = len(classifier.build_input(np.arange(0), "key"))
    return [
        classifier.build_input(np.arange(9, 9 + length - overhead), "key") for length in lengths
    ]


def test_predict_in_batches_fills_batches_to_token_limit():
    classifier = FakeClassifier()
    classifier.batch_token_limit = 30
    batches = predict_in_batches(classifier, build_inputs(classifier, [10, 20, 15, 16, 40, 5]))
    lengths = [[len(model_input) for model_input, _ in batch] for batch in batches]
    assert lengths == [[10, 20], [15], [16], [40], [5]]


def test_predict_in_batches_out_of_memory_halves_token_limit():
    classifier = FakeClassifier()
    errors = [DeviceMemoryError(), DeviceMemoryError()]

    def raise_next_error():
        if errors:
            raise errors.pop()

    classifier.before_batch = raise_next_error
    batches = list(predict_in_batches(classifier, build_inputs(classifier, [10] * 8)))
    assert list(map(len, batches)) == [2, 2, 2, 2]
    assert classifier.batch_token_limit == 20


@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_predict_in_batches_non_finite_output_raises(value):
    classifier = FakeClassifier()
    classifier.predict_probabilities = lambda batch, **_: [0.5, value]
    with pytest.raises(ModelError, match=f"non-finite output {value}"):
        next(predict_in_batches(classifier, build_inputs(classifier, [10, 10])))
