"""The unmodified `transformers` forward pass, for any architecture."""

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from xai_core.models.backends.backend import Trace
from xai_core.models.backends.onednn import limit_primitive_caches
from xai_core.models.classifier import ModelInput


class HuggingFaceBackend:
    """Runs `model`, a `transformers` sequence classifier, on batches padded as `tokenizer` pads."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        limit_primitive_caches()  # torch's own activation functions use oneDNN too
        self._model = model
        # Float16 would round a logit near 4 to steps of 0.004, more than the effect of many words.
        for module in (*model.children(), getattr(model.base_model, "pooler", None)):
            if module not in (None, model.base_model):
                module.forward = partial(_run_in_float32, module.forward)
        self._pad_token_id: int = tokenizer.pad_token_id or 0
        self._accepts_segment_ids = (
            "token_type_ids" in tokenizer.model_input_names
            and "token_type_ids" in inspect.signature(model.forward).parameters
        )
        starts_with_cls = tokenizer.backend_tokenizer.encode("a").ids[0] == tokenizer.cls_token_id
        self.supports_tracing: bool = starts_with_cls and hasattr(model.base_model, "embeddings")

    @torch.inference_mode()
    def compute_logits(self, batch: Sequence[ModelInput]) -> Tensor:
        """Return the logits of `batch`, of shape [inputs, labels]."""
        return self._model(**self._build_arguments(batch)).logits

    def trace_input(self, model_input: ModelInput, embeddings: Tensor | None = None) -> Trace:
        """Run `model_input` with autograd. `embeddings` replaces the embedding block's output."""
        block_outputs: list[Tensor] = []

        def replace_output(_block: object, _inputs: object, output: Tensor) -> Tensor:
            block_outputs.append((output if embeddings is None else embeddings).requires_grad_())
            return block_outputs[0]

        with self._model.base_model.embeddings.register_forward_hook(replace_output):
            output = self._model(
                **self._build_arguments([model_input]),
                output_attentions=True,
                output_hidden_states=True,
            )
        return Trace(
            output.logits[0], block_outputs[0], output.attentions[-1], output.hidden_states[:-1]
        )

    def _build_arguments(self, batch: Sequence[ModelInput]) -> dict[str, Tensor]:
        token_ids = [torch.from_numpy(model_input.token_ids) for model_input in batch]
        arguments = {
            "input_ids": self._pad_rows(token_ids, self._pad_token_id),
            "attention_mask": self._pad_rows([torch.ones_like(row) for row in token_ids], 0),
        }
        if self._accepts_segment_ids:
            segment_ids = [torch.from_numpy(model_input.segment_ids) for model_input in batch]
            arguments["token_type_ids"] = self._pad_rows(segment_ids, 0)
        return arguments

    def _pad_rows(self, rows: list[Tensor], padding_value: int) -> Tensor:
        padded = pad_sequence(rows, batch_first=True, padding_value=padding_value)
        return padded.to(self._model.device)


def _run_in_float32(forward: Callable[..., Tensor], hidden: Tensor, *arguments: Any) -> Tensor:
    with torch.autocast(hidden.device.type, enabled=False):
        return forward(hidden.float(), *arguments)
