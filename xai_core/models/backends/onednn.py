"""Linear layers, which take three quarters of a pass, on the faster of torch's two CPU libraries.

Torch sends float32 products to MKL, which does not use AVX-512 on AMD processors. oneDNN uses it
on any vendor's, and gives the same values up to rounding.
"""

import os

import torch
from torch import Tensor, nn
from torch.nn import functional

USE_ONEDNN = (
    torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
)


def limit_primitive_caches() -> None:
    """Limit the caches of compiled shapes in oneDNN and in torch. Both read this at first use.

    Each holds 1,024 shapes by default and nearly every batch has a new shape, so memory would
    grow by gigabytes. A pass needs about ten.
    """
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "16")


class OneDnnLinear(nn.Module):
    """A frozen linear layer with `weight` of shape [out, in] and `bias` of shape [out]."""

    weight: Tensor
    bias: Tensor

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        limit_primitive_caches()
        self.weight, self.bias = nn.Buffer(weight.detach()), nn.Buffer(bias.detach())

    def forward(self, rows: Tensor) -> Tensor:
        """Apply the layer to `rows`, of shape [..., in]."""
        # This private operator, which `torch.compile` also emits, has no gradient and no autocast.
        is_supported = not rows.requires_grad and not torch.is_autocast_enabled("cpu")
        if USE_ONEDNN and rows.is_cpu and is_supported:
            return torch.ops.mkldnn._linear_pointwise(rows, self.weight, self.bias, "none", [], "")
        return functional.linear(rows, self.weight, self.bias)
