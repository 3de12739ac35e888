"""The section on the accuracy of all of the model's labels for each text."""

from xai_core.analysis.further_labels import summarize_label_sets
from xai_core.domain.prediction import MIN_FURTHER_LABEL_SCORE
from xai_core.domain.study import Study
from xai_core.views.formatting import format_interval
from xai_core.views.sections.base import Section, Table
from xai_core.views.study_messages import format_unfinished_warning


def build_further_labels_sections(study: Study) -> list[Section]:
    """Build the any-label and per-class figures of `study`; none if it has no labeled case."""
    if not study.labeled_cases:
        return []
    summary, taxonomy = summarize_label_sets(study), study.profile.taxonomy
    rows = [
        [
            category.name,
            f"{summary.recall[key].sample_size:,}",
            format_interval(summary.recall[key], ".3f"),
            format_interval(summary.precision[key], ".3f"),
        ]
        for key, category in taxonomy.classes_by_key.items()
    ]
    minimum_score = max(MIN_FURTHER_LABEL_SCORE, taxonomy.fit_threshold)
    section = Section(
        "With further labels",
        f"One of the model’s labels is a reference label for "
        f"{format_interval(summary.any_label_accuracy, '.1%')} of the abstracts, against "
        f"{format_interval(summary.first_label_accuracy, '.1%')} for its first label alone. "
        f"It gives several labels to {format_interval(summary.multi_label_rate, '.1%')}.",
        [Table(["Class", "n", "Recall, any label", "Precision, any label"], rows)],
        note=f"A further label is any other class that scores {minimum_score:g} or more. The "
        "reference is every label that the text is listed under. If the source omits a class that "
        "applies, precision is understated.",
        warning=format_unfinished_warning(study.summary),
    )
    return [section]
