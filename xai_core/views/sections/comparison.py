"""The section that compares the accuracy of two studies."""

from xai_core.analysis.accuracy import (
    StudyComparison,
    compare_studies,
    compute_study_confusion_matrix,
)
from xai_core.domain.study import Study
from xai_core.metrics.classification import ConfusionMatrix
from xai_core.views.formatting import (
    MISSING,
    TOO_FEW,
    format_count,
    format_interval,
    format_number,
    join_sentences,
)
from xai_core.views.messages import format_provenance
from xai_core.views.sections.base import Section, Table
from xai_core.views.study_messages import format_unfinished_warning

_CLASS_METRICS = {
    "Recall": ConfusionMatrix.estimate_recall,
    "Precision": ConfusionMatrix.estimate_precision,
}


def build_comparison_section(first: Study, second: Study) -> Section:
    """Build the comparison of `first` with `second`, on the labeled texts that both contain.

    If they have none in common, the table describes each study's own cases.
    """
    comparison = compare_studies(first, second)
    if comparison.common_text_count:
        matrices = comparison.first_matrix, comparison.second_matrix
        summary = join_sentences(
            _format_conclusion(first, second, comparison),
            _format_differences(first, second, comparison),
            _format_exclusions(first, second, comparison),
        )
    else:
        matrices = (
            compute_study_confusion_matrix(first.summary),
            compute_study_confusion_matrix(second.summary),
        )
        summary = (
            "They share no labelled text, so this cannot tell which is more accurate: "
            "a difference may lie in the abstracts."
        )
    return Section(
        f"“{first.name}” beside “{second.name}”",
        summary,
        [_build_metrics_table(first, second, matrices)],
        note=f"“{second.name}”: {format_provenance(second.profile)}.",
        warning=join_sentences(*map(format_unfinished_warning, (first.summary, second.summary))),
    )


def _format_conclusion(first: Study, second: Study, comparison: StudyComparison) -> str:
    difference = comparison.accuracy_difference
    if difference.is_sample_too_small:
        abstracts = format_count(comparison.common_text_count, "abstract")
        return f"They share {abstracts}: {TOO_FEW} which is more accurate."
    if difference.is_above(0):
        return f"“{first.name}” is more accurate than “{second.name}”."
    if difference.is_below(0):
        return f"“{second.name}” is more accurate than “{first.name}”."
    return (
        f"These {comparison.common_text_count:,} shared abstracts cannot tell which is more "
        "accurate."
    )


def _format_differences(first: Study, second: Study, comparison: StudyComparison) -> str:
    return (
        f"On the {format_count(comparison.common_text_count, 'labelled text')} in both, they give "
        f"the same label to {format_number(comparison.label_agreement.value, '.0%')}. "
        f"Only “{first.name}” is right on {comparison.only_first_correct_count:,}, "
        f"and only “{second.name}” on {comparison.only_second_correct_count:,}: "
        f"an accuracy difference of {format_interval(comparison.accuracy_difference, '+.3f')}."
    )


def _format_exclusions(first: Study, second: Study, comparison: StudyComparison) -> str:
    exclusions = [
        f"{format_count(count, 'other record')} of “{study.name}”"
        for study in (first, second)
        if (count := study.manifest.record_count - comparison.common_text_count) > 0
    ]
    if not exclusions:
        return ""
    return f"These figures and the table leave out {' and '.join(exclusions)}."


def _build_metrics_table(
    first: Study, second: Study, matrices: tuple[ConfusionMatrix, ConfusionMatrix]
) -> Table:
    classes = second.profile.taxonomy.classes_by_key | first.profile.taxonomy.classes_by_key
    rows = [
        ["Labelled abstracts", *(f"{matrix.case_count:,}" for matrix in matrices)],
        ["Macro-F1", *(format_interval(matrix.macro_f1, ".3f") for matrix in matrices)],
        ["Accuracy", *(format_interval(matrix.accuracy, ".3f") for matrix in matrices)],
    ]
    for metric_name, estimate_metric in _CLASS_METRICS.items():
        for key, category in classes.items():
            cells = (
                format_interval(estimate_metric(matrix, key))
                if key in matrix.class_keys
                else MISSING
                for matrix in matrices
            )
            rows.append([f"{metric_name}, {category.name}", *cells])
    return Table(["", first.name, second.name], rows)
