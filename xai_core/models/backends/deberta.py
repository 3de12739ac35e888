"""DeBERTa-v3's forward pass, rearranged for many short inputs. It makes no approximation.

It differs from `transformers` in five ways:

- Relative-position embeddings are projected once, at load, and not in every pass.
- Q, K and V come from one matrix product, with the attention scale folded into the weights.
- Sequences are concatenated without padding; attention runs on each run of equal lengths.
- Position scores are read through a strided view of a distance-ordered table, with no gather.
- The last layer computes only the `[CLS]` row, which is all that the classifier reads.

Axes: B sequences, H heads, L tokens a sequence, D head width, T tokens in all, W hidden width.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from math import ceil
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from xai_core.models.backends.backend import Trace
from xai_core.models.backends.onednn import OneDnnLinear
from xai_core.models.classifier import ModelInput

# Above this length, a gradient pass recomputes each layer and does not store its L x L weights.
RECOMPUTE_TOKEN_THRESHOLD = 400
_BLOCK_ROW_COUNT = 64

type _Runs = list[tuple[int, int]]  # (B, L) for each run of equal-length sequences


def is_deberta_v3(config: Any) -> bool:
    """Return whether `config` describes exactly the architecture that this module implements."""
    return bool(
        config.model_type == "deberta-v2"
        and getattr(config, "relative_attention", False)
        and getattr(config, "share_att_key", False)
        and getattr(config, "position_buckets", 0) > 0
        and sorted(config.pos_att_type or ()) == ["c2p", "p2c"]
        and not config.position_biased_input
        and not config.type_vocab_size
        and not getattr(config, "conv_kernel_size", 0)
    )


def compute_log_buckets(distances: Tensor, bucket_count: int, max_distance: int) -> Tensor:
    """Return the signed bucket of each of `distances`.

    A distance of up to half of `bucket_count` is its own bucket. Larger ones are spaced
    logarithmically, so that `max_distance - 1` falls in bucket `bucket_count - 1`.
    """
    linear_limit = bucket_count // 2
    magnitudes = distances.abs()
    # Float32 throughout, as in training: `ceil` makes a bucket's edges sensitive to rounding.
    log_range = torch.tensor((max_distance - 1) / linear_limit).log()
    fractions = (magnitudes.clamp(min=linear_limit) / linear_limit).log() / log_range
    log_buckets = linear_limit + (fractions * (linear_limit - 1)).ceil().long()
    return distances.sign() * torch.where(magnitudes > linear_limit, log_buckets, magnitudes)


def _iter_position_scores(vectors: Tensor, table: Tensor) -> Iterator[tuple[slice, Tensor]]:
    """Yield blocks of rows [B, H, rows, L], where entry (i, j) is `vectors[i] . table[L-1-i+j]`.

    `vectors` is [B, H, L, D] and `table` is [H, 2L-1, D]. A block needs only a window of `table`,
    which saves a third of the products and fits in a CPU's cache. On a GPU or under autograd, a
    single block is faster.
    """
    sequence_count, head_count, length, _ = vectors.shape
    use_blocks = vectors.is_cpu and not vectors.requires_grad
    block_count = ceil(length / _BLOCK_ROW_COUNT) if use_blocks else 1
    for start, stop in pairwise(length * edge // block_count for edge in range(block_count + 1)):
        row_count, window = stop - start, table[:, length - stop : 2 * length - 1 - start]
        scores = vectors[:, :, start:stop].transpose(0, 1).flatten(1, 2) @ window.mT
        head_stride, row_stride, _ = scores.stride()
        shape = (sequence_count, head_count, row_count, length)
        # Each row starts one column to the left of the previous row.
        strides = (row_count * row_stride, head_stride, row_stride - 1, 1)
        yield slice(start, stop), scores.as_strided(shape, strides, row_count - 1)


class _EncoderLayer(nn.Module):
    position_queries: Tensor  # [H, buckets, D]
    position_keys: Tensor

    def __init__(self, layer: Any, position_embeddings: Tensor) -> None:
        super().__init__()
        attention = layer.attention.self
        query, key, value = attention.query_proj, attention.key_proj, attention.value_proj
        self.head_count: int = attention.num_attention_heads
        scale = (3 * attention.attention_head_size) ** -0.5  # each score is a sum of three terms

        def split_heads(projected: Tensor) -> Tensor:
            return projected.unflatten(-1, (self.head_count, -1)).transpose(0, 1).contiguous()

        self.qkv = OneDnnLinear(
            torch.cat([query.weight * scale, key.weight, value.weight]),
            torch.cat([query.bias * scale, key.bias, value.bias]),
        )
        self.position_queries = nn.Buffer(split_heads(query(position_embeddings) * scale))
        self.position_keys = nn.Buffer(split_heads(key(position_embeddings)))
        self.attention_output = layer.attention.output
        self.intermediate = layer.intermediate
        self.output = layer.output
        for block in (self.attention_output, self.intermediate, self.output):
            block.dense = OneDnnLinear(block.dense.weight, block.dense.bias)
        del layer.attention.self  # frees the unfused weights before the next layer is copied

    def forward(self, hidden: Tensor, runs: _Runs, buckets: Tensor) -> Tensor:
        """Map `hidden` [T, W] to [T, W]. `buckets` holds a table row for each distance."""
        max_length = (len(buckets) + 1) // 2
        position_queries = self.position_queries.index_select(1, buckets)
        position_keys = self.position_keys.index_select(1, buckets.flip(0))
        contexts = []
        for query, key, value in self._project_qkv(hidden, runs):
            length = query.shape[2]
            window = slice(max_length - length, max_length + length - 1)
            bias = query.new_empty(*query.shape[:3], length)
            for columns, scores in _iter_position_scores(key, position_queries[:, window]):
                bias[..., columns] = scores.mT
            for rows, scores in _iter_position_scores(query, position_keys[:, window]):
                bias[:, :, rows].add_(scores)
            context = functional.scaled_dot_product_attention(query, key, value, bias, scale=1.0)
            contexts.append(context.transpose(1, 2).flatten(2).flatten(0, 1))
        return self._apply_output_blocks(torch.cat(contexts), hidden)

    def compute_cls_rows(
        self, hidden: Tensor, runs: _Runs, buckets: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        """Return each sequence's `[CLS]` output [B, W] and each run's attention [B, H, 1, L]."""
        max_length = (len(buckets) + 1) // 2
        contexts, attentions, offset = [], [], 0
        cls_indices: list[int] = []
        for query, key, value in self._project_qkv(hidden, runs):
            sequence_count, _, length, _ = query.shape
            cls_buckets = buckets[max_length - length : max_length].flip(0)  # distances 0 to 1-L
            scores = query[:, :, :1] @ (key + self.position_keys[:, cls_buckets]).mT
            scores = scores + (key * self.position_queries[:, cls_buckets]).sum(-1).unsqueeze(2)
            attentions.append(scores.softmax(-1))
            contexts.append((attentions[-1] @ value).flatten(1))
            cls_indices += range(offset, offset + sequence_count * length, length)
            offset += sequence_count * length
        return self._apply_output_blocks(torch.cat(contexts), hidden[cls_indices]), attentions

    def _project_qkv(self, hidden: Tensor, runs: _Runs) -> list[Tensor]:
        """Return the queries, keys and values of each of `runs`, as [3, B, H, L, D]."""
        parts = self.qkv(hidden).split([sequence_count * length for sequence_count, length in runs])
        return [
            part.view(sequence_count, length, 3, self.head_count, -1).permute(2, 0, 3, 1, 4)
            for part, (sequence_count, length) in zip(parts, runs, strict=True)
        ]

    def _apply_output_blocks(self, context: Tensor, residual: Tensor) -> Tensor:
        attended = self.attention_output(context, residual)
        return self.output(self.intermediate(attended), attended)


class DebertaBackend(nn.Module):
    """Takes the weights of `model`, a `DebertaV2ForSequenceClassification`, and invalidates it."""

    supports_tracing = True

    def __init__(self, model: Any) -> None:
        super().__init__()
        encoder = model.deberta.encoder
        position_embeddings = encoder.get_rel_embedding()
        self.bucket_count: int = encoder.position_buckets
        self.max_distance: int = encoder.max_relative_positions
        self.embeddings = model.deberta.embeddings
        *layers, self.last_layer = (
            _EncoderLayer(layer, position_embeddings) for layer in encoder.layer
        )
        self.layers = nn.ModuleList(layers)
        self.pooler = model.pooler
        self.classifier = model.classifier

    @torch.inference_mode()
    def compute_logits(self, batch: Sequence[ModelInput]) -> Tensor:
        """Return the logits of `batch`, of shape [inputs, labels]."""
        return self._classify_embeddings(self._embed_tokens(batch), list(map(len, batch)))[0]

    def trace_input(self, model_input: ModelInput, embeddings: Tensor | None = None) -> Trace:
        """Run `model_input` with autograd. `embeddings` replaces the embedding block's output."""
        if embeddings is None:
            embeddings = self._embed_tokens([model_input])
        embeddings.requires_grad_()
        logits, (attention,), layer_inputs = self._classify_embeddings(
            embeddings, [len(model_input)]
        )
        return Trace(logits[0], embeddings, attention, layer_inputs)

    def _embed_tokens(self, batch: Sequence[ModelInput]) -> Tensor:
        """Return [1, T, W]. No position embedding is added, so `batch` fits in one row."""
        token_ids = np.concatenate([model_input.token_ids for model_input in batch])
        return self.embeddings(
            torch.from_numpy(token_ids)[None].to(self.last_layer.qkv.bias.device)
        )

    def _classify_embeddings(
        self, embeddings: Tensor, lengths: list[int]
    ) -> tuple[Tensor, list[Tensor], list[Tensor]]:
        """Return the logits, each run's last attention and, under autograd, each layer's input."""
        runs = [(len(list(run)), length) for length, run in groupby(lengths)]
        buckets = self._compute_table_rows(max(lengths)).to(embeddings.device)
        should_recompute = embeddings.requires_grad and max(lengths) > RECOMPUTE_TOKEN_THRESHOLD
        hidden = embeddings[0]
        layer_inputs = [hidden]
        for layer in self.layers:
            if should_recompute:
                hidden = checkpoint(layer, hidden, runs, buckets, use_reentrant=False)
            else:
                hidden = layer(hidden, runs, buckets)
            if hidden.requires_grad:
                layer_inputs.append(hidden)
        cls_rows, attentions = self.last_layer.compute_cls_rows(hidden, runs, buckets)
        # Float16 would round a logit near 4 to steps of 0.004, more than the effect of many words.
        with torch.autocast(cls_rows.device.type, enabled=False):
            logits = self.classifier(self.pooler(cls_rows[:, None].float()))
        return logits, attentions, layer_inputs

    def _compute_table_rows(self, length: int) -> Tensor:
        """Return the position table's row for each query-minus-key distance from 1-L to L-1."""
        distances = torch.arange(1 - length, length)
        buckets = compute_log_buckets(distances, self.bucket_count, self.max_distance)
        return (buckets + self.bucket_count).clamp(0, 2 * self.bucket_count - 1)
