"""Check and time the `paper` profile on a GPU beside the baseline, in float32 and in float16."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median_high
from tempfile import TemporaryDirectory

import torch

from benchmarks.baseline import Baseline
from benchmarks.compare import compare_methods, print_times
from benchmarks.forward import MEMORY_TOKEN_COUNT, measure_peak_memory
from benchmarks.quality import compute_top_20_jaccard
from benchmarks.splits import select_by_length
from benchmarks.workspace import InspectablePipeline, run_in_subprocess
from xai_core.domain.explanation import DEFAULT_METHODS
from xai_core.domain.profile import PRECISIONS, Profile
from xai_core.models.backends.device import select_device
from xai_core.services.profiles import load_profile
from xai_core.services.requests import create_request

PARTS = ("precision", "memory", "times")
MEMORY_CAP_GB = 5  # what a 6 GB card has free beside the CUDA context and a desktop


def check_precision(profile: Profile, percentiles: Sequence[int], cache_directory: Path) -> None:
    """Compare `profile`'s outputs with the baseline's, and its float16 rankings with float32's.

    `percentiles` selects abstracts by length. `cache_directory` must be empty, because cache keys
    do not include the device.
    """
    pipeline, baseline = InspectablePipeline(cache_directory), Baseline(profile.checkpoint, ())
    errors: dict[str, list[float]] = {precision: [] for precision in PRECISIONS}
    jaccards: dict[str, list[float]] = {method: [] for method in DEFAULT_METHODS}
    for percentile in percentiles:
        request = create_request(select_by_length(percentile).text, profile)
        float32_case = pipeline.run_request(request)
        float16_case = pipeline.run_request(
            replace(
                request, profile=replace(profile, precision="float16"), target=float32_case.target
            )
        )
        for hypothesis in profile.taxonomy.output_keys:
            baseline.hypotheses = [hypothesis]
            (expected,) = baseline.score_texts([request.text])
            for case in (float32_case, float16_case):
                error = abs(case.prediction.outputs[hypothesis] - expected)
                errors[case.profile.precision].append(error)
        for method, values in jaccards.items():
            values.append(
                compute_top_20_jaccard(
                    float32_case.explanations[method].values,
                    float16_case.explanations[method].values,
                )
            )
        print(
            f"Length percentile {percentile}: {float32_case.label} | {float16_case.label}",
            *(f"{values[-1]:.3f}" for values in jaccards.values()),
            flush=True,
        )
    for precision, values in errors.items():
        print(f"Largest {precision} difference from the float32 baseline: {max(values):.1e}")
    print("Top-20 Jaccard of float16 with float32: mean, minimum")
    for method, values in jaccards.items():
        print(f"  {method:21} {fmean(values):.3f} {min(values):.3f}", flush=True)


def check_memory_cap(profile: Profile) -> None:
    """Run the model of `profile` under MEMORY_CAP_GB.

    The first batch is sized for the whole card, so this also exercises out-of-memory recovery.
    """
    total_bytes = torch.cuda.get_device_properties().total_memory
    torch.cuda.set_per_process_memory_fraction(min(1.0, MEMORY_CAP_GB * 1e9 / total_bytes))
    peak_gb = measure_peak_memory(profile.checkpoint)
    print(f"{MEMORY_TOKEN_COUNT} tokens, cap {MEMORY_CAP_GB} GB: peak {peak_gb:.2f} GB", flush=True)


def main() -> None:
    """Run the parts that the command-line arguments select."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="default: the large checkpoint")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--percentiles", type=int, nargs="+", default=range(5, 100, 10))
    arguments = parser.parse_args()
    has_cuda = torch.cuda.is_available()
    profile = load_profile("paper", model=arguments.model)
    device_name = torch.cuda.get_device_name() if has_cuda else select_device().type
    print(f"{profile.checkpoint.id} on {device_name}, torch {torch.__version__}", flush=True)
    if "precision" in arguments.parts:
        with TemporaryDirectory() as directory:
            run_in_subprocess(check_precision, profile, arguments.percentiles, Path(directory))
    if "memory" in arguments.parts:
        if has_cuda:
            run_in_subprocess(check_memory_cap, profile)
        else:
            print("Memory is not measured: the cap requires a CUDA device.")
    if "times" in arguments.parts:
        percentile = median_high(arguments.percentiles)
        for precision in PRECISIONS:
            print(f"\nBaseline and pipeline in {precision}")
            print_times(
                compare_methods(replace(profile, precision=precision), percentile, precision)
            )


if __name__ == "__main__":
    main()
