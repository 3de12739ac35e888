"""Time a batched pass beside the baseline and the machine's peak rate, and measure peak memory."""

import argparse
from statistics import median
from typing import Any

import torch

from benchmarks.baseline import Baseline
from benchmarks.splits import select_by_length
from benchmarks.timing import ResourceUsage, measure_seconds, record_usage
from benchmarks.workspace import run_in_subprocess
from xai_core.domain.profile import Checkpoint
from xai_core.domain.progress import ignore_progress
from xai_core.models.backends.device import select_device
from xai_core.models.backends.onednn import OneDnnLinear
from xai_core.models.batching import predict_in_batches
from xai_core.models.checkpoints import BASE_MODEL, LARGE_MODEL, resolve_checkpoint
from xai_core.models.classifier import Classifier
from xai_core.models.hub import download_checkpoint
from xai_core.models.loading import load_classifier

HYPOTHESIS = "This text is about cancer or tumors."
ROUND_COUNT = 3
PASSES_PER_ROUND = 8
MEMORY_TOKEN_COUNT = 512

_MATRIX_SIZE = 2048


def measure_peak_memory(checkpoint: Checkpoint) -> float:
    """Return the peak GB over loading `checkpoint`, one full batch and one gradient pass."""
    usage = ResourceUsage()
    with record_usage(usage):
        classifier = load_classifier(download_checkpoint(checkpoint, ignore_progress))
        (token_ids,) = classifier.tokenize_texts([select_by_length(100).text])
        overhead = len(classifier.build_input(token_ids[:0], HYPOTHESIS))
        model_input = classifier.build_input(token_ids[: MEMORY_TOKEN_COUNT - overhead], HYPOTHESIS)
        batch_size = classifier.batch_token_limit // MEMORY_TOKEN_COUNT
        list(predict_in_batches(classifier, [model_input] * batch_size))
        classifier.compute_gradients(model_input)
    return usage.peak_gb


def _measure_peak_flop_rate() -> float:
    """Return the best float32 FLOP/s of a large square product on either CPU library."""
    matrix = torch.randn(_MATRIX_SIZE, _MATRIX_SIZE)
    layer = OneDnnLinear(matrix, matrix[0])
    products = (lambda: matrix @ matrix, lambda: layer(matrix))
    return 2 * _MATRIX_SIZE**3 / min(map(measure_seconds, products * 8))


def _count_required_flops(config: Any, token_count: int) -> float:
    """Count the products that any exact pass needs. The last layer needs only keys and values."""
    width = config.hidden_size
    linear = 2 * token_count * width * (4 * width + 2 * config.intermediate_size)
    attention = 4 * 2 * token_count**2 * width  # content, two position terms, and the weighted sum
    return (config.num_hidden_layers - 1) * (linear + attention) + 4 * token_count * width**2


def _compare_pass(classifier: Classifier, baseline: Baseline, text: str) -> None:
    baseline.tune_batch_size(text)
    model_input = classifier.build_input(classifier.tokenize_texts([text])[0], HYPOTHESIS)
    texts, inputs = [text] * PASSES_PER_ROUND, [model_input] * PASSES_PER_ROUND
    rounds = [  # alternating, so that drift in the machine's speed affects both
        (
            measure_seconds(lambda: baseline.score_texts(texts)),
            measure_seconds(lambda: list(predict_in_batches(classifier, inputs))),
        )
        for _ in range(ROUND_COUNT)
    ]
    baseline_seconds, seconds = (
        median(durations) / PASSES_PER_ROUND for durations in zip(*rounds, strict=True)
    )
    error = abs(baseline.score_texts([text])[0] - classifier.predict_probabilities(inputs[:1])[0])
    flop_rate = _count_required_flops(baseline.model.config, len(model_input)) / seconds
    peak_rate = _measure_peak_flop_rate()
    print(
        f"{len(model_input)} tokens: baseline {baseline_seconds:.3f} s "
        f"(batch {baseline.batch_size}), backend {seconds:.3f} s, "
        f"{baseline_seconds / seconds:.2f}x, score difference {error:.0e}, "
        f"{flop_rate / peak_rate:.0%} of {peak_rate / 1e9:.0f} GFLOP/s",
        flush=True,
    )


def main() -> None:
    """Run the measurements that the command-line arguments describe."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=BASE_MODEL, help="the model to time")
    parser.add_argument("--memory-model", default=LARGE_MODEL)
    parser.add_argument("--percentiles", type=int, nargs="+", default=(10, 50, 90))
    arguments = parser.parse_args()
    checkpoint = resolve_checkpoint(arguments.model)
    classifier = load_classifier(download_checkpoint(checkpoint, ignore_progress))
    baseline = Baseline(checkpoint, [HYPOTHESIS])
    print(f"{checkpoint.id} on {select_device().type}, {torch.get_num_threads()} threads")
    for percentile in arguments.percentiles:
        _compare_pass(classifier, baseline, select_by_length(percentile).text)
    peak_gb = run_in_subprocess(measure_peak_memory, resolve_checkpoint(arguments.memory_model))
    print(
        f"{arguments.memory_model}, {MEMORY_TOKEN_COUNT} tokens, loading, one batch and one "
        f"gradient pass: {peak_gb:.2f} GB"
    )


if __name__ == "__main__":
    main()
