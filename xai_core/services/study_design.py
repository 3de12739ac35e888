"""From abstracts and a design to a study's records, and the sample that it explains."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from xai_core.domain.abstract import Abstract
from xai_core.domain.case import Case
from xai_core.domain.profile import BUILT_IN_PROFILES, Profile
from xai_core.domain.request import compute_case_id
from xai_core.domain.study import Study, StudyRecord
from xai_core.errors import InputError
from xai_core.hashing import compute_digest
from xai_core.services.requests import validate_options
from xai_core.text.normalization import normalize_text, validate_text
lazy from xai_core.readers.labels import map_labels

DEFAULT_CHECKS = ("patterns",)
MAX_NAME_LENGTH = 80


@dataclass(frozen=True)
class Design:
    """What a study does with its source.

    Attributes:
        profile: The model and settings.
        per_class: If set, classify only this many abstracts of each true class.
        explain: The number of abstracts to explain, divided evenly among the classes.
        checks: The checks to run on each explained case.
        seed: Seeds the samples and the stochastic methods.
    """

    profile: Profile
    per_class: int | None = None
    explain: int = 0
    checks: tuple[str, ...] = DEFAULT_CHECKS
    seed: int = 0

    def __post_init__(self) -> None:
        validate_options(self.profile, checks=self.checks, seed=self.seed)
        if self.per_class is not None and self.per_class < 1:
            raise InputError(f"per_class must be at least 1; got {self.per_class}.")
        if self.explain < 0:
            raise InputError(f"explain must be at least 0; got {self.explain}.")


def validate_study_name(name: str) -> str:
    """Return `name` if a user's study may have it, or else raise InputError."""
    if name in BUILT_IN_PROFILES:
        raise InputError(f"The name '{name}' is reserved for a bundled study. Choose another.")
    if not (
        0 < len(name) <= MAX_NAME_LENGTH and name == normalize_text(name) and name.isprintable()
    ):
        raise InputError(
            f"A study's name must be 1 to {MAX_NAME_LENGTH} characters, with single spaces."
        )
    return name


def build_records(
    abstracts: Sequence[Abstract],
    design: Design,
    is_eligible: Callable[[Abstract], bool] = lambda _: True,
) -> list[StudyRecord]:
    """Return the records that `design` draws from the `abstracts` that pass `is_eligible`."""
    abstracts = map_labels(abstracts, design.profile.taxonomy).abstracts
    labels_by_text: dict[str, dict[str, None]] = {}  # the inner dictionary is an ordered set
    for abstract in abstracts:
        labels_by_text.setdefault(abstract.text, {}).update(dict.fromkeys(abstract.true_labels))
    return [
        _build_record(abstract, tuple(labels_by_text[abstract.text]), design)
        for abstract in _sample_per_class(list(filter(is_eligible, abstracts)), design)
    ]


def build_empty_record(name: str) -> StudyRecord:
    """Return the record `name`, which has no abstract, so that the study counts it as left out."""
    problem = "The record has no abstract."
    return StudyRecord(
        name=name, case_id=None, text="", true_labels=(), listed_labels=(), problem=problem
    )


def compute_input_digest(records: Iterable[StudyRecord]) -> str:
    """Return the format 1 digest by which a second run of `records` resumes the same study."""
    return compute_digest([(record.name, record.case_id, record.true_labels) for record in records])


def draw_random_sample(study: Study) -> list[Case]:
    """Return `study`'s cases to explain, balanced by true label, or without one, by label."""
    groups = _shuffle_groups(
        study.cases,
        study.manifest.seed,
        get_name=lambda case: case.name,
        get_group=lambda case: case.true_label or case.label or "",
    )
    return interleave_groups(groups)[: study.manifest.explain_count]


def interleave_groups[T](groups: Iterable[Sequence[T]]) -> list[T]:
    """Return the first item of each of `groups`, then the second of each, and so on."""
    return [item for item in chain.from_iterable(zip_longest(*groups)) if item is not None]


def _shuffle_groups[T](
    items: Iterable[T], seed: int, get_name: Callable[[T], str], get_group: Callable[[T], str]
) -> list[list[T]]:
    """Order each group by a seeded hash, so that a larger sample contains every smaller one."""
    groups: dict[str, list[T]] = {}
    for item in sorted(items, key=lambda item: compute_digest(seed, get_name(item))):
        groups.setdefault(get_group(item), []).append(item)
    return [groups[key] for key in sorted(groups)]


def _build_record(
    abstract: Abstract, listed_labels: tuple[str, ...], design: Design
) -> StudyRecord:
    try:
        text, problem = validate_text(abstract.text), None
    except InputError as error:
        text, problem = "", str(error)
    return StudyRecord(
        name=abstract.id,
        case_id=None if problem else compute_case_id(text, design.profile, design.seed),
        text=text,
        true_labels=abstract.true_labels,
        listed_labels=listed_labels,
        problem=problem,
    )


def _sample_per_class(abstracts: Sequence[Abstract], design: Design) -> Sequence[Abstract]:
    if design.per_class is None:
        return abstracts
    labeled_indices = [index for index, abstract in enumerate(abstracts) if abstract.true_labels]
    if not labeled_indices:
        raise InputError("These records have no labels, so they cannot be sampled by class.")
    groups = _shuffle_groups(
        labeled_indices,
        design.seed,
        get_name=lambda index: abstracts[index].id,
        get_group=lambda index: abstracts[index].true_labels[0],
    )
    indices = sorted(index for group in groups for index in group[: design.per_class])
    return [abstracts[index] for index in indices]
