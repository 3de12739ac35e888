"""Plain-text sentences about a study: its extent, and the records that its statistics omit."""

from collections.abc import Mapping

from xai_core.analysis.accuracy import (
    compute_study_confusion_matrix,
    count_excluded_records,
    estimate_single_label_accuracy,
)
from xai_core.domain.study import Study, StudySummary
from xai_core.domain.taxonomy import Taxonomy
from xai_core.metrics.classification import Cell
from xai_core.views.formatting import (
    TOO_FEW,
    format_count,
    format_interval,
    format_list,
    join_sentences,
)
from xai_core.views.messages import format_provenance

_UNLABELED = "with no label on record"
_UNKNOWN_LABEL = "with a label that is not recognised"


def format_study_summary(study: StudySummary) -> str:
    """Describe the source, progress and settings of `study`."""
    manifest = study.manifest
    abstracts = format_count(manifest.record_count, "abstract")
    counts = [
        f"{study.classified_count:,} of {abstracts} classified",
        f"{study.explained_count:,} explained",
    ]
    if study.problems:
        counts.append(f"{len(study.problems):,} left out")
    progress = ", ".join(counts) if study.is_finished else f"Unfinished: {', '.join(counts)}"
    settings = f"{format_provenance(study.profile)}, seed {manifest.seed}"
    return f"{manifest.source}. {progress}. {settings}."


def format_unfinished_warning(study: StudySummary) -> str:
    """Return the warning that accompanies each statistic of `study`; empty if it is finished."""
    if study.is_finished:
        return ""
    manifest = study.manifest
    counts = [f"{study.classified_count:,} of {manifest.record_count:,} classified"]
    if sample_size := min(manifest.explain_count, manifest.record_count - len(study.problems)):
        counts.append(f"{study.checked_count:,} of {sample_size:,} explained")
    return f"The study “{study.name}” is unfinished ({', '.join(counts)}), so this may change."


def format_excluded_records(study: StudySummary, subject: str = "This") -> str:
    """State that `subject` omits the unlabeled and unclassified records of `study`, if any."""
    counts = count_excluded_records(study)
    return _format_exclusions(
        subject,
        format_count(study.manifest.record_count, "record"),
        {
            _UNLABELED: counts.unlabeled,
            _UNKNOWN_LABEL: counts.unknown_label,
            "that could not be classified": counts.failed,
            "not yet classified": counts.pending,
        },
    )


def format_excluded_explanations(study: Study, *, requires_label: bool = False) -> str:
    """Count the explained cases of `study` that have no agreement; empty if there are none.

    With `requires_label`, also count those that have no true label in the taxonomy.
    """
    explained_count = len(study.explained_cases)
    counts = {"too short to judge": explained_count - len(study.case_agreements)}
    if requires_label:
        cases = [case for case, _ in study.case_agreements if not case.true_label]
        counts[_UNLABELED] = sum(not case.true_labels for case in cases)
        counts[_UNKNOWN_LABEL] = len(cases) - counts[_UNLABELED]
    return _format_exclusions("This", format_count(explained_count, "explained abstract"), counts)


def format_accuracy_summary(study: StudySummary) -> str:
    """State the accuracy of `study`, which must have a labeled case, with its qualifications."""
    accuracy = compute_study_confusion_matrix(study).accuracy
    abstracts = format_count(accuracy.sample_size, "abstract")
    sentence = f"The model is right on {format_interval(accuracy, '.0%')} of {abstracts}."
    if accuracy.is_sample_too_small:
        correct_count = round((accuracy.value or 0) * accuracy.sample_size)
        sentence = f"The model is right on {correct_count} of {abstracts}: {TOO_FEW} its accuracy."
    return join_sentences(
        sentence,
        format_single_label_accuracy(study, ".0%"),
        format_reviewed_labels(study),
        format_excluded_records(study),
        format_unfinished_warning(study),
    )


def format_single_label_accuracy(study: StudySummary, format_spec: str) -> str:
    """State the single-label accuracy of `study` by `format_spec`; empty for all rows or none."""
    accuracy = estimate_single_label_accuracy(study)
    if accuracy.sample_size in (0, study.labeled_count):
        return ""
    return (
        f"On the {accuracy.sample_size:,} that have only one right label, accuracy is "
        f"{format_interval(accuracy, format_spec)}."
    )


def format_reviewed_labels(study: StudySummary) -> str:
    """State how many reference labels of `study` are reviewers'; empty if there are none."""
    counts = study.labeled_outcome_counts.items()
    if not (count := sum(count for outcome, count in counts if outcome.has_reviewed_label)):
        return ""
    subject = "The" if count == study.labeled_count else f"{count:,} of the {study.labeled_count:,}"
    return f"{subject} reference labels are reviewers’ decisions on a random sample."


def format_fitted_rows(fitted_count: int, subject: str) -> str:
    """State that `subject` omits the risk model's `fitted_count` fitting rows; empty for 0."""
    if not fitted_count:
        return ""
    abstracts = format_count(fitted_count, "abstract")
    return f"{subject} leaves out {abstracts} that the risk model was fitted on."


def format_cell_name(taxonomy: Taxonomy, cell: Cell) -> str:
    """Name `cell` of a confusion matrix over `taxonomy`."""
    true_name, predicted_name = map(taxonomy.get_display_name, cell)
    return f"{true_name} on record, called {predicted_name}"


def _format_exclusions(subject: str, total: str, counts_by_reason: Mapping[str, int]) -> str:
    reasons = [f"{count:,} {reason}" for reason, count in counts_by_reason.items() if count]
    if not reasons:
        return ""
    excluded_count = sum(counts_by_reason.values())
    return f"{subject} leaves out {excluded_count:,} of {total}: {format_list(reasons)}."
