"""Zero-shot classification with an NLI model: a text is the premise, an output key a hypothesis."""

import hashlib
import time
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from xai_core.models.backends.backend import Backend
from xai_core.models.backends.deberta import DebertaBackend, is_deberta_v3
from xai_core.models.backends.device import compute_batch_token_limit, use_device
from xai_core.models.backends.huggingface import HuggingFaceBackend
from xai_core.models.classifier import (
    Capability,
    FloatArray,
    IntArray,
    ModelInput,
    TokenGradients,
    TokenizedText,
    validate_token_count,
)
from xai_core.models.tokenization import PlainTextTokenizer
from xai_core.text.features import FeatureSet
from xai_core.text.normalization import MAX_TOKENS

_NLI_LABELS = {"entailment", "not_entailment", "neutral", "contradiction"}
_TIMED_BATCH_COUNT = 32


def has_nli_labels(labels: Mapping[int, str]) -> bool:
    """Return whether `labels` are "entailment" and at least one other distinct NLI label."""
    names = {name.casefold() for name in labels.values()}
    return "entailment" in names and 1 < len(names) == len(labels) and names <= _NLI_LABELS


@dataclass(frozen=True, eq=False)
class _PairTemplate:
    """The encoding of one hypothesis with a placeholder premise at `premise_slice`."""

    token_ids: IntArray
    segment_ids: IntArray
    premise_slice: slice

    @property
    def overhead_token_count(self) -> int:
        return len(self.token_ids) - len(self.token_ids[self.premise_slice])


