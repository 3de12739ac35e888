"""The JSON in the database's columns and in bundled studies, as fixed by format 1.

Every key is a literal: here, or in a `name=` of `Explanation` and the check results.
"""

import math
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Raw, Struct

from xai_core.domain.check_results import CheckResult
from xai_core.domain.explanation import Explanation
from xai_core.domain.prediction import Prediction
from xai_core.domain.profile import Checkpoint, Profile, serialize_checkpoint, serialize_taxonomy
from xai_core.domain.results import CaseResults
from xai_core.domain.review import ReviewAnnotation, ReviewItem
from xai_core.domain.study import StudyManifest
from xai_core.domain.taxonomy import Category, Scope, Taxonomy
from xai_core.errors import ModelError
from xai_core.text.features import FeatureSet, Occurrence

# What decoding a damaged column raises: invalid JSON, a wrong type, or a missing key.
DECODE_ERRORS = (msgspec.DecodeError, KeyError, TypeError, ValueError)

_OUTPUTS_DECODER = msgspec.json.Decoder(list[float])


class _StoredFeatures(Struct):
    unit: str
    names: tuple[str, ...]
    display_names: tuple[str, ...]
    occurrences: list[tuple[int, int, int]]  # feature index, start, end


class _StoredResults(Struct):
    explanations: dict[str, Explanation] = {}
    unavailable: dict[str, str] = {}
    findings: dict[str, Raw] = {}
    function_words: tuple[int, ...] = ()
    versions: dict[str, int] = {}
    features: _StoredFeatures | None = None
    units: dict[str, Raw] = {}


class _StoredAnnotation(Struct):
    note: str = ""
    patterns: dict[str, bool] = {}
    saw_true_label: bool | None = None


class _SnapshotFlag(Struct):
    name: str


class _SnapshotHeader(Struct):
    name: str
    text: str
    label: str | None
    flags: list[_SnapshotFlag]
    profile: Raw


def encode_json(value: object) -> str:
    """Return `value` as compact JSON."""
    return msgspec.json.encode(value).decode()


def serialize_profile(profile: Profile) -> dict[str, Any]:
    """Return the JSON object of `profile`."""
    return {
        "name": profile.name,
        "checkpoint": serialize_checkpoint(profile.checkpoint),
        "taxonomy": serialize_taxonomy(profile.taxonomy),
        "budget": profile.budget,
        "precision": profile.precision,
    }


@lru_cache(maxsize=64)
def decode_profile(encoded: str) -> Profile:
    """Return the profile in the JSON text `encoded`."""
    stored = msgspec.json.decode(encoded)
    checkpoint, taxonomy = stored["checkpoint"], stored["taxonomy"]
    classes = tuple(
        Category(entry["key"], entry["name"], tuple(entry["hypotheses"]), entry["catch_all"])
        for entry in taxonomy["classes"]
    )
    scope = taxonomy["scope"] and Scope(
        taxonomy["scope"]["hypothesis"], taxonomy["scope"]["threshold"]
    )
    return Profile(
        stored["name"],
        Checkpoint(checkpoint["id"], checkpoint["revision"]),
        Taxonomy(taxonomy["name"], classes, taxonomy["fit_threshold"], scope),
        stored["budget"],
        stored["precision"],
    )


def encode_manifest(manifest: StudyManifest) -> str:
    """Return the JSON text of `manifest`."""
    return encode_json(
        {
            "name": manifest.name,
            "profile": serialize_profile(manifest.profile),
            "seed": manifest.seed,
            "source": manifest.source,
            "inputs": manifest.input_digest,
            "records": manifest.record_count,
            "explain": manifest.explain_count,
            "checks": manifest.checks,
            "command": manifest.command,
            "at_random": manifest.is_random_sample,
        }
    )


def decode_manifest(encoded: str | bytes) -> StudyManifest:
    """Return the manifest in the JSON text `encoded`."""
    stored = msgspec.json.decode(encoded)
    return StudyManifest(
        name=stored["name"],
        profile=decode_profile(encode_json(stored["profile"])),
        seed=stored["seed"],
        source=stored["source"],
        input_digest=stored["inputs"],
        record_count=stored["records"],
        explain_count=stored["explain"],
        checks=tuple(stored["checks"]),
        command=stored["command"],
        is_random_sample=stored.get("at_random", True),
    )


def encode_prediction(prediction: Prediction) -> str:
    """Return the JSON array of `prediction`'s outputs. Raise ModelError if one is not finite."""
    _require_finite(prediction.output_vector)
    return encode_json(prediction.output_vector)


def decode_prediction(taxonomy: Taxonomy, encoded: str | Raw) -> Prediction:
    """Return the prediction under `taxonomy` whose outputs are the JSON array `encoded`."""
    return Prediction.from_output_vector(taxonomy, _OUTPUTS_DECODER.decode(encoded))


