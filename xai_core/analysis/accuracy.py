"""The accuracy of a study's labels, and the comparison of two studies."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from xai_core.domain.case import Case
from xai_core.domain.study import Study, StudySummary
from xai_core.metrics.classification import Cell, ConfusionMatrix, compute_confusion_matrix
from xai_core.metrics.intervals import Estimate, estimate_paired_difference, estimate_proportion


@dataclass(frozen=True, kw_only=True)
class ExcludedRecordCounts:
    """The numbers of a study's records that are not in its confusion matrix, by reason."""

    unlabeled: int
    unknown_label: int
    failed: int
    pending: int


@dataclass(frozen=True, kw_only=True)
class StudyComparison:
    """Two studies, restricted to the labeled texts that both contain.

    Attributes:
        label_agreement: The proportion of those texts with the same predicted label in both.
        accuracy_difference: The first study's accuracy minus the second's.
    """

    first_matrix: ConfusionMatrix
    second_matrix: ConfusionMatrix
    label_agreement: Estimate
    only_first_correct_count: int
    only_second_correct_count: int
    accuracy_difference: Estimate

    @property
    def common_text_count(self) -> int:
        return self.first_matrix.case_count


def compute_study_confusion_matrix(study: StudySummary) -> ConfusionMatrix:
    """Return the confusion matrix of the labeled cases of `study`."""
    pair_counts: Counter[tuple[str | None, str | None]] = Counter()
    for outcome, count in study.outcome_counts.items():
        pair_counts[outcome.source_label, outcome.label] += count
    return compute_confusion_matrix(list(study.profile.taxonomy.classes_by_key), pair_counts)


def estimate_accuracy_on_any_label(study: StudySummary) -> Estimate:
    """Estimate the accuracy of `study` where any of a case's `listed_labels` is correct."""
    counts = study.labeled_outcome_counts.items()
    correct_count = sum(count for outcome, count in counts if outcome.is_label_listed)
    return estimate_proportion(correct_count, study.labeled_count)


def estimate_single_label_accuracy(study: StudySummary) -> Estimate:
    """Estimate the accuracy of `study` on the labeled cases whose text has one right label."""
    counts = study.labeled_outcome_counts.items()
    single_counts = [(outcome, count) for outcome, count in counts if outcome.is_single_label]
    return estimate_proportion(
        sum(count for outcome, count in single_counts if outcome.label == outcome.source_label),
        sum(count for _, count in single_counts),
    )


def count_unknown_labels(study: StudySummary) -> Counter[str]:
    """Count the true labels in `study` that are not classes of its taxonomy."""
    counts: Counter[str] = Counter()
    for outcome, count in study.outcome_counts.items():
        label = outcome.source_label
        if label is not None and label not in study.profile.taxonomy.classes_by_key:
            counts[label] += count
    return counts


def count_excluded_records(study: StudySummary) -> ExcludedRecordCounts:
    """Count the records of `study` that its accuracy statistics omit."""
    unknown_count = count_unknown_labels(study).total()
    return ExcludedRecordCounts(
        unlabeled=study.classified_count - study.labeled_count - unknown_count,
        unknown_label=unknown_count,
        failed=study.problem_count,
        pending=max(0, study.manifest.record_count - study.classified_count - study.problem_count),
    )


def group_cases_by_cell(cases: Iterable[Case]) -> dict[Cell, list[Case]]:
    """Group the labeled `cases` by their cell of the confusion matrix."""
    cases_by_cell: dict[Cell, list[Case]] = {}
    for case in cases:
        if true_label := case.true_label:
            cases_by_cell.setdefault((true_label, case.label), []).append(case)
    return cases_by_cell


def compare_studies(first: Study, second: Study) -> StudyComparison:
    """Compare `first` with `second` on the cases that have the same text and true label."""
    second_cases = {(case.text_hash, case.true_label): case for case in second.labeled_cases}
    pairs = [
        (case, second_case)
        for case in first.labeled_cases
        if (second_case := second_cases.get((case.text_hash, case.true_label)))
    ]
    outcome_counts = Counter((a.is_misclassified, b.is_misclassified) for a, b in pairs)
    win_count, loss_count = outcome_counts[False, True], outcome_counts[True, False]
    return StudyComparison(
        first_matrix=compute_study_confusion_matrix(
            replace(first, cases=tuple(a for a, _ in pairs)).summary
        ),
        second_matrix=compute_study_confusion_matrix(
            replace(second, cases=tuple(b for _, b in pairs)).summary
        ),
        label_agreement=estimate_proportion(sum(a.label == b.label for a, b in pairs), len(pairs)),
        only_first_correct_count=win_count,
        only_second_correct_count=loss_count,
        accuracy_difference=estimate_paired_difference(win_count, loss_count, len(pairs)),
    )
