"""One abstract through the five default methods: by the baseline, and by the pipeline.

Model loading, imports and first-call compilation happen before the measurement starts.
"""

from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.baseline import Baseline
from benchmarks.timing import WARM_UP_TEXT, ResourceUsage, record_usage
from benchmarks.workspace import InspectablePipeline
from xai_core.domain.explanation import DEFAULT_METHODS
from xai_core.domain.request import CaseRequest
from xai_core.services.steps import plan_steps
from xai_core.text.segmentation import segment_text


@dataclass
class MethodRun(ResourceUsage):
    """The cost of one method, and its value for each feature."""

    pass_count: int = 0
    values: list[float] = field(default_factory=list)


def run_baseline(request: CaseRequest, dtype: str) -> dict[str, MethodRun]:
    """Explain the target of `request` with the baseline, whose weights have type `dtype`."""
    assert request.target
    profile = request.profile
    baseline = Baseline(profile.checkpoint, profile.taxonomy[request.target].hypotheses, dtype)
    for method in ("shap", "input_x_gradient"):
        baseline.compute_attribution(method, segment_text(WARM_UP_TEXT))
    baseline.tune_batch_size(request.text)
    runs = {method: MethodRun() for method in DEFAULT_METHODS}
    for method, run in runs.items():
        baseline.pass_count = 0
        with record_usage(run):
            run.values = baseline.compute_attribution(method, request.features).tolist()
        run.pass_count = baseline.pass_count
    return runs


def run_pipeline(request: CaseRequest) -> dict[str, MethodRun]:
    """Explain `request` as the dashboard does, with previews and cache writes, on an empty cache.

    The two gradient methods share one step, which is charged to the first of them.
    """
    runs = {method: MethodRun() for method in DEFAULT_METHODS}
    with TemporaryDirectory() as cache_directory:
        pipeline = InspectablePipeline(Path(cache_directory))
        pipeline.run_request(replace(request, text=WARM_UP_TEXT))
        classifier = pipeline.get_classifier(request.profile.checkpoint)
        cases = pipeline.iter_steps(request, include_previews=True)
        case = next(cases)
        while steps := plan_steps(case, include_previews=True):
            run, classifier.pass_count = runs[steps[0].spec.key], 0
            with record_usage(run):
                case = next(cases)
            run.pass_count += classifier.pass_count
    for method, run in runs.items():
        run.values = list(case.explanations[method].values)
    return runs
