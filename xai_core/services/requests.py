"""Creating and validating requests."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from xai_core.attribution.registry import METHODS
from xai_core.checks.registry import CHECKS
from xai_core.domain.case import Case
from xai_core.domain.explanation import DEFAULT_METHODS
from xai_core.domain.profile import Profile
from xai_core.domain.request import SEED_RANGE, CaseRequest
from xai_core.errors import InputError
from xai_core.text.normalization import validate_text
from xai_core.text.segmentation import DEFAULT_UNIT, SEGMENTERS, segment_text


def select_keys(keys: Iterable[str], known_keys: Collection[str], kind: str) -> tuple[str, ...]:
    """Return the distinct `keys` in the order of `known_keys`. An error calls each a `kind`."""
    selected = set(keys)
    if unknown := sorted(selected.difference(known_keys)):
        raise InputError(f"There is no {kind} '{unknown[0]}'. Choose from {', '.join(known_keys)}.")
    return tuple(key for key in known_keys if key in selected)


def validate_options(
    profile: Profile,
    *,
    methods: Iterable[str] = DEFAULT_METHODS,
    checks: Iterable[str] = (),
    target: str | None = None,
    seed: int = 0,
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return `methods` and `checks` in registry order, if any text could be explained with them.

    Raises:
        InputError: A key is unknown, `target` has no score in `profile`, `seed` is out of range,
            or a check lacks the methods that it reads.
    """
    scored_keys = [category.key for category in profile.taxonomy.scored_classes]
    if target is not None and target not in scored_keys:
        raise InputError(
            f"There is no score for '{target}' to explain. Choose from {', '.join(scored_keys)}."
        )
    # 1.0 and True equal 1, but would give another case ID.
    if type(seed) is not int or seed not in SEED_RANGE:
        raise InputError(f"seed must be an integer from 0 to {SEED_RANGE[-1]}; got {seed!r}.")
    methods, checks = select_keys(methods, METHODS, "method"), select_keys(checks, CHECKS, "check")
    for check in map(CHECKS.__getitem__, checks):
        if target is not None and check.requires_top_class:
            raise InputError(f"The check '{check.key}' concerns the label, so it takes no target.")
        if not check.select_inputs(methods):
            accepted = ", ".join(check.select_inputs(METHODS))
            raise InputError(
                f"The check '{check.key}' needs one or more of the methods {accepted}."
            )
    return methods, checks


def create_request(
    text: str,
    profile: Profile,
    *,
    methods: Iterable[str] = DEFAULT_METHODS,
    checks: Iterable[str] = (),
    target: str | None = None,
    seed: int = 0,
    unit: str = DEFAULT_UNIT,
) -> CaseRequest:
    """Return a request for `text`, normalized, under `profile`.

    `methods`, `checks`, `target`, `seed` and `unit` are as in `CaseRequest`.
    """
    methods, checks = validate_options(
        profile, methods=methods, checks=checks, target=target, seed=seed
    )
    select_keys([unit], SEGMENTERS, "unit")
    request = CaseRequest(
        text=validate_text(text),
        profile=profile,
        methods=methods,
        checks=checks,
        target=target,
        seed=seed,
        unit=unit if methods else DEFAULT_UNIT,
    )
    if request.unit != DEFAULT_UNIT and not request.features:
        raise InputError(f"The text has no {unit} to explain. Choose the unit '{DEFAULT_UNIT}'.")
    return request


def extend_request(request: CaseRequest, key: str) -> CaseRequest:
    """Return `request` with the method or check `key` added."""
    is_method = key in METHODS
    methods, checks = validate_options(
        request.profile,
        methods=(*request.methods, key) if is_method else request.methods,
        checks=request.checks if is_method else (*request.checks, key),
        target=request.target,
    )
    return replace(request, methods=methods, checks=checks)


def create_edit_request(case: Case, edited_text: str) -> CaseRequest:
    """Return a request to classify `edited_text`, an edited copy of `case`'s text."""
    request = create_request(edited_text, case.profile, methods=())
    return replace(request, parent_text_hash=case.text_hash)


def create_deletion_request(case: Case, words: Iterable[str]) -> CaseRequest:
    """Return a request to classify `case`'s text without `words`, in any letter case.

    Each is a word, or the name of one of `case`'s features if all of them are.
    """
    deleted, features = {word.casefold() for word in words}, case.features
    if not deleted.issubset(map(str.casefold, features.names)):
        features = segment_text(case.text)
    names = [name.casefold() for name in features.names]
    if absent := sorted(deleted.difference(names)):
        raise InputError(f"The word '{absent[0]}' is not in the text.")
    return create_edit_request(
        case, features.delete_features([name not in deleted for name in names])
    )
