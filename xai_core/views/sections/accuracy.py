"""Sections on a study's labels: the confusion matrix, accuracy and the excluded records."""

from collections import Counter

from xai_core.analysis import published
from xai_core.analysis.accuracy import (
    compute_study_confusion_matrix,
    count_unknown_labels,
    estimate_accuracy_on_any_label,
)
from xai_core.domain.study import StudySummary
from xai_core.domain.taxonomy import NO_CATEGORY_NAME, Taxonomy
from xai_core.metrics.classification import ConfusionMatrix
from xai_core.views.formatting import format_count, format_interval, format_number, join_sentences
from xai_core.views.sections.base import Section, Table
from xai_core.views.study_messages import (
    format_excluded_records,
    format_reviewed_labels,
    format_single_label_accuracy,
    format_unfinished_warning,
)
lazy from xai_core.views.figures.confusion import plot_confusion_matrix

_MAX_UNKNOWN_LABEL_ROWS = 12
_MAX_PROBLEM_ROWS = 120


def build_outcome_sections(study: StudySummary, *, use_figure: bool) -> list[Section]:
    """Build the sections of `study` that need no explanation.

    The confusion matrix is a figure if `use_figure` is true, and otherwise a table.
    """
    sections = []
    if study.labeled_count:
        sections = [_build_confusion_section(study, use_figure), build_accuracy_section(study)]
    elif study.classified_count:
        sections = [build_labels_section(study)]
    return [*sections, *build_excluded_sections(study)]


def build_accuracy_section(study: StudySummary) -> Section:
    """Build the section on the overall and per-class accuracy of `study`."""
    warning, exclusions = format_unfinished_warning(study), format_excluded_records(study)
    if not study.labeled_count:
        summary = join_sentences("It needs abstracts with a label on record.", exclusions)
        return Section("Accuracy", summary, warning=warning)
    taxonomy, matrix = study.profile.taxonomy, compute_study_confusion_matrix(study)
    macro_f1 = f"Macro-F1 is {format_interval(matrix.macro_f1, '.3f')}"
    note = (
        "Recall is the share of a class that the model finds; precision, the share of its calls "
        "that are right. Brackets hold 95% intervals: Wilson’s for shares, a bootstrap for F1."
    )
    if published.has_published_classes(taxonomy):
        macro_f1 += f"; the published study reports {published.MACRO_F1:.2f}"
        note += " The published figures are for the large model, on 5,000 other abstracts."
    accuracy = f"Accuracy is {format_interval(matrix.accuracy, '.1%')}"
    outcome_counts = study.labeled_outcome_counts.items()
    if multi_label_count := sum(
        count for outcome, count in outcome_counts if outcome.is_multi_label
    ):
        accuracy += (
            f" strictly, and {format_interval(estimate_accuracy_on_any_label(study), '.1%')} "
            f"against any label that a text is listed under ({multi_label_count:,} have several)"
        )
    summary = join_sentences(
        f"{macro_f1}.",
        f"{accuracy}.",
        format_single_label_accuracy(study, ".1%"),
        format_reviewed_labels(study),
        exclusions,
    )
    tables = [_build_class_table(matrix, taxonomy)]
    return Section("Accuracy", summary, tables, note=note, warning=warning)


def build_labels_section(study: StudySummary) -> Section:
    """Build the distribution of predicted labels, for a `study` that has no labeled case."""
    taxonomy, counts = study.profile.taxonomy, Counter[str | None]()
    for outcome, count in study.outcome_counts.items():
        counts[outcome.label] += count
    rows = [
        [taxonomy.get_display_name(key), f"{count:,}", f"{count / study.classified_count:.0%}"]
        for key in (*taxonomy.classes_by_key, None)
        if (count := counts[key])
    ]
    cause = "These abstracts have no labels on record"
    if unknown_count := count_unknown_labels(study).total():
        cause = f"No label on record is recognised ({format_count(unknown_count, 'record')})"
    summary = f"{cause}, so there is no matrix and no accuracy."
    if study.problems:
        records = format_count(len(study.problems), "record")
        summary += f" This leaves out {records} that could not be classified."
    table = Table(["Label", "Abstracts", "Share"], rows)
    return Section("The model’s labels", summary, [table], warning=format_unfinished_warning(study))


def build_excluded_sections(study: StudySummary) -> list[Section]:
    """Build a section on the unknown labels of `study` and one on its failed records, if any."""
    sections = []
    if unknown_counts := count_unknown_labels(study):
        most_common = unknown_counts.most_common(_MAX_UNKNOWN_LABEL_ROWS)
        table = Table(["Label", "Records"], [[label, f"{count:,}"] for label, count in most_common])
        summary = (
            f"{format_count(unknown_counts.total(), 'record')} with a label that is none of "
            f"{', '.join(study.profile.taxonomy.classes_by_key)}: "
            "classified, but not in the matrix."
        )
        sections.append(Section("Labels not recognised", summary, [table]))
    if study.problems:
        table = Table(["Record", "Why"], study.problems[:_MAX_PROBLEM_ROWS], text_column_count=2)
        summary = f"{format_count(len(study.problems), 'record')} with no result."
        if len(study.problems) > _MAX_PROBLEM_ROWS:
            summary += f" The first {_MAX_PROBLEM_ROWS} are listed."
        sections.append(Section("Records left out", summary, [table]))
    return sections


def build_confusion_table(matrix: ConfusionMatrix, taxonomy: Taxonomy) -> Table:
    """Build the counts of `matrix` as a table, with the class names of `taxonomy`."""
    names = [taxonomy[key].name for key in matrix.class_keys]
    rows = [
        [name, *(f"{count:,}" for count in counts)]
        for name, counts in zip(names, matrix.counts, strict=True)
    ]
    return Table(["On record \\ model", *names, NO_CATEGORY_NAME], rows)


def _build_confusion_section(study: StudySummary, use_figure: bool) -> Section:
    taxonomy, matrix = study.profile.taxonomy, compute_study_confusion_matrix(study)
    return Section(
        "Confusion matrix",
        join_sentences(
            "Each row is a label on record, and shows what the model called those abstracts.",
            format_reviewed_labels(study),
            format_excluded_records(study),
        ),
        [] if use_figure else [build_confusion_table(matrix, taxonomy)],
        plot_figure=(lambda: plot_confusion_matrix(matrix, taxonomy)) if use_figure else None,
        warning=format_unfinished_warning(study),
    )


def _build_class_table(matrix: ConfusionMatrix, taxonomy: Taxonomy) -> Table:
    header = ["Class", "n", "Recall", "Precision", "F1"]
    rows = {}
    for key, category in taxonomy.classes_by_key.items():
        recall = matrix.estimate_recall(key)
        estimates = (recall, matrix.estimate_precision(key), matrix.estimate_f1(key))
        intervals = (format_interval(estimate, ".3f") for estimate in estimates)
        rows[key] = [category.name, f"{recall.sample_size:,}", *intervals]
    if published.has_published_classes(taxonomy):
        header.append("Published recall")
        for key, row in rows.items():
            row.append(format_number(published.RECALL[key], ".3f"))
    return Table(header, list(rows.values()))
