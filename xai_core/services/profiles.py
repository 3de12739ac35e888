"""The built-in profiles, and overrides of their parts."""

from pathlib import Path

from xai_core.domain.profile import BUDGET_RANGE, DEFAULT_PROFILE, PRECISIONS, Profile
from xai_core.errors import InputError
from xai_core.models.checkpoints import BASE_MODEL, LARGE_MODEL, resolve_checkpoint
from xai_core.readers.taxonomy import load_taxonomy

# (model, budget) by name. Each built-in profile has a built-in taxonomy of the same name.
_BUILT_IN_SETTINGS = {"fast": (BASE_MODEL, 240), "paper": (LARGE_MODEL, 1000)}


def load_profile(
    name: str = DEFAULT_PROFILE,
    *,
    model: str | Path | None = None,
    taxonomy: str | Path | None = None,
    budget: int | None = None,
    precision: str | None = None,
) -> Profile:
    """Return the built-in profile `name`. If any part is overridden, its name says "(modified)".

    Args:
        name: "fast" or "paper".
        model: A Hugging Face ID or a model directory.
        taxonomy: A built-in taxonomy's name or a TOML file.
        budget: The number of perturbed texts that SHAP and LIME each score.
        precision: "float32" or "float16".
    """
    if name not in _BUILT_IN_SETTINGS:
        raise InputError(f"There is no profile '{name}'. Choose {' or '.join(_BUILT_IN_SETTINGS)}.")
    if budget is not None and budget not in BUDGET_RANGE:
        raise InputError(
            f"budget must be {BUDGET_RANGE[0]} to {BUDGET_RANGE[-1]:,}; got {budget:,}."
        )
    if precision not in (None, *PRECISIONS):
        raise InputError(f"There is no precision '{precision}'. Choose {' or '.join(PRECISIONS)}.")
    default_model, default_budget = _BUILT_IN_SETTINGS[name]
    default = Profile(name, resolve_checkpoint(default_model), load_taxonomy(name), default_budget)
    modified = Profile(
        f"{name} (modified)",
        default.checkpoint if model is None else resolve_checkpoint(str(model)),
        default.taxonomy if taxonomy is None else load_taxonomy(taxonomy),
        budget or default.budget,
        precision or default.precision,
    )
    return default if modified.fingerprint == default.fingerprint else modified
