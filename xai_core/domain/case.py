"""A case: one text under one profile and seed, with everything that is known about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from xai_core.domain.abstract import PASTED_ID
from xai_core.domain.agreement import Agreement, AgreementThreshold, compute_agreement
from xai_core.domain.check_results import CheckResult
from xai_core.domain.concept_counts import ConceptCounts, count_concepts
from xai_core.domain.explanation import DEFAULT_METHODS, Explanation
from xai_core.domain.flags import (
    Flag,
    compute_agreement_flags,
    compute_language_flags,
    compute_prediction_flags,
    create_risk_flag,
)
from xai_core.domain.patterns import Pattern, detect_patterns
from xai_core.domain.prediction import Prediction
from xai_core.domain.profile import Profile
from xai_core.domain.request import CaseRequest
from xai_core.domain.results import NO_RESULTS, CaseResults
from xai_core.domain.risk import RiskAssessment, describe_risk
from xai_core.hashing import hash_text
from xai_core.text.features import FeatureSet
from xai_core.text.segmentation import DEFAULT_UNIT, segment_text
lazy from xai_core.text.concepts.tagger import Mention, tag_concepts


@dataclass(frozen=True, slots=True, kw_only=True)
class Case:
    """A classified text. The same type is computed, stored, reviewed and reported.

    Attributes:
        id: A digest of the text, the profile and the seed.
        name: The record's ID in its source file.
        text: The normalized text. Empty for a bundled case while the corpus is absent.
        text_hash: The SHA-256 of the text.
        results: The explanations and check results for `target`.
        computed_request: The request that produced this value; None if it was loaded from storage.
        true_labels: The record's labels in its source.
        listed_labels: The labels of every record in that source with the same text.
        is_sampled: Its study drew it for explanation, so it counts in that study's statistics.
        is_bundled: It is distributed with the package, and may not be in the database.
        has_reviewed_label: `true_labels` holds the reviewers' final label from a random sample.
        has_single_category: Whether its source is known to give the text exactly one category.
        stored_counts: The stored `concept_counts`, which spare tagging the text again.
        agreement_threshold: With None, the `low_agreement` flag is never raised.
    """

    id: str
    name: str
    text: str
    text_hash: str
    profile: Profile
    seed: int
    prediction: Prediction
    results: CaseResults = NO_RESULTS
    computed_request: CaseRequest | None = None
    true_labels: tuple[str, ...] = ()
    listed_labels: tuple[str, ...] = ()
    is_sampled: bool = False
    is_bundled: bool = False
    has_reviewed_label: bool = False
    has_single_category: bool | None = None
    stored_counts: ConceptCounts | None = field(default=None, compare=False)
    agreement_threshold: AgreementThreshold | None = None

    @classmethod
    def from_prediction(cls, request: CaseRequest, prediction: Prediction) -> Case:
        """Create the case of `request` with its `prediction` and no other result."""
        return cls(
            id=request.case_id,
            name=f"{PASTED_ID}-{request.case_id[:6]}",
            text=request.text,
            text_hash=hash_text(request.text),
            profile=request.profile,
            seed=request.seed,
            prediction=prediction,
            results=NO_RESULTS
            if request.unit == DEFAULT_UNIT
            else CaseResults(features=request.features),
            computed_request=request,
        )

    @property
    def request(self) -> CaseRequest:
        """What was asked. For a stored case: the default methods, and all that it has had."""
        return self.computed_request or CaseRequest(
            text=self.text,
            profile=self.profile,
            methods=tuple(dict.fromkeys((*DEFAULT_METHODS, *self.explanations))),
            checks=tuple(self.findings),
            seed=self.seed,
            unit=self.unit,
        )

    @property
    def unit(self) -> str:
        features = self.results.features
        return DEFAULT_UNIT if features is None else features.unit

    @property
    def label(self) -> str | None:
        return self.prediction.label

    @property
    def labels(self) -> tuple[str, ...]:
        return self.prediction.labels

    @property
    def concepts(self) -> tuple[Mention, ...]:
        """Every mention of a MeSH concept in the text."""
        return tag_concepts(self.text) if self.text else ()

    @property
    def concept_counts(self) -> ConceptCounts | None:
        if self.stored_counts is not None or not self.text:
            return self.stored_counts
        return count_concepts(self.text, self.profile.taxonomy)

    @property
    def risk(self) -> RiskAssessment | None:
        """The risk model's assessment of the label; None if the profile has no risk model."""
        if (model := self.profile.risk_model) is None or (counts := self.concept_counts) is None:
            return None
        return model.assess_risk(self.prediction, counts)

    @property
    def error_risk(self) -> float | None:
        return risk.error_risk if (risk := self.risk) else None

    @property
    def suggested_label(self) -> str | None:
        return risk.suggested_label if (risk := self.risk) else None

    @property
    def risk_reason(self) -> str:
        """The plain reason for `error_risk`; empty without one."""
        risk, counts = self.risk, self.concept_counts
        return describe_risk(self.prediction, counts, risk) if risk and counts is not None else ""

    @property
    def is_single_label(self) -> bool:
        """Whether the text has one right label, as far as its source tells."""
        if self.has_single_category is None:
            return len(self.listed_labels) <= 1
        return self.has_single_category

    @property
    def target(self) -> str:
        """The explained class: the requested one, or else the one with the top score."""
        request = self.computed_request
        return (request and request.target) or self.prediction.top_class

    @property
    def explains_top_class(self) -> bool:
        request = self.computed_request
        return not (request and request.target) or request.target == self.prediction.top_class

    @property
    def true_label(self) -> str | None:
        """The first of `true_labels`, if it is a class of the taxonomy."""
        is_known = self.true_labels and self.true_labels[0] in self.profile.taxonomy.classes_by_key
        return self.true_labels[0] if is_known else None

    @property
    def is_misclassified(self) -> bool:
        return self.true_label not in (None, self.label)

    @property
    def features(self) -> FeatureSet:
        features = self.results.features
        return segment_text(self.text) if features is None else features

    words = features  # the name in the Python API

    @property
    def explanations(self) -> Mapping[str, Explanation]:
        return self.results.explanations

    @property
    def findings(self) -> Mapping[str, CheckResult]:
        return self.results.findings

    @property
    def unavailable(self) -> Mapping[str, str]:
        return self.results.unavailable

    @property
    def is_explained(self) -> bool:
        """Whether all five default methods have a final result."""
        return self.results.is_explained

    @property
    def has_requested_explanations(self) -> bool:
        """Whether the default methods among the requested ones have a final result."""
        methods = self.request.methods
        return self.results.has_results(key for key in methods if key in DEFAULT_METHODS)

    @property
    def is_complete(self) -> bool:
        """Whether every requested method and check has a final result."""
        return self.results.has_results(self.request.step_keys)

    @property
    def headline_agreement(self) -> Agreement | None:
        """The agreement that flags and studies use: all five methods, final, on the top class."""
        return self.results.headline_agreement if self.explains_top_class else None

    @property
    def flags(self) -> list[Flag]:
        model, risk = self.profile.risk_model, self.error_risk
        is_risky = model and risk is not None and risk >= model.high_risk_threshold
        return [
            *compute_language_flags(self.text),
            *([create_risk_flag(risk, self.risk_reason)] if is_risky and risk else []),
            *compute_prediction_flags(self.prediction),
            *compute_agreement_flags(self.headline_agreement, self.agreement_threshold),
        ]

    @property
    def patterns(self) -> list[Pattern] | None:
        """The failure patterns; None until the `patterns` check has run."""
        return detect_patterns(self.prediction, self.results)

    def attach_profile(self, profile: Profile) -> Case:
        """Return this case under `profile`, which differs only in its risk model and prefixes."""
        return replace(
            self, profile=profile, prediction=Prediction(profile.taxonomy, self.prediction.outputs)
        )

    def attach_reviewed_label(self, label: str) -> Case:
        """Return this case with the reviewers' final `label` as its reference."""
        return replace(self, true_labels=(label,), listed_labels=(label,), has_reviewed_label=True)

    def select_unit(self, unit: str) -> Case:
        """Return this stored case with its results for `unit`, which may be none."""
        if unit == self.unit:
            return self
        results = self.results.other_units.get(unit) or CaseResults(
            features=segment_text(self.text, unit)
        )
        return replace(self, results=results, computed_request=None)

    def top(self, method: str, k: int | None = None) -> list[str]:
        """Return the names of `method`'s top `k` features. `k` defaults to the unit's."""
        features = self.features
        indices = self.explanations[method].get_top_indices(features.default_k if k is None else k)
        return [features.names[index] for index in indices]

    def agreement(self, k: int | None = None) -> Agreement | None:
        """Return the top-`k` agreement of the default methods. `k` defaults as in `top`."""
        return compute_agreement(self.explanations, self.results.default_k if k is None else k)
