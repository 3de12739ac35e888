"""The accuracy of `Case.labels`: every class that the model finds applicable to a text."""

from dataclasses import dataclass

from xai_core.domain.case import Case
from xai_core.domain.study import Study
from xai_core.metrics.intervals import Estimate, estimate_proportion


@dataclass(frozen=True, kw_only=True)
class LabelSetSummary:
    """The model's label sets, against every reference label of each labeled case's text.

    Attributes:
        multi_label_rate: The proportion of cases to which the model gives several labels.
        first_label_accuracy: The proportion whose first label is a reference label.
        any_label_accuracy: The proportion in which any of the labels is.
        recall, precision: By class key.
    """

    multi_label_rate: Estimate
    first_label_accuracy: Estimate
    any_label_accuracy: Estimate
    recall: dict[str, Estimate]
    precision: dict[str, Estimate]


def summarize_label_sets(study: Study) -> LabelSetSummary:
    """Compare the `labels` of each labeled case of `study` with its reference labels."""
    pairs = [(case.labels, _get_reference_labels(case)) for case in study.labeled_cases]
    class_keys = study.profile.taxonomy.classes_by_key
    return LabelSetSummary(
        multi_label_rate=_estimate_rate([len(labels) > 1 for labels, _ in pairs]),
        first_label_accuracy=_estimate_rate(
            [not references.isdisjoint(labels[:1]) for labels, references in pairs]
        ),
        any_label_accuracy=_estimate_rate(
            [not references.isdisjoint(labels) for labels, references in pairs]
        ),
        recall={
            key: _estimate_rate(
                [key in labels for labels, references in pairs if key in references]
            )
            for key in class_keys
        },
        precision={
            key: _estimate_rate(
                [key in references for labels, references in pairs if key in labels]
            )
            for key in class_keys
        },
    )


def _get_reference_labels(case: Case) -> set[str]:
    return {*case.true_labels, *case.listed_labels}


def _estimate_rate(outcomes: list[bool]) -> Estimate:
    return estimate_proportion(sum(outcomes), len(outcomes))
