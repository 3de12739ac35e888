"""A study: many abstracts classified, and a sample of them explained."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from xai_core.domain.agreement import Agreement, AgreementThreshold
from xai_core.domain.case import Case
from xai_core.domain.profile import Profile


@dataclass(frozen=True, kw_only=True)
class StudyManifest:
    """A study's settings and provenance.

    Attributes:
        source: A description of where the records came from.
        input_digest: A digest of the records. A second run with the same digest resumes the study.
        record_count: The number of records, including those that could not be classified.
        explain_count: The size of the sample to explain.
        checks: The checks to run on each explained case.
        command: The command line that created the study, if any.
        is_random_sample: Whether the explained cases were drawn at random.
    """

    name: str
    profile: Profile
    seed: int
    source: str
    input_digest: str
    record_count: int
    explain_count: int
    checks: tuple[str, ...]
    command: str
    is_random_sample: bool = True


@dataclass(frozen=True, kw_only=True)
class StudyRecord:
    """One input record of a study. With a `problem`, it has no `case_id` and no `text`."""

    name: str
    case_id: str | None
    text: str
    true_labels: tuple[str, ...]
    listed_labels: tuple[str, ...]
    problem: str | None = None


class Outcome(NamedTuple):
    """What accuracy statistics need of a classified record.

    Attributes:
        source_label: Its first label in the source, even if that is no class; None if it has none.
        label: The model's label.
        is_label_listed: Whether any record with the same text has the model's label.
        is_multi_label: Whether the records with that text have several labels.
        is_single_label, has_reviewed_label: As in `Case`.
    """

    source_label: str | None
    label: str | None
    is_label_listed: bool
    is_multi_label: bool
    is_single_label: bool
    has_reviewed_label: bool

    @classmethod
    def from_case(cls, case: Case) -> Outcome:
        """Return the outcome of `case`."""
        source_label = case.true_labels[0] if case.true_labels else None
        return cls(
            source_label,
            case.label,
            case.label in case.listed_labels,
            len(case.listed_labels) > 1,
            case.is_single_label,
            case.has_reviewed_label,
        )


@dataclass(frozen=True, kw_only=True)
class StudySummary:
    """A study's counts, which need none of its cases to be loaded.

    Attributes:
        outcome_counts: The classified records, by outcome.
        problems: (record name, reason) for each record that has no result.
        explained_count: The sampled cases that are explained.
        checked_count: Those of them that also have the manifest's checks.
    """

    manifest: StudyManifest
    outcome_counts: Mapping[Outcome, int]
    problems: tuple[tuple[str, str], ...]
    explained_count: int
    checked_count: int
    is_bundled: bool = False

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def profile(self) -> Profile:
        return self.manifest.profile

    @property
    def classified_count(self) -> int:
        return sum(self.outcome_counts.values())

    @property
    def problem_count(self) -> int:
        return len(self.problems)

    @property
    def labeled_outcome_counts(self) -> dict[Outcome, int]:
        """The outcomes whose source label is a class of the taxonomy."""
        class_keys, counts = self.profile.taxonomy.classes_by_key, self.outcome_counts.items()
        return {outcome: count for outcome, count in counts if outcome.source_label in class_keys}

    @property
    def labeled_count(self) -> int:
        return sum(self.labeled_outcome_counts.values())

    @property
    def is_classified(self) -> bool:
        return self.classified_count + self.problem_count >= self.manifest.record_count

    @property
    def is_finished(self) -> bool:
        sample_size = min(self.manifest.explain_count, self.classified_count)
        return self.is_classified and self.checked_count >= sample_size


@dataclass(frozen=True, eq=False, kw_only=True)
class Study:
    """A study's results so far.

    Attributes:
        cases: The classified records, in source order.
        problems: (record name, reason) for each record that has no result.
        is_bundled: Whether it is distributed with the package.
        agreement_threshold: The threshold by which its cases are flagged.
    """

    manifest: StudyManifest
    cases: tuple[Case, ...]
    problems: tuple[tuple[str, str], ...] = ()
    is_bundled: bool = False
    agreement_threshold: AgreementThreshold | None = None

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def profile(self) -> Profile:
        return self.manifest.profile

    @cached_property
    def labeled_cases(self) -> list[Case]:
        return [case for case in self.cases if case.true_label]

    @cached_property
    def explained_cases(self) -> list[Case]:
        """The sampled cases that are explained."""
        return [case for case in self.cases if case.is_sampled and case.is_explained]

    @cached_property
    def case_agreements(self) -> list[tuple[Case, Agreement]]:
        """The explained cases that are long enough to have an agreement, each with it."""
        cases = self.explained_cases
        return [(case, agreement) for case in cases if (agreement := case.headline_agreement)]

    @cached_property
    def summary(self) -> StudySummary:
        checks, explained_cases = self.manifest.checks, self.explained_cases
        return StudySummary(
            manifest=self.manifest,
            outcome_counts=Counter(map(Outcome.from_case, self.cases)),
            problems=self.problems,
            explained_count=len(explained_cases),
            checked_count=sum(case.results.has_results(checks) for case in explained_cases),
            is_bundled=self.is_bundled,
        )

    @property
    def is_finished(self) -> bool:
        return self.summary.is_finished

    def attach_threshold(self, threshold: AgreementThreshold | None) -> Study:
        """Return a copy whose explained cases are flagged by `threshold`."""
        cases = tuple(
            replace(case, agreement_threshold=threshold) if case.is_explained else case
            for case in self.cases
        )
        return replace(self, cases=cases, agreement_threshold=threshold)
