"""Checkpoint files from the Hugging Face hub. A downloaded checkpoint causes no network request."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

lazy import huggingface_hub
lazy from huggingface_hub import constants as hub_constants
lazy from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
lazy from tqdm.auto import tqdm

from xai_core.domain.profile import Checkpoint
from xai_core.domain.progress import Progress, ProgressCallback
from xai_core.errors import ModelError

# Weights are accepted as safetensors only: the `.bin` format is a pickle.
_FILE_PATTERNS = ["*.json", "*.txt", "*.model", "model*.safetensors"]
_ACTIVITY = "Downloading the model, once only"


def resolve_revision(model: str) -> str:
    """Return the commit of the cached copy of `model`, or else that of its main branch."""
    with _access_hub(model):
        config_path = huggingface_hub.try_to_load_from_cache(model, "config.json")
        if not isinstance(config_path, str):
            config_path = huggingface_hub.hf_hub_download(model, "config.json")
        return Path(config_path).parent.name


def is_downloaded(checkpoint: Checkpoint) -> bool:
    """Return whether `checkpoint` can be loaded without a download."""
    return _find_local_snapshot(checkpoint) is not None


def download_checkpoint(checkpoint: Checkpoint, on_progress: ProgressCallback) -> Path:
    """Return the directory of `checkpoint`, after downloading any missing files.

    Args:
        checkpoint: A hub model or a local directory.
        on_progress: Called on this thread, with a fraction that never decreases. An exception
            that it raises stops the download and propagates unchanged.

    Raises:
        ModelError: The download failed, or the model has no tokenizer or safetensors weights.
    """
    if model_directory := _find_local_snapshot(checkpoint):
        return model_directory
    on_progress(Progress(_ACTIVITY))
    try:
        with _access_hub(checkpoint.id):
            _download_files(checkpoint, on_progress)
    except _CallbackInterrupt as interrupt:
        raise interrupt.error from None
    if model_directory := _find_local_snapshot(checkpoint):
        return model_directory
    raise ModelError(f"The model {checkpoint.id} lacks a tokenizer or safetensors weights.")


class _CallbackInterrupt(BaseException):
    """Carries a progress callback's `error` past the handlers of download errors."""

    def __init__(self, error: Exception) -> None:
        self.error = error


def _download_files(checkpoint: Checkpoint, on_progress: ProgressCallback) -> None:
    completed_bytes = total_bytes = reported_bytes = 0

    class ProgressBar(tqdm):  # type: ignore[type-arg]
        """Draws nothing, and forwards the byte count of one file to `on_progress`."""

        def __init__(self, *args: Any, **kwargs: Any) -> None:
            kwargs.update(file=io.StringIO(), disable=False)
            super().__init__(*args, **kwargs)

        def update(self, n: float | None = 1) -> None:
            nonlocal reported_bytes
            super().update(n or 0)
            if not total_bytes:  # the bars of the dry run count files
                return
            # A retry can restart a file, which lowers `self.n`.
            reported_bytes = min(max(reported_bytes, completed_bytes + int(self.n)), total_bytes)
            size = f"{reported_bytes / 1e6:.0f} of {total_bytes / 1e6:.0f} MB"
            try:
                on_progress(Progress(f"{_ACTIVITY} ({size})", reported_bytes / total_bytes))
            except Exception as error:
                raise _CallbackInterrupt(error) from error

    # A real `snapshot_download` reports from a thread pool, against a total that keeps growing.
    files = huggingface_hub.snapshot_download(
        checkpoint.id,
        revision=checkpoint.revision,
        allow_patterns=_FILE_PATTERNS,
        ignore_patterns="*/*",
        tqdm_class=ProgressBar,
        dry_run=True,
    )
    missing_sizes = {file.filename: file.file_size or 0 for file in files if file.will_download}
    total_bytes = sum(missing_sizes.values())
    # Weights come last, so that an interrupted download never passes the completeness check.
    for file in sorted(files, key=lambda file: file.filename.endswith(".safetensors")):
        huggingface_hub.hf_hub_download(
            checkpoint.id, file.filename, revision=checkpoint.revision, tqdm_class=ProgressBar
        )
        completed_bytes += missing_sizes.get(file.filename, 0)


def _find_local_snapshot(checkpoint: Checkpoint) -> Path | None:
    if checkpoint.is_local:
        return Path(checkpoint.id)
    config_path = huggingface_hub.try_to_load_from_cache(
        checkpoint.id, "config.json", revision=checkpoint.revision
    )
    if not isinstance(config_path, str):
        return None
    snapshot_directory = Path(config_path).parent
    has_tokenizer = any(snapshot_directory.glob("tokenizer*.json"))
    has_weights = all(path.exists() for path in _list_weight_files(snapshot_directory))
    return snapshot_directory if has_tokenizer and has_weights else None


def _list_weight_files(snapshot_directory: Path) -> set[Path]:
    index_path = snapshot_directory / "model.safetensors.index.json"
    if not index_path.exists():
        return {snapshot_directory / "model.safetensors"}
    weight_map = json.loads(index_path.read_bytes())["weight_map"]
    return {snapshot_directory / filename for filename in weight_map.values()}


@contextmanager
def _access_hub(model: str) -> Iterator[None]:
    """Configure the hub client, and translate its errors about `model` to ModelError."""
    # The client reads its environment variables at import, which may have happened already.
    hub_constants.HF_HUB_DISABLE_TELEMETRY = True
    hub_constants.HF_HUB_DISABLE_XET = True  # a Xet transfer ignores exceptions from its callback
    try:
        yield
    except (HFValidationError, RepositoryNotFoundError) as error:
        raise ModelError(
            f"{model} is neither a directory nor a public model on Hugging Face."
        ) from error
    except Exception as error:
        raise ModelError(
            f"The model {model} is not on this machine and could not be downloaded "
            f"({type(error).__name__}). Check the name and the connection to huggingface.co, or "
            "copy the model, with safetensors weights, to a directory and give that as the model."
        ) from error
