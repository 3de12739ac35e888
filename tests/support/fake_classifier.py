"""A deterministic Classifier that needs neither torch nor files."""

import hashlib
import re
import zlib

import numpy as np

from xai_core.models.classifier import (
    Capability,
    ModelInput,
    TokenGradients,
    TokenizedText,
    validate_token_count,
)
from xai_core.models.scorer import Scorer
from xai_core.models.tokenization import align_tokens
from xai_core.text.normalization import MAX_TOKENS
from xai_core.text.words import segment_words

HYPOTHESES = (
    "This text is about cancer or tumors.",
    "This text is about the spread of a disease.",
)

_TOKEN_PATTERN = re.compile(r"\w+|[^\w\s]")
_MASK_ID, _CLS_ID, _SEP_ID = range(3)
_SPECIAL_TOKEN_COUNT = 3
_TABLE_SIZE = 4093
_HIDDEN_SIZE = 16
_MAX_LOGIT = 3  # probabilities stay above 0.047, and so above the built-in scope threshold


class FakeClassifier:
    """Computes a bounded logit from a sum of pseudorandom token embeddings.

    Each token has a different effect on each output key, and earlier tokens weigh more. A masked
    token has no effect. Gradients are exact, and outputs do not depend on the batch.

    Attributes:
        calls: The token IDs of every input run so far, forward or with gradients, as tuples.
        before_batch: Called without arguments before each batch or gradient pass. Replace it to
            block or to raise.
    """

    architecture = "fake"

    def __init__(self, *, seed=0, capabilities=frozenset(Capability)):
        self.capabilities = frozenset(capabilities)
        self.mask_token_id = _MASK_ID if Capability.MASK_TOKEN in capabilities else None
        self.batch_token_limit = 1024
        self.pass_count = 0
        self.seconds_per_token = None
        self.calls = []
        self.before_batch = lambda: None
        self._table = np.random.default_rng(seed).normal(size=(_TABLE_SIZE, _HIDDEN_SIZE))

    def tokenize_features(self, features, output_keys):
        spans = [match.span() for match in _TOKEN_PATTERN.finditer(features.text)]
        validate_token_count(len(spans), MAX_TOKENS)
        return TokenizedText(_tokenize_text(features.text), align_tokens(features, spans))

    def tokenize_texts(self, texts):
        return [_tokenize_text(text) for text in texts]

    def build_input(self, token_ids, output_key):
        input_ids = np.concatenate([[_CLS_ID], token_ids, [_SEP_ID, _hash_token(output_key)]])
        return ModelInput(
            token_ids=input_ids,
            segment_ids=np.zeros_like(input_ids),
            text_slice=slice(1, 1 + len(token_ids)),
            output_key=output_key,
            cache_key=hashlib.sha256(input_ids.tobytes()).hexdigest(),
        )

    def predict_probabilities(self, batch, *, use_float16=False):
        self._record_batch(batch)
        self.seconds_per_token = 1e-5
        logits = np.array([self._run_input(model_input).logit for model_input in batch])
        probabilities = 1 / (1 + np.exp(-logits))
        return probabilities.astype(np.float16 if use_float16 else np.float64).tolist()

    def compute_gradients(self, model_input, embeddings=None):
        self._record_batch([model_input])
        return self._run_input(model_input, embeddings)

    def compute_layer_products(self, model_input):
        gradients = self.compute_gradients(model_input)
        products = (gradients.embeddings * gradients.embeddings_gradient).sum(axis=-1)
        return np.stack([products, products * gradients.attention[0]])

    def _record_batch(self, batch):
        self.before_batch()
        self.calls.extend(tuple(model_input.token_ids.tolist()) for model_input in batch)
        self.pass_count += len(batch)

    def _run_input(self, model_input, embeddings=None):
        token_ids = model_input.token_ids
        if embeddings is None:
            embeddings = self._table[token_ids % _TABLE_SIZE]
            embeddings[token_ids < _SPECIAL_TOKEN_COUNT] = 0
            embeddings[-1] = 0
        direction = self._table[token_ids[-1] % _TABLE_SIZE] / np.sqrt(_HIDDEN_SIZE)
        attention = 0.35 / np.sqrt(1 + np.arange(len(token_ids)))
        token_effects = embeddings @ direction
        activation = np.tanh(attention @ token_effects)
        slope = _MAX_LOGIT * (1 - activation**2)
        return TokenGradients(
            logit=float(_MAX_LOGIT * activation),
            embeddings=embeddings,
            embeddings_gradient=slope * np.outer(attention, direction),
            # The second head has no effect, so the two gradient methods give different values.
            attention=np.stack([attention, np.abs(embeddings[:, 0]) / 10]),
            attention_gradient=np.stack([slope * token_effects, np.zeros(len(token_ids))]),
        )


class DictScoreCache(dict):
    """A ScoreCache in memory."""

    def get_many(self, keys):
        return {key: self[key] for key in keys if key in self}

    def set_many(self, probabilities):
        self.update(probabilities)


def make_scorer(classifier, text, output_keys=HYPOTHESES, **options):
    """Return a Scorer over the words of `text`. `options` default to an empty `cache`."""
    options.setdefault("cache", DictScoreCache())
    return Scorer(classifier, segment_words(text), output_keys, **options)


def _hash_token(token):
    return _SPECIAL_TOKEN_COUNT + zlib.crc32(token.casefold().encode())


def _tokenize_text(text):
    return np.array([_hash_token(token) for token in _TOKEN_PATTERN.findall(text)], dtype=np.int64)
