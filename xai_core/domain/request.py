"""What is asked about one text."""

from dataclasses import dataclass
from functools import cached_property

from xai_core.domain.explanation import DEFAULT_METHODS
from xai_core.domain.profile import Profile
from xai_core.hashing import compute_digest, hash_text
from xai_core.text.features import FeatureSet
from xai_core.text.segmentation import DEFAULT_UNIT, segment_text

SEED_RANGE = range(2**32)


def compute_case_id(text: str, profile: Profile, seed: int) -> str:
    """Return the format 1 ID of normalized `text` under `profile` and `seed`.

    The target, unit, methods and checks are no part of it: they select views of one case.
    """
    return compute_digest(text, profile.fingerprint, seed)[:16]


@dataclass(frozen=True, kw_only=True)
class CaseRequest:
    """A validated request. Create one with `services.requests.create_request`.

    Attributes:
        text: The normalized text.
        methods, checks: Registry keys, in registry order. With no method, only classify.
        target: The class to explain; None for the class with the top score.
        unit: The key of the segmenter whose features are explained.
        parent_text_hash: For an edited copy of a case's text, that case's `text_hash`. Erasing
            that case also stops this request.
    """

    text: str
    profile: Profile
    methods: tuple[str, ...] = DEFAULT_METHODS
    checks: tuple[str, ...] = ()
    target: str | None = None
    seed: int = 0
    unit: str = DEFAULT_UNIT
    parent_text_hash: str | None = None

    @property
    def step_keys(self) -> tuple[str, ...]:
        return (*self.methods, *self.checks)

    @property
    def features(self) -> FeatureSet:
        return segment_text(self.text, self.unit)

    @cached_property
    def case_id(self) -> str:
        return compute_case_id(self.text, self.profile, self.seed)

    @cached_property
    def erasure_keys(self) -> tuple[str, ...]:
        """The tombstone keys under which this request's text counts as erased."""
        return tuple(filter(None, (self.case_id, hash_text(self.text), self.parent_text_hash)))
