"""Settings from the environment. No other module reads an XAI_AUDIT_* variable."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from xai_core.errors import InputError

AUTO_DEVICE = "auto"

_PREFIX = "XAI_AUDIT_"
_CHECKOUT_DIRECTORY = Path(__file__).parents[1]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """File locations, and the dashboard's default profile.

    Attributes:
        cache_directory: Holds results that can be recomputed.
        data_directory: Holds the database and the downloaded corpus.
        corpus_directory: A user's own copy of the corpus. It is never written to.
        corpus_url: A mirror of the corpus's repository.
        device: Where the model runs: "auto", "cpu", "cuda", "cuda:N" or "mps".
        profile: The name of the dashboard's default profile.
        model, taxonomy, budget, precision: Overrides of that profile's parts.
    """

    cache_directory: Path
    data_directory: Path
    corpus_directory: Path | None = None
    corpus_url: str | None = None
    device: str = AUTO_DEVICE
    profile: str | None = None
    model: str | None = None
    taxonomy: str | None = None
    budget: int | None = None
    precision: str | None = None


def load_settings() -> Settings:
    """Read the XAI_AUDIT_* variables. An empty variable counts as unset.

    Raises:
        InputError: XAI_AUDIT_BUDGET is not an integer, XAI_AUDIT_DEVICE is not a device, or a
            path names an unknown `~user`.
    """
    home, budget = _get_path("HOME"), _get_variable("BUDGET")
    if budget and not budget.isdecimal():
        raise InputError(f"{_PREFIX}BUDGET must be an integer; got {budget!r}.")
    return Settings(
        cache_directory=home / "cache" if home else _get_default_cache_directory(),
        # Never inside a checkout or the cache directory: users delete both freely.
        data_directory=home / "data" if home else platformdirs.user_data_path("xai-audit"),
        corpus_directory=_get_path("CORPUS"),
        corpus_url=_get_variable("CORPUS_URL"),
        device=_validate_device(_get_variable("DEVICE") or AUTO_DEVICE),
        profile=_get_variable("PROFILE"),
        model=_get_variable("MODEL"),
        taxonomy=_get_variable("TAXONOMY"),
        budget=int(budget) if budget else None,
        precision=_get_variable("PRECISION"),
    )


def set_device(device: str) -> None:
    """Run models on `device` from now on: "auto", "cpu", "cuda", "cuda:N" or "mps".

    Raises:
        InputError: `device` has none of those forms. An unusable device fails at the next load.
    """
    export_settings({"device": _validate_device(device)})


def get_mesh_path() -> Path | None:
    """Return the compiled MeSH file that XAI_AUDIT_MESH names, or None for the bundled one."""
    return _get_path("MESH")


def export_settings(values: Mapping[str, object]) -> None:
    """Set the variable of each `Settings` field in `values` that is not None, for a subprocess."""
    for name, value in values.items():
        if value is not None:
            os.environ[_PREFIX + name.upper()] = str(value)


def _validate_device(device: str) -> str:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:(0|[1-9][0-9]?))?", device):
        raise InputError(f"device must be auto, cpu, cuda, cuda:N or mps; got {device!r}.")
    return device


def _get_variable(name: str) -> str | None:
    return os.environ.get(_PREFIX + name) or None


def _get_path(name: str) -> Path | None:
    if (value := _get_variable(name)) is None:
        return None
    try:
        return Path(value).expanduser()
    except RuntimeError as error:
        raise InputError(f"{_PREFIX}{name} names an unknown home directory: {value}.") from error


def _get_default_cache_directory() -> Path:
    if (_CHECKOUT_DIRECTORY / "dashboard.py").is_file():
        return _CHECKOUT_DIRECTORY / "cache"
    return platformdirs.user_cache_path("xai-audit")
