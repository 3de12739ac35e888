"""A Dask `--preload` module: the fake classifier, and functions for `client.run`."""

import shutil
from dataclasses import replace
from pathlib import Path

from tests.support.fake_classifier import FakeClassifier
from xai_core.attribution.registry import METHODS
from xai_core.models import loading
from xai_core.services.step_runner import StepRunner

# SHAP and LIME take seconds to import in each worker, so occlusion computes their values.
SUBSTITUTE_METHODS = {
    key: replace(METHODS[key], compute_attribution=METHODS["occlusion"].compute_attribution)
    for key in ("shap", "lime")
}

_classifier = FakeClassifier()
_step_keys = []
_failures = []


def dask_setup(_worker):
    run_step = StepRunner.run_step

    def record_step(runner, case, step):
        _step_keys.append(step.spec.key)
        return run_step(runner, case, step)

    StepRunner.run_step = record_step
    METHODS.update(SUBSTITUTE_METHODS)
    loading.load_classifier = lambda *_, **__: _classifier


def reset_worker(dask_worker):
    """Empty the cache and the records, and remove any injected failure."""
    shutil.rmtree(Path(dask_worker.local_directory, "xai-audit"), ignore_errors=True)
    for records in (_classifier.calls, _step_keys, _failures):
        records.clear()
    _classifier.before_batch = lambda: None


def inject_failure():
    def raise_error():
        _failures.append(True)
        raise RuntimeError("device failure\nsecond line")

    _classifier.before_batch = raise_error


def get_pass_count():
    return len(_classifier.calls)


def get_failure_count():
    return len(_failures)


def get_step_keys():
    return list(_step_keys)
