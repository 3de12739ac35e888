"""Batches under a token limit, with a retry at half the size when memory runs out."""

import math
from collections.abc import Iterator, Sequence

from xai_core.errors import ModelError
from xai_core.models.classifier import Classifier, DeviceMemoryError, ModelInput


def predict_in_batches(
    classifier: Classifier, inputs: Sequence[ModelInput], *, use_float16: bool = False
) -> Iterator[list[tuple[ModelInput, float]]]:
    """Run `inputs` through `classifier` in order, and yield (input, probability) pairs by batch.

    With `use_float16`, matrix products run in float16.

    Raises:
        DeviceMemoryError: A single input does not fit in the device's memory.
        ModelError: A probability is NaN or infinite. Its batch is not yielded.
    """
    start = 0
    while start < len(inputs):
        batch = _select_batch(inputs, start, classifier.batch_token_limit)
        try:
            probabilities = classifier.predict_probabilities(batch, use_float16=use_float16)
        except DeviceMemoryError:
            if len(batch) == 1:
                raise
            classifier.batch_token_limit = sum(map(len, batch)) // 2
            continue
        for probability in probabilities:
            if not math.isfinite(probability):
                remedy = "Use precision float32." if use_float16 else "Check its weights."
                raise ModelError(
                    f"The model returned the non-finite output {probability}. {remedy}"
                )
        yield list(zip(batch, probabilities, strict=True))
        start += len(batch)


def _select_batch(
    inputs: Sequence[ModelInput], start: int, token_limit: int
) -> Sequence[ModelInput]:
    """Return the longest run of `inputs` from `start` within `token_limit`, and at least one."""
    stop, token_count = start + 1, len(inputs[start])
    while stop < len(inputs) and token_count + len(inputs[stop]) <= token_limit:
        token_count += len(inputs[stop])
        stop += 1
    return inputs[start:stop]
