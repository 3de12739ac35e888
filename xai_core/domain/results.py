"""The explanations and check results of one case, for one target class."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from xai_core.domain.agreement import Agreement, compute_agreement
from xai_core.domain.check_results import CheckResult
from xai_core.domain.explanation import DEFAULT_METHODS, TOP_K, Explanation, select_default_methods
from xai_core.text.features import FeatureSet

ENGINE_KEY = "engine"  # in `versions`: segmentation, tokenization and the forward pass


@dataclass(frozen=True)
class Unsupported:
    """The outcome of a method or check that the classifier cannot serve, with the `reason`."""

    reason: str


type StepResult = Explanation | CheckResult | Unsupported


@dataclass(frozen=True, kw_only=True)
class CaseResults:
    """Results by method or check key. Features appear as indices.

    Attributes:
        explanations: The default methods first, in their order.
        findings: The completed checks.
        unavailable: The reason for each method or check that is unsupported.
        stop_word_indices: The features that are stop words.
        versions: The version of each algorithm that produced a result.
        features: The features, for any unit but words. They are kept with the results, because a
            later vocabulary may segment the text differently.
        other_units: In a stored case's results for words, those for other units, by unit.
    """

    explanations: Mapping[str, Explanation] = field(default_factory=dict)
    findings: Mapping[str, CheckResult] = field(default_factory=dict)
    unavailable: Mapping[str, str] = field(default_factory=dict)
    stop_word_indices: tuple[int, ...] = ()
    versions: Mapping[str, int] = field(default_factory=dict)
    features: FeatureSet | None = None
    other_units: Mapping[str, CaseResults] = field(default_factory=dict)

    @cached_property
    def is_explained(self) -> bool:
        """Whether every default method has a final result."""
        return self.has_results(DEFAULT_METHODS)

    @cached_property
    def headline_agreement(self) -> Agreement | None:
        """The default methods' agreement on words at TOP_K, once all of them are final."""
        is_assessed = self.is_explained and self.features is None
        return compute_agreement(self.explanations) if is_assessed else None

    @property
    def default_k(self) -> int:
        return TOP_K if self.features is None else self.features.default_k

    @property
    def feature_count(self) -> int:
        return len(next(iter(self.explanations.values())).values)

    def get_result(self, key: str) -> StepResult | None:
        """Return the final result of the method or check `key`, if there is one."""
        if key in self.unavailable:
            return Unsupported(self.unavailable[key])
        if explanation := self.explanations.get(key):
            return None if explanation.is_provisional else explanation
        return self.findings.get(key)

    def has_results(self, keys: Iterable[str]) -> bool:
        """Return whether every method and check in `keys` has a final result."""
        return all(self.get_result(key) is not None for key in keys)

    def get_finding[T: CheckResult](self, result_type: type[T]) -> T | None:
        """Return the result of the check that produces `result_type`, if it has run."""
        finding = self.findings.get(result_type.key)
        return finding if isinstance(finding, result_type) else None

    def is_current(self, versions: Mapping[str, int]) -> bool:
        """Return whether the algorithms at `versions` made these results.

        A prediction with no other result records no version, and counts as engine 1.
        """
        return {ENGINE_KEY: 1, **self.versions}.items() <= versions.items()

    def add_result(self, key: str, result: StepResult) -> CaseResults:
        """Return a copy with `result` as the outcome of the method or check `key`."""
        match result:
            case Explanation():
                return self.merge_results(CaseResults(explanations={key: result}))
            case CheckResult():
                return replace(self, findings={**self.findings, key: result})
            case Unsupported(reason):
                return replace(self, unavailable={**self.unavailable, key: reason})

    def merge_results(self, other: CaseResults) -> CaseResults:
        """Return the union with `other`, whose results take precedence."""
        explanations = {**self.explanations, **other.explanations}
        return CaseResults(
            explanations=select_default_methods(explanations) | explanations,
            findings={**self.findings, **other.findings},
            unavailable={**self.unavailable, **other.unavailable},
            stop_word_indices=other.stop_word_indices or self.stop_word_indices,
            versions={**self.versions, **other.versions},
            features=self.features if other.features is None else other.features,
            other_units={**self.other_units, **other.other_units},
        )


NO_RESULTS = CaseResults()
