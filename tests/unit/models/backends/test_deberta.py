from contextlib import nullcontext

import numpy as np
import torch

from tests.support.fake_classifier import make_scorer
from tests.support.models import load_shared_classifier
from tests.support.texts import ABSTRACT
from xai_core.models.backends import deberta
from xai_core.models.loading import load_classifier


def test_trace_input_recomputed_layers_give_equal_gradients(tiny_directory, monkeypatch):
    classifier = load_shared_classifier(tiny_directory)
    expected = make_scorer(classifier, ABSTRACT).gradients[0]
    monkeypatch.setattr(deberta, "RECOMPUTE_TOKEN_THRESHOLD", 0)
    gradients = make_scorer(classifier, ABSTRACT).gradients[0]
    for name, expected_value in vars(expected).items():
        np.testing.assert_array_equal(getattr(gradients, name), expected_value, err_msg=name)


def test_passes_on_meta_device_leave_no_tensor_on_cpu(tiny_directory, monkeypatch):
    """The meta device computes shapes only, and rejects a CPU operand."""
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())  # unsupported on meta
    classifier = load_classifier(tiny_directory, device="meta")
    inputs = [classifier.build_input(np.arange(size), "So.") for size in (9, 90, 90)]
    logits = classifier.backend.compute_logits(inputs)
    assert logits.is_meta
    assert logits.shape == (3, 2)
    attention = classifier.backend.trace_input(inputs[0]).attention
    assert attention.is_meta
    assert attention.shape == (1, 4, 1, len(inputs[0]))