class ZeroShotClassifier:
    """A Classifier whose outputs are entailment probabilities.

    Args:
        model: A `transformers` sequence classifier that satisfies `has_nli_labels`. Its weights
            are taken over, so it must not be used afterwards.
        tokenizer: The model's `transformers` tokenizer, which is modified.
        device: Where the model runs.
    """

    def __init__(self, model: Any, tokenizer: Any, device: torch.device) -> None:
        config = model.config
        self.architecture: str = config.model_type
        self.mask_token_id: int | None = tokenizer.mask_token_id
        self.batch_token_limit = compute_batch_token_limit(device)
        self.pass_count = 0
        self._device = device
        self._tokenizer = PlainTextTokenizer(tokenizer)
        self._templates: dict[str, _PairTemplate] = {}
        self._batch_timings: deque[tuple[float, int]] = deque(maxlen=_TIMED_BATCH_COUNT)
        self._entailment_index: int = next(
            index for index, name in config.id2label.items() if name.casefold() == "entailment"
        )
        # A model with only relative positions accepts inputs longer than those it was trained on.
        self._pair_token_limit: int | None = None
        if getattr(config, "position_biased_input", True):
            position_count = getattr(config, "max_position_embeddings", tokenizer.model_max_length)
            self._pair_token_limit = min(position_count, tokenizer.model_max_length)
        self.backend: Backend
        with use_device(device):
            if is_deberta_v3(config):
                self.backend = DebertaBackend(model).eval().to(device)
            else:
                self.backend = HuggingFaceBackend(model.to(device), tokenizer)
        is_supported = {
            Capability.MASK_TOKEN: self.mask_token_id is not None,
            Capability.GRADIENTS: self.backend.supports_tracing,
        }
        self.capabilities = frozenset(filter(is_supported.get, Capability))

    @property
    def seconds_per_token(self) -> float | None:
        if not self._batch_timings:
            return None
        # The copy is atomic: other threads read this while a batch is running.
        seconds, token_count = np.sum(self._batch_timings.copy(), axis=0)
        return float(seconds / token_count)

    def tokenize_features(self, features: FeatureSet, output_keys: Sequence[str]) -> TokenizedText:
        """Tokenize `features.text`, which must fit in a pair with each of `output_keys`."""
        text = self._tokenizer.tokenize_features(features)
        token_limit = MAX_TOKENS
        if self._pair_token_limit is not None:
            overhead = max(self._get_template(key).overhead_token_count for key in output_keys)
            token_limit = min(token_limit, self._pair_token_limit - overhead)
        validate_token_count(len(text.token_ids), token_limit)
        return text

    def tokenize_texts(self, texts: Sequence[str]) -> list[IntArray]:
        """Return the token IDs of each of `texts`, without special tokens."""
        return self._tokenizer.tokenize_texts(texts)

    def build_input(self, token_ids: IntArray, output_key: str) -> ModelInput:
        """Return the pair with the premise `token_ids` and the hypothesis `output_key`."""
        template = self._get_template(output_key)
        start, stop = template.premise_slice.start, template.premise_slice.stop
        pair_ids = np.concatenate(
            [template.token_ids[:start], token_ids, template.token_ids[stop:]]
        )
        segment_ids = template.segment_ids
        premise_segment_ids = np.full_like(token_ids, segment_ids[start])
        return ModelInput(
            token_ids=pair_ids,
            segment_ids=np.concatenate(
                [segment_ids[:start], premise_segment_ids, segment_ids[stop:]]
            ),
            text_slice=slice(start, start + len(token_ids)),
            output_key=output_key,
            cache_key=hashlib.sha256(pair_ids.tobytes()).hexdigest(),
        )

    def predict_probabilities(
        self, batch: Sequence[ModelInput], *, use_float16: bool = False
    ) -> list[float]:
        """Return the entailment probability of each pair in `batch`.

        With `use_float16`, matrix products run in float16; sums and LayerNorm stay in float32.
        """
        start_time = time.perf_counter()
        with (
            use_device(self._device),
            torch.autocast(self._device.type, torch.float16, enabled=use_float16),
        ):
            logits = self.backend.compute_logits(batch).cpu()
        self.pass_count += len(batch)
        self._batch_timings.append((time.perf_counter() - start_time, sum(map(len, batch))))
        return logits.double().softmax(-1)[:, self._entailment_index].tolist()

    @torch.enable_grad()
    def compute_gradients(
        self, model_input: ModelInput, embeddings: FloatArray | None = None
    ) -> TokenGradients:
        """Differentiate the entailment logit of `model_input`, at `embeddings` if given."""
        with use_device(self._device):
            override = None
            if embeddings is not None:
                override = torch.tensor(embeddings[None]).float().to(self._device)
            trace = self.backend.trace_input(model_input, override)
            logit = trace.logits[self._entailment_index]
            embeddings_gradient, attention_gradient = torch.autograd.grad(
                logit, [trace.embeddings, trace.attention]
            )
        self.pass_count += 1
        return TokenGradients(
            logit=logit.item(),
            embeddings=_convert_tensor(trace.embeddings[0]),
            embeddings_gradient=_convert_tensor(embeddings_gradient[0]),
            attention=_convert_tensor(trace.attention[0, :, 0]),
            attention_gradient=_convert_tensor(attention_gradient[0, :, 0]),
        )

    @torch.enable_grad()
    def compute_layer_products(self, model_input: ModelInput) -> FloatArray:
        """Differentiate the log-odds of entailment for `model_input` at each layer's input."""
        with use_device(self._device):
            trace = self.backend.trace_input(model_input)
            other_logits = list(trace.logits)
            logit = other_logits.pop(self._entailment_index)
            log_odds = logit - torch.stack(other_logits).logsumexp(0)
            gradients = torch.autograd.grad(log_odds, trace.layer_inputs)
        self.pass_count += 1
        products = [
            (hidden * gradient).sum(-1).flatten()
            for hidden, gradient in zip(trace.layer_inputs, gradients, strict=True)
        ]
        return _convert_tensor(torch.stack(products))

    def _get_template(self, hypothesis: str) -> _PairTemplate:
        if hypothesis not in self._templates:
            encoding = self._tokenizer.encode_with_special_tokens("a", hypothesis)
            indices = [index for index, source in enumerate(encoding.sequence_ids) if source == 0]
            token_ids, segment_ids = np.array([encoding.ids, encoding.type_ids], dtype=np.int64)
            premise_slice = slice(indices[0], indices[-1] + 1)
            self._templates[hypothesis] = _PairTemplate(token_ids, segment_ids, premise_slice)
        return self._templates[hypothesis]


def _convert_tensor(tensor: torch.Tensor) -> FloatArray:
    return tensor.detach().cpu().double().numpy()
