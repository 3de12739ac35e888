"""The confusion matrix and the metrics that derive from it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

lazy import numpy as np
lazy from numpy.typing import NDArray

from xai_core.metrics.intervals import (
    EMPTY_ESTIMATE,
    MIN_SAMPLE_SIZE,
    RESAMPLE_COUNT,
    Estimate,
    create_bootstrap_estimate,
    estimate_proportion,
)

type Cell = tuple[str, str | None]  # (true label, predicted label)


@dataclass(frozen=True)
class ConfusionMatrix:
    """Case `counts` with a row for each true class.

    The columns are the predicted classes, in the order of `class_keys`, then one for no label.
    """

    class_keys: tuple[str, ...]
    counts: tuple[tuple[int, ...], ...]

    @property
    def case_count(self) -> int:
        return sum(map(sum, self.counts))

    @property
    def accuracy(self) -> Estimate:
        return estimate_proportion(int(np.trace(self.counts)), self.case_count)

    @property
    def macro_f1(self) -> Estimate:
        """The mean F1 of the classes that have at least one true case."""
        return self._estimate_mean_f1(range(len(self.class_keys)))

    @property
    def most_common_error(self) -> Cell | None:
        """The off-diagonal cell with the highest count, or None if there is no error."""
        error_counts = {
            (true_label, predicted_label): count
            for true_label, row in zip(self.class_keys, self.counts, strict=True)
            for predicted_label, count in zip((*self.class_keys, None), row, strict=True)
            if count and predicted_label != true_label
        }
        return max(error_counts, key=error_counts.__getitem__, default=None)

    def estimate_recall(self, class_key: str) -> Estimate:
        """Estimate the recall of the class `class_key`."""
        index = self.class_keys.index(class_key)
        return estimate_proportion(self.counts[index][index], sum(self.counts[index]))

    def estimate_precision(self, class_key: str) -> Estimate:
        """Estimate the precision of the class `class_key`."""
        index = self.class_keys.index(class_key)
        predicted_count = sum(row[index] for row in self.counts)
        return estimate_proportion(self.counts[index][index], predicted_count)

    def estimate_f1(self, class_key: str) -> Estimate:
        """Estimate the F1 score of the class `class_key`."""
        return self._estimate_mean_f1([self.class_keys.index(class_key)])

    def _estimate_mean_f1(self, class_indices: Iterable[int]) -> Estimate:
        indices = [index for index in class_indices if any(self.counts[index])]
        if not indices:
            return EMPTY_ESTIMATE
        sample_size = sum(sum(self.counts[index]) for index in indices)
        value = float(_compute_f1(np.array(self.counts))[indices].mean())
        if sample_size < MIN_SAMPLE_SIZE:
            return Estimate(value, sample_size, is_sample_too_small=True)
        if not 0 < value < 1:
            # The resamples would differ only in the classes that they happen to omit.
            return Estimate(value, sample_size)
        resampled_values = self._resampled_f1[:, indices].mean(axis=1)
        return create_bootstrap_estimate(value, sample_size, resampled_values)

    @cached_property
    def _resampled_f1(self) -> NDArray[np.float64]:
        """Shape [resamples, classes]. Resampling the cases is a multinomial draw of the cells."""
        counts = np.array(self.counts)
        resampled_counts = np.random.default_rng(0).multinomial(
            self.case_count, counts.ravel() / self.case_count, RESAMPLE_COUNT
        )
        return _compute_f1(resampled_counts.reshape(-1, *counts.shape))


def compute_confusion_matrix(
    class_keys: Sequence[str], label_pairs: Iterable[tuple[str | None, str | None]]
) -> ConfusionMatrix:
    """Count (true, predicted) `label_pairs`, which may be a Counter, over `class_keys`."""
    pair_counts = Counter(label_pairs)
    counts = tuple(
        tuple(pair_counts[true_label, predicted_label] for predicted_label in (*class_keys, None))
        for true_label in class_keys
    )
    return ConfusionMatrix(tuple(class_keys), counts)


def _compute_f1(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """Map `counts` of shape [..., classes, classes + 1] to F1 scores of shape [..., classes]."""
    true_positives = np.diagonal(counts, axis1=-2, axis2=-1)
    return 2 * true_positives / np.maximum(1, counts.sum(axis=-1) + counts.sum(axis=-2)[..., :-1])
