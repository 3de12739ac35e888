import os
import subprocess
import sys

import pytest
import torch
from torch.nn import functional

from xai_core.models.backends import onednn

MEMORY_SCRIPT = """
import os, psutil, torch
from xai_core.models.backends import onednn

assert "LRU_CACHE_CAPACITY" not in os.environ
onednn.USE_ONEDNN = True
layer = onednn.OneDnnLinear(torch.ones(1536, 384), torch.ones(1536))
for row_count in range(300, 600):
    layer(torch.ones(row_count, 384))
    if row_count in (330, 599):
        print(psutil.Process().memory_info().rss)
"""

pytestmark = pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")


@pytest.fixture
def layer(monkeypatch):
    monkeypatch.setattr(onednn, "USE_ONEDNN", True)
    return onednn.OneDnnLinear(torch.randn(3, 4), torch.randn(3))


def test_private_operator_equals_functional_linear(layer):
    """The contract of `torch.ops.mkldnn._linear_pointwise`."""
    rows = torch.randn(2, 4)
    torch.testing.assert_close(layer(rows), functional.linear(rows, layer.weight, layer.bias))


def test_forward_under_autocast_returns_float16(layer):
    with torch.autocast("cpu", torch.float16):
        assert layer(torch.randn(2, 4)).dtype == torch.float16


def test_forward_with_autograd_is_differentiable(layer):
    rows = torch.randn(2, 4, requires_grad=True)
    (gradient,) = torch.autograd.grad(layer(rows).sum(), rows)
    torch.testing.assert_close(gradient, layer.weight.sum(0).expand(2, 4))


def test_forward_many_shapes_keeps_memory_bounded():
    environment = {
        name: value for name, value in os.environ.items() if not name.endswith("CACHE_CAPACITY")
    }
    output = subprocess.check_output([sys.executable, "-c", MEMORY_SCRIPT], env=environment)
    initial_bytes, final_bytes = map(int, output.split())
    assert final_bytes - initial_bytes < 100e6