@lru_cache(maxsize=1024)
def decode_labels(encoded: str) -> tuple[str, ...]:
    """Return the labels in the JSON array `encoded`."""
    return msgspec.json.decode(encoded, type=tuple[str, ...])


def encode_annotation(annotation: ReviewAnnotation) -> str:
    """Return the JSON text of `annotation`."""
    return encode_json(
        _StoredAnnotation(annotation.note, dict(annotation.patterns), annotation.saw_true_label)
    )


def decode_annotation(encoded: str) -> ReviewAnnotation:
    """Return the annotation in the JSON text `encoded`."""
    stored = msgspec.json.decode(encoded, type=_StoredAnnotation)
    return ReviewAnnotation(
        note=stored.note, patterns=stored.patterns, saw_true_label=stored.saw_true_label
    )


def decode_snapshot(encoded: str) -> dict[str, Any] | None:
    """Return the JSON object `encoded`, after validating the keys that exports read."""
    if header := msgspec.json.decode(encoded, type=_SnapshotHeader | None):
        decode_profile(bytes(header.profile).decode())
    return msgspec.json.decode(encoded)


class ResultCodec:
    """Converts `CaseResults` to and from JSON. `check_types` holds each check's result type."""

    def __init__(self, check_types: Mapping[str, type[CheckResult]]) -> None:
        self._check_types = check_types

    def serialize_results(self, results: CaseResults) -> dict[str, Any]:
        """Return the JSON object of `results`. Raise ModelError if a value is not finite."""
        for explanation in results.explanations.values():
            _require_finite(explanation.values)
        optional: dict[str, Any] = {}
        if (features := results.features) is not None:
            spans = [(span.feature_index, span.start, span.end) for span in features.occurrences]
            optional["features"] = _StoredFeatures(
                features.unit, features.names, features.display_names, spans
            )
        if units := results.other_units:
            optional["units"] = {unit: self.serialize_results(units[unit]) for unit in units}
        return {
            "explanations": results.explanations,
            "unavailable": results.unavailable,
            "findings": {key: results.findings.get(key) for key in self._check_types},
            "function_words": results.stop_word_indices,
            "versions": results.versions,
            **optional,
        }

    def decode_results(self, encoded: str | Raw, text: str = "") -> CaseResults:
        """Return the results in the JSON text `encoded`, which explain `text`."""
        stored = msgspec.json.decode(encoded, type=_StoredResults)
        return CaseResults(
            explanations=stored.explanations,
            findings={
                key: msgspec.json.decode(finding, type=check_type)
                for key, check_type in self._check_types.items()
                if (finding := stored.findings.get(key)) and not is_null(finding)
            },
            unavailable=stored.unavailable,
            stop_word_indices=stored.function_words,
            versions=stored.versions,
            features=_build_features(stored.features, text) if stored.features else None,
            other_units={
                unit: self.decode_results(raw, text) for unit, raw in stored.units.items()
            },
        )

    def encode_snapshot(self, item: ReviewItem, *, is_blind: bool = False) -> str:
        """Return the JSON text that the log keeps of `item`.

        The reviewer saw all of it, or with `is_blind`, only the text.
        """
        case, threshold, patterns = item.case, item.case.agreement_threshold, item.case.patterns
        return encode_json(
            {
                "name": case.name,
                "text": case.text,
                "profile": serialize_profile(case.profile),
                "seed": case.seed,
                "label": case.prediction.displayed_label,
                "scores": case.prediction.scores,
                "error_risk": case.error_risk,
                "blind": is_blind,
                "entailments": case.prediction.outputs,
                "evidence": self.serialize_results(case.results),
                "rule": threshold
                and {
                    "percentile": threshold.percentile,
                    "threshold": threshold.value,
                    "study": threshold.study_name,
                    "cases": threshold.case_count,
                    "calibrated": threshold.is_calibrated,
                },
                "flags": [{"name": flag.name, "reason": flag.reason} for flag in item.flags],
                "patterns": None
                if patterns is None
                else [
                    {
                        "key": pattern.key,
                        "evidence": pattern.evidence,
                        "words": pattern.feature_indices,
                    }
                    for pattern in patterns
                ],
            }
        )


def is_null(encoded: Raw) -> bool:
    """Return whether the undecoded JSON value `encoded` is null."""
    return encoded == Raw(b"null")


def _build_features(stored: _StoredFeatures, text: str) -> FeatureSet:
    return FeatureSet(
        text=text,
        unit=stored.unit,
        names=stored.names,
        display_names=stored.display_names,
        occurrences=tuple(Occurrence(*span) for span in stored.occurrences),
    )


def _require_finite(values: Iterable[float]) -> None:
    if not all(map(math.isfinite, values)):
        raise ModelError("The model produced a value that is not finite. It was not stored.")
