"""Compare the baseline and the pipeline on the same abstracts: time, memory and quality.

Finished parts are kept in benchmarks/.work/parts, so the command resumes. Delete that directory to
measure again.
"""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import torch

from benchmarks import quality
from benchmarks.baseline import BASELINE_BUDGET
from benchmarks.method_runs import MethodRun, run_baseline, run_pipeline
from benchmarks.splits import select_by_length
from benchmarks.workspace import InspectablePipeline, load_or_compute
from xai_core.domain.explanation import DEFAULT_METHODS
from xai_core.domain.profile import Profile, serialize_checkpoint, serialize_taxonomy
from xai_core.domain.request import CaseRequest
from xai_core.hashing import compute_digest
from xai_core.models.backends.device import select_device
from xai_core.models.checkpoints import XSMALL_MODEL
from xai_core.services.profiles import load_profile
from xai_core.services.requests import create_request

DEFAULT_PERCENTILES = (50, 90, 10, 5, 15, 20, 25, 30, 35, 40)


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The `baseline` and `pipeline` runs of each method on `request`."""

    title: str
    request: CaseRequest
    baseline: dict[str, MethodRun]
    pipeline: dict[str, MethodRun]


def compare_methods(profile: Profile, percentile: int, dtype: str = "float32") -> Comparison:
    """Run `profile`, and the baseline in `dtype`, on the abstract at `percentile` of length."""
    abstract = select_by_length(percentile)
    request = create_request(abstract.text, profile)
    target = load_or_compute(_build_part_name("target", request), str, _predict_target, request)
    request = replace(request, target=target)
    machine = (select_device().type, torch.get_num_threads())
    baseline_part = _build_part_name("baseline", request, machine, dtype)
    pipeline_part = _build_part_name("pipeline", request, machine, profile.fingerprint)
    runs_type = dict[str, MethodRun]
    return Comparison(
        title=f"{abstract.id} (length percentile {percentile}, {len(request.features)} words)",
        request=request,
        baseline=load_or_compute(baseline_part, runs_type, run_baseline, request, dtype),
        pipeline=load_or_compute(pipeline_part, runs_type, run_pipeline, request),
    )


def print_times(comparison: Comparison) -> None:
    """Print the time, pass count and peak memory of each method in `comparison`."""
    print(f"\n{comparison.title}, budget {comparison.request.profile.budget}: baseline | pipeline")
    for method in DEFAULT_METHODS:
        cells = (
            f"{run.seconds:7.1f} s {run.pass_count:6} passes {run.peak_gb:5.2f} GB"
            for run in (comparison.baseline[method], comparison.pipeline[method])
        )
        print(f"  {method:21}", " | ".join(cells))
    print(f"  all five: {_format_totals([comparison])}", flush=True)


def _format_totals(comparisons: Sequence[Comparison]) -> str:
    baseline = sum(run.seconds for item in comparisons for run in item.baseline.values())
    pipeline = sum(run.seconds for item in comparisons for run in item.pipeline.values())
    return f"{baseline:.1f} s | {pipeline:.1f} s, {baseline / pipeline:.2f}x"


def _build_part_name(kind: str, request: CaseRequest, *settings: object) -> str:
    checkpoint = serialize_checkpoint(request.profile.checkpoint)
    taxonomy = serialize_taxonomy(request.profile.taxonomy)
    return f"{kind}-{compute_digest(request.text, checkpoint, taxonomy, *settings)[:16]}"


def _predict_target(request: CaseRequest) -> str:
    return InspectablePipeline().run_request(replace(request, methods=())).target


def _measure_quality(comparison: Comparison) -> dict[str, float]:
    request = comparison.request
    runs_by_side = {"baseline": comparison.baseline, "pipeline": comparison.pipeline}
    rankings = {
        f"{side} {method}": run.values
        for side, runs in runs_by_side.items()
        for method, run in runs.items()
    }
    areas_part = _build_part_name("areas", request, rankings)
    areas = load_or_compute(
        areas_part, dict[str, float], quality.compute_deletion_areas, request, rankings
    )
    lime_part = _build_part_name("reference", request, quality.REFERENCE_SAMPLE_COUNT)
    reference = load_or_compute(lime_part, list[float], quality.compute_reference_lime, request)
    return areas | {
        f"{side} jaccard": quality.compute_top_20_jaccard(runs["lime"].values, reference)
        for side, runs in runs_by_side.items()
    }


def _print_quality(results: Sequence[Mapping[str, float]]) -> None:
    means = {key: fmean(result[key] for result in results) for key in results[0]}
    print(f"\nMean deletion area over {len(results)} abstracts, and fractions of the baseline's")
    for method in DEFAULT_METHODS:
        baseline_area = means[f"baseline {method}"]
        fractions = (
            f"{name.split()[0]} {means[name] / baseline_area:4.0%}"
            for name in (f"pipeline {method}", "random", "frequency")
        )
        print(f"  {method:21} baseline {baseline_area:.3f} ", "  ".join(fractions))
    print(
        f"LIME's Top-20 Jaccard with lime at {quality.REFERENCE_SAMPLE_COUNT} samples: "
        f"baseline {means['baseline jaccard']:.3f}, pipeline {means['pipeline jaccard']:.3f}"
    )


def main() -> None:
    """Run the comparison that the command-line arguments describe."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=XSMALL_MODEL)
    parser.add_argument("--percentiles", type=int, nargs="+", default=DEFAULT_PERCENTILES)
    parser.add_argument("--budget", type=int, help=f"the baseline's is always {BASELINE_BUDGET}")
    parser.add_argument("--no-quality", action="store_true")
    arguments = parser.parse_args()
    profile = load_profile(model=arguments.model, budget=arguments.budget)
    print(f"{profile.checkpoint.id} on {select_device().type}, {torch.get_num_threads()} threads")
    comparisons, quality_results = [], []
    for percentile in arguments.percentiles:
        comparisons.append(compare_methods(profile, percentile))
        print_times(comparisons[-1])
        if not arguments.no_quality:
            quality_results.append(_measure_quality(comparisons[-1]))
    print(f"\nTotal: {_format_totals(comparisons)}")
    if quality_results:
        _print_quality(quality_results)


if __name__ == "__main__":
    main()
