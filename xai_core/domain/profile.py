"""A profile: the model, taxonomy and settings that determine a case's results.

Stored case IDs are digests of the objects that `serialize_checkpoint` and `serialize_taxonomy`
return. Their keys are literals, so renaming or adding a Python field cannot change an ID. A new
field that affects results may enter these objects only where it differs from its default.
"""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from xai_core.domain.risk import RiskModel
from xai_core.domain.taxonomy import Taxonomy
from xai_core.hashing import compute_digest

DEFAULT_PROFILE = "fast"
BUILT_IN_PROFILES = ("fast", "paper")
BUDGET_RANGE = range(16, 5001)
PRECISIONS = ("float32", "float16")


@dataclass(frozen=True)
class Checkpoint:
    """A hub model `id` and its commit, or an absolute directory and the digest of its files."""

    id: str
    revision: str

    @property
    def is_local(self) -> bool:
        return Path(self.id).is_absolute()


@dataclass(frozen=True)
class Profile:
    """The settings of a case.

    Attributes:
        name: For display only; it is no part of the fingerprint.
        checkpoint: The model.
        taxonomy: The classes.
        budget: The number of perturbed texts that a stochastic method may score.
        precision: One of PRECISIONS.
        risk_model: The model of the error risk in use, if any. The services attach it, and it is
            no part of the fingerprint.
    """

    name: str
    checkpoint: Checkpoint
    taxonomy: Taxonomy
    budget: int
    precision: str = PRECISIONS[0]
    risk_model: RiskModel | None = field(default=None, compare=False, repr=False)

    @cached_property
    def prediction_key(self) -> str:
        """Identifies the model and the classes, and so the profiles that share a risk model."""
        return compute_digest(
            serialize_checkpoint(self.checkpoint), serialize_taxonomy(self.taxonomy)
        )

    @cached_property
    def fingerprint(self) -> str:
        return compute_digest(
            serialize_checkpoint(self.checkpoint),
            serialize_taxonomy(self.taxonomy),
            self.budget,
            self.precision,
        )


def serialize_checkpoint(checkpoint: Checkpoint) -> dict[str, str]:
    """Return the format 1 JSON object of `checkpoint`."""
    return {"id": checkpoint.id, "revision": checkpoint.revision}


def serialize_taxonomy(taxonomy: Taxonomy) -> dict[str, Any]:
    """Return the format 1 JSON object of `taxonomy`."""
    scope = taxonomy.scope
    return {
        "name": taxonomy.name,
        "classes": [
            {
                "key": category.key,
                "name": category.name,
                "hypotheses": category.hypotheses,
                "catch_all": category.catch_all,
            }
            for category in taxonomy.classes
        ],
        "fit_threshold": taxonomy.fit_threshold,
        "scope": scope and {"hypothesis": scope.hypothesis, "threshold": scope.threshold},
    }
