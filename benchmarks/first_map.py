"""Compare the single-pass maps with LIME: their deletion gain, and their cost beside the label's.

The abstracts are the explained cases of the bundled study that are nearest its median length, so
LIME's values are already stored.
"""

import argparse
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from msgspec import Struct

from benchmarks.quality import compute_deletion_areas
from benchmarks.workspace import InspectablePipeline, load_or_compute
from xai_core import api
from xai_core.attribution.registry import METHODS
from xai_core.services.requests import create_request

METHOD = "layer_gradients"
STORED_METHODS = ("lime", "input_x_gradient")

_RESAMPLE_COUNT = 2000
_PART_SIZE = 5


class Measurement(Struct):
    """One abstract's deletion `gains` over a random order, by method, and two latencies."""

    gains: dict[str, float]
    label_seconds: float
    map_seconds: float


def select_cases(case_count: int) -> list[api.Case]:
    """Return the `case_count` explained cases that are nearest the median length."""
    cases = api.open_study("fast").cases
    median_length = statistics.median(len(case.text) for case in cases)
    explained = [case for case in cases if "lime" in case.explanations]
    return sorted(explained, key=lambda case: abs(len(case.text) - median_length))[:case_count]


def measure_cases(start: int, stop: int) -> list[Measurement]:
    """Measure `select_cases(stop)` from the index `start`, with an empty cache."""
    measurements = []
    with TemporaryDirectory() as cache_directory:
        pipeline, profile = InspectablePipeline(Path(cache_directory)), api.load_profile()
        pipeline.run_request(create_request("Melanoma", profile, methods=(METHOD,)))  # warm-up
        for case in select_cases(stop)[start:]:
            start_time = time.perf_counter()
            steps = pipeline.iter_steps(create_request(case.text, profile, methods=(METHOD,)))
            (_, label_time), (result, map_time) = ((step, time.perf_counter()) for step in steps)
            rankings = {key: case.explanations[key].values for key in STORED_METHODS}
            rankings[METHOD] = result.explanations[METHOD].values
            request = create_request(case.text, profile, target=case.prediction.ranking[0])
            areas = compute_deletion_areas(request, rankings, control_names=("random",))
            gains = {key: areas[key] - areas["random"] for key in rankings}
            measurements.append(Measurement(gains, label_time - start_time, map_time - start_time))
    return measurements


def main() -> None:
    """Print each method's share of LIME's gain, with a bootstrap interval, and the latency."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=50, help=f"a multiple of {_PART_SIZE}")
    rows = [
        row
        for start in range(0, parser.parse_args().count, _PART_SIZE)
        for row in load_or_compute(
            f"first-map-{start}", list[Measurement], measure_cases, start, start + _PART_SIZE
        )
    ]
    indices = np.random.default_rng(0).integers(len(rows), size=(_RESAMPLE_COUNT, len(rows)))
    lime_gains = np.array([row.gains["lime"] for row in rows])
    for key in (*STORED_METHODS, METHOD):
        gains = np.array([row.gains[key] for row in rows])
        ratios = gains[indices].sum(axis=1) / lime_gains[indices].sum(axis=1)
        low, high = np.percentile(ratios, [2.5, 97.5])
        print(
            f"{METHODS[key].display_name}: gain {gains.mean():.3f}, "
            f"{gains.sum() / lime_gains.sum():.0%} of LIME's ({low:.0%} to {high:.0%})"
        )
    ratio = statistics.median(row.map_seconds / row.label_seconds for row in rows)
    print(f"{len(rows)} abstracts. The map arrives after {ratio:.2f} times the label's latency.")


if __name__ == "__main__":
    main()
