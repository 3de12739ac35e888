"""One text under one classifier: keep masks in, memoized scores out.

A keep mask is a Boolean row with one entry for each feature, true where the feature is kept.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from xai_core.errors import ModelError
from xai_core.models.batching import predict_in_batches
from xai_core.models.classifier import (
    NO_FEATURE,
    BoolArray,
    Capability,
    Classifier,
    FloatArray,
    IntArray,
    ModelInput,
    TokenGradients,
    require_capability,
)
from xai_core.text.features import FeatureSet

GRADIENT_COST = 2  # of a forward and a backward pass, in forward passes
_MAX_TIMING_RUNS = 2  # the first run can include one-time setup
_MAX_TIMING_SECONDS = 2


class ScoreCache(Protocol):
    """Stores the probabilities of completed passes, so that interrupted work is not repeated."""

    def get_many(self, keys: Iterable[str], /) -> dict[str, float]:
        """Return the stored probability of each of `keys` that has one."""

    def set_many(self, probabilities: Mapping[str, float], /) -> None:
        """Store `probabilities` by key."""


class Scorer:
    """Scores perturbations of one text. A score is the mean probability over `output_keys`.

    Args:
        classifier: The model.
        features: The text and its features.
        output_keys: The classifier's outputs to compute.
        cache: Must be specific to `classifier` and `use_float16`.
        use_float16: Whether forward passes run their matrix products in float16.
        on_progress: Called between batches. It may raise to cancel; completed batches are cached.

    Attributes:
        token_count: The number of tokens in one scoring of the whole text.

    Raises:
        InputError: The text is too long for `classifier`.
    """

    def __init__(
        self,
        classifier: Classifier,
        features: FeatureSet,
        output_keys: Sequence[str],
        *,
        cache: ScoreCache,
        use_float16: bool = False,
        on_progress: Callable[[], None] = lambda: None,
    ) -> None:
        self.features = features
        self._classifier = classifier
        self._output_keys = tuple(output_keys)
        self._cache = cache
        self._use_float16 = use_float16
        self._on_progress = on_progress
        self._text = classifier.tokenize_features(features, output_keys)
        self._inputs = self._build_inputs([self._text.token_ids])
        self._probabilities: dict[str, float] = {}
        self._processed_token_count = 0
        self.token_count = sum(map(len, self._inputs))

    @property
    def scoring_count(self) -> float:
        """The cumulative work, cache hits included, in scorings of the whole text."""
        return self._processed_token_count / self.token_count

    @property
    def seconds_per_scoring(self) -> float | None:
        """An estimate from the classifier's recent batches, or None before its first."""
        seconds_per_token = self._classifier.seconds_per_token
        return None if seconds_per_token is None else seconds_per_token * self.token_count

    def score_masked(self, keep_masks: BoolArray) -> FloatArray:
        """Return the score for each of `keep_masks`, with removed features' tokens masked."""
        return self._predict_texts(self._mask_tokens(keep_masks)).mean(axis=1)

    def score_deleted(self, keep_masks: BoolArray) -> FloatArray:
        """Return the score for each of `keep_masks`, with removed features deleted."""
        return self.predict_outputs(keep_masks).mean(axis=1)

    def predict_outputs(self, keep_masks: BoolArray | None = None) -> FloatArray:
        """Return probabilities of shape [texts, output keys], with removed features deleted.

        If `keep_masks` is None, the only row is that of the unchanged text.
        """
        if keep_masks is None:
            return self._predict_texts([self._text.token_ids])
        texts = [self.features.delete_features(keep_mask) for keep_mask in keep_masks.tolist()]
        return self._predict_texts(self._classifier.tokenize_texts(texts))

    @cached_property
    def gradients(self) -> list[TokenGradients]:
        """The gradients for each output key, on the unchanged text."""
        return [self._compute_gradients(model_input) for model_input in self._inputs]

    @cached_property
    def masked_gradients(self) -> list[TokenGradients]:
        """The gradients for each output key, with every feature masked."""
        keep_masks = np.zeros((1, len(self.features)), dtype=bool)
        inputs = self._build_inputs(self._mask_tokens(keep_masks))
        return [self._compute_gradients(model_input) for model_input in inputs]

    def compute_gradients_at(self, embeddings: Sequence[FloatArray]) -> list[TokenGradients]:
        """Return the gradients for each output key at its [tokens, hidden] `embeddings`."""
        return [
            self._compute_gradients(model_input, input_embeddings)
            for model_input, input_embeddings in zip(self._inputs, embeddings, strict=True)
        ]

    def compute_layer_products(self) -> list[FloatArray]:
        """Return `Classifier.compute_layer_products` of the unchanged text for each output key."""
        products = []
        for model_input in self._inputs:
            self._start_gradient_pass()
            products.append(self._classifier.compute_layer_products(model_input))
            self._finish_gradient_pass(model_input, products[-1])
        return products

    def aggregate_tokens(self, token_values: Sequence[FloatArray]) -> tuple[FloatArray, float]:
        """Sum `token_values`, one array for each output key, by feature, and average the keys.

        Returns:
            The value of each feature, and the total of the tokens that belong to no feature.
        """
        text_values = np.mean(
            [
                values[model_input.text_slice]
                for model_input, values in zip(self._inputs, token_values, strict=True)
            ],
            axis=0,
        )
        feature_indices = self._text.token_feature_indices
        has_feature = feature_indices != NO_FEATURE
        feature_values = np.zeros(len(self.features))
        np.add.at(feature_values, feature_indices[has_feature], text_values[has_feature])
        total = np.mean([values.sum() for values in token_values])
        return feature_values, float(total - feature_values.sum())

    def measure_seconds_per_pass(self) -> float:
        """Time a full batch of the text with the first output key, without the cache."""
        batch_size = max(1, self._classifier.batch_token_limit // len(self._inputs[0]))
        batch = [self._inputs[0]] * batch_size
        durations: list[float] = []
        while len(durations) < _MAX_TIMING_RUNS and sum(durations) < _MAX_TIMING_SECONDS:
            start_time = time.perf_counter()
            list(predict_in_batches(self._classifier, batch, use_float16=self._use_float16))
            durations.append(time.perf_counter() - start_time)
        return min(durations) / batch_size

    def _mask_tokens(self, keep_masks: BoolArray) -> IntArray:
        require_capability(self._classifier, Capability.MASK_TOKEN)
        mask_token_id = self._classifier.mask_token_id
        assert mask_token_id is not None
        feature_indices = self._text.token_feature_indices
        is_kept = keep_masks[:, feature_indices] | (feature_indices == NO_FEATURE)
        return np.where(is_kept, self._text.token_ids, mask_token_id)

    def _build_inputs(self, texts: Iterable[IntArray]) -> list[ModelInput]:
        return [
            self._classifier.build_input(token_ids, output_key)
            for token_ids in texts
            for output_key in self._output_keys
        ]

    def _predict_texts(self, texts: Iterable[IntArray]) -> FloatArray:
        return _predict_inputs([(self, self._build_inputs(texts))])[0]

    def _compute_gradients(
        self, model_input: ModelInput, embeddings: FloatArray | None = None
    ) -> TokenGradients:
        self._start_gradient_pass()
        gradients = self._classifier.compute_gradients(model_input, embeddings)
        self._finish_gradient_pass(
            model_input,
            gradients.logit,
            gradients.embeddings_gradient,
            gradients.attention_gradient,
        )
        return gradients

    def _start_gradient_pass(self) -> None:
        require_capability(self._classifier, Capability.GRADIENTS)
        self._on_progress()

    def _finish_gradient_pass(self, model_input: ModelInput, *values: FloatArray | float) -> None:
        if not all(np.isfinite(value).all() for value in values):
            raise ModelError(
                "The model returned a non-finite logit or gradient. Check its weights."
            )
        self._processed_token_count += GRADIENT_COST * len(model_input)

    def _find_uncached_inputs(self, inputs: Sequence[ModelInput]) -> list[ModelInput]:
        """Return the distinct `inputs` that need a pass, and count the others as processed."""
        inputs_by_key = {model_input.cache_key: model_input for model_input in inputs}
        self._probabilities |= self._cache.get_many(
            inputs_by_key.keys() - self._probabilities.keys()
        )
        uncached = [inputs_by_key[key] for key in inputs_by_key if key not in self._probabilities]
        self._processed_token_count += sum(map(len, inputs)) - sum(map(len, uncached))
        self._on_progress()
        return uncached

    def _store_results(self, results: Sequence[tuple[ModelInput, float]]) -> None:
        probabilities = {model_input.cache_key: value for model_input, value in results}
        self._probabilities |= probabilities
        self._cache.set_many(probabilities)
        self._processed_token_count += sum(len(model_input) for model_input, _ in results)

    def _get_outputs(self, inputs: Sequence[ModelInput]) -> FloatArray:
        probabilities = [self._probabilities[model_input.cache_key] for model_input in inputs]
        return np.array(probabilities).reshape(-1, len(self._output_keys))


def predict_batch(scorers: Sequence[Scorer]) -> list[FloatArray]:
    """Return `predict_outputs()` of each of `scorers`, computed in shared batches.

    Each result has shape [1, output keys], and goes through its own scorer's cache.

    Raises:
        ValueError: `scorers` differ in their classifier or in `use_float16`.
    """
    if len({(id(scorer._classifier), scorer._use_float16) for scorer in scorers}) > 1:
        raise ValueError("scorers must have the same classifier and the same use_float16.")
    return _predict_inputs([(scorer, scorer._inputs) for scorer in scorers]) if scorers else []


def _predict_inputs(requests: Sequence[tuple[Scorer, Sequence[ModelInput]]]) -> list[FloatArray]:
    """Return the outputs for each (scorer, inputs) pair, running each uncached input once."""
    pending_inputs: dict[str, ModelInput] = {}
    scorers_by_key: defaultdict[str, list[Scorer]] = defaultdict(list)
    for scorer, inputs in requests:
        for model_input in scorer._find_uncached_inputs(inputs):
            pending_inputs[model_input.cache_key] = model_input
            scorers_by_key[model_input.cache_key].append(scorer)
    # Rounding depends on the batch. A fixed order gives a resumed run the same batches.
    ordered_inputs = sorted(
        pending_inputs.values(), key=lambda model_input: (len(model_input), model_input.cache_key)
    )
    classifier, use_float16 = requests[0][0]._classifier, requests[0][0]._use_float16
    for batch in predict_in_batches(classifier, ordered_inputs, use_float16=use_float16):
        results_by_scorer: defaultdict[Scorer, list[tuple[ModelInput, float]]] = defaultdict(list)
        for model_input, probability in batch:
            for scorer in scorers_by_key[model_input.cache_key]:
                results_by_scorer[scorer].append((model_input, probability))
        for scorer, results in results_by_scorer.items():
            scorer._store_results(results)
        for scorer in results_by_scorer:  # after every store, because a callback may raise
            scorer._on_progress()
    return [scorer._get_outputs(inputs) for scorer, inputs in requests]
