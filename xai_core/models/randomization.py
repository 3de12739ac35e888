"""Cascading randomization of a model's weights, from the output layer downwards."""

from math import ceil
from typing import Any

import torch

from xai_core.errors import UnsupportedError


def randomize_weights(model: Any, layer_fraction: float, seed: int) -> None:
    """Resample the weight matrices of the head of `model` and of its top layers, in place.

    Each matrix keeps its standard deviation. Matrices are drawn from `seed` in a fixed order, so
    a larger `layer_fraction` extends the result of a smaller one.

    Raises:
        UnsupportedError: `model` has no list of layers.
    """
    stacks = [
        module for module in model.base_model.modules() if isinstance(module, torch.nn.ModuleList)
    ]
    if not stacks:
        raise UnsupportedError("it finds no stack of layers to randomise")
    layers = max((list(stack)[::-1] for stack in reversed(stacks)), key=len)
    head = [child for child in model.children() if child is not model.base_model][::-1]
    generator = torch.Generator().manual_seed(seed)
    for module in (*head, *layers[: ceil(layer_fraction * len(layers))]):
        for weight in module.parameters():
            if weight.ndim > 1:
                weight.data = torch.randn(weight.shape, generator=generator) * weight.std()
