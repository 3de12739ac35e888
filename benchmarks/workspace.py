"""The directory in which long runs keep their finished parts, so that they can resume."""

from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import msgspec

from xai_core.domain.profile import Checkpoint
from xai_core.domain.progress import ignore_progress
from xai_core.domain.request import CaseRequest
from xai_core.models.classifier import Classifier
from xai_core.models.scorer import Scorer
from xai_core.services.pipeline import ExplanationPipeline
from xai_core.services.step_runner import create_scorer
from xai_core.storage.disk_cache import DiskCache

WORK_DIRECTORY = Path(__file__).with_name(".work")


class InspectablePipeline(ExplanationPipeline):
    """A pipeline over `cache_directory` that exposes its model. It reads no bundled result."""

    def __init__(self, cache_directory: Path = WORK_DIRECTORY) -> None:
        super().__init__(DiskCache(cache_directory))

    def get_classifier(self, checkpoint: Checkpoint) -> Classifier:
        """Return the classifier that this pipeline uses for `checkpoint`."""
        return self._models.get_classifier(checkpoint, ignore_progress)

    def create_scorer(self, request: CaseRequest, output_keys: Sequence[str]) -> Scorer:
        """Return a cached scorer of `request`'s text for `output_keys`."""
        classifier = self.get_classifier(request.profile.checkpoint)
        return create_scorer(classifier, self._open_cache(request), output_keys, lambda: None)


def run_in_subprocess[T](function: Callable[..., T], *arguments: object) -> T:
    """Return `function(*arguments)` from a new process, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def load_or_compute[T](
    part_name: str, result_type: type[T], function: Callable[..., T], *arguments: object
) -> T:
    """Return the `result_type` saved as `part_name`, first saving `function(*arguments)` there."""
    path = WORK_DIRECTORY / "parts" / f"{part_name}.json"
    if not path.exists():
        result = run_in_subprocess(function, *arguments)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(msgspec.json.encode(result))
    return msgspec.json.decode(path.read_bytes(), type=result_type)
