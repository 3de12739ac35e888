"""Resolution of a model name or directory to an exact checkpoint. Nothing here loads a model."""

import hashlib
from functools import lru_cache
from pathlib import Path

from xai_core.domain.profile import Checkpoint
from xai_core.errors import ModelError
from xai_core.hashing import compute_digest
from xai_core.models.hub import resolve_revision

BASE_MODEL = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
LARGE_MODEL = "MoritzLaurer/deberta-v3-large-zeroshot-v2.0"
XSMALL_MODEL = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"

PINNED_REVISIONS = {
    BASE_MODEL: "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8",
    LARGE_MODEL: "cf44676c28ba7312e5c5f8f8d2c22b3e0c9cdae2",
    XSMALL_MODEL: "262ae02f29173eec1c250f90804dc7edc677dcff",
}


def resolve_checkpoint(model: str) -> Checkpoint:
    """Return the checkpoint that `model`, a hub name or a directory, currently identifies.

    Raises:
        ModelError: `model` is neither a readable model directory nor a model on the hub.
    """
    if model in PINNED_REVISIONS:
        return Checkpoint(model, PINNED_REVISIONS[model])
    try:
        model_directory = Path(model).expanduser()
    except RuntimeError as error:
        raise ModelError(f"The model path {model} names an unknown home directory.") from error
    try:
        if model_directory.is_dir():
            return Checkpoint(str(model_directory.resolve()), _hash_directory(model_directory))
    except OSError as error:
        path = error.filename or model
        raise ModelError(f"The model path {path} cannot be read: {error.strerror}.") from error
    return Checkpoint(model, resolve_revision(model))


def _hash_directory(model_directory: Path) -> str:
    paths = sorted(path for path in model_directory.iterdir() if path.is_file())
    if model_directory / "config.json" not in paths:
        raise ModelError(f"The directory {model_directory} is not a model: it has no config.json.")
    return compute_digest(
        [(path.name, _hash_file(path.absolute(), path.stat().st_mtime_ns)) for path in paths]
    )


@lru_cache(maxsize=256)
def _hash_file(path: Path, _modification_time: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
