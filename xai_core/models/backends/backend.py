"""The interface between a classifier and a neural network."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from torch import Tensor

from xai_core.models.classifier import ModelInput


@dataclass(frozen=True)
class Trace:
    """A differentiable pass over one input, with the tensors that gradient methods read."""

    logits: Tensor  # [labels]
    embeddings: Tensor  # [1, tokens, hidden]: the embedding block's output, after LayerNorm
    attention: Tensor  # [1, heads, queries, tokens]: the last layer's; query 0 is [CLS]
    layer_inputs: Sequence[Tensor]  # each [tokens, hidden], with or without a batch axis


class Backend(Protocol):
    """A forward pass. `trace_input` may be called only if `supports_tracing` is true."""

    supports_tracing: bool

    def compute_logits(self, batch: Sequence[ModelInput]) -> Tensor:
        """Return logits of shape [inputs, labels]. Fastest if `batch` is sorted by length."""

    def trace_input(self, model_input: ModelInput, embeddings: Tensor | None = None) -> Trace:
        """Run `model_input` with autograd. `embeddings` replaces the embedding block's output."""
