"""A study's counts from import to final labels, its accuracies and its reviewers' agreement."""

from typing import NamedTuple

from xai_core.domain.review import UNREAD_STATUSES
from xai_core.domain.workflow import StudyWorkflow
from xai_core.metrics.intervals import MIN_SAMPLE_SIZE, Estimate
from xai_core.metrics.kappa import Kappa
from xai_core.views.formatting import (
    MISSING,
    TOO_FEW,
    format_count,
    format_number,
    join_sentences,
)
from xai_core.views.sections.base import Section, Table
from xai_core.views.study_messages import format_unfinished_warning

BLIND_NOTICE = "Hidden until every reviewer has decided the random sample."
KAPPA_NAMES = {"cohen": "Cohen's kappa", "fleiss": "Fleiss' kappa"}

_ACCURACY_TITLE = "How accurate are the labels?"
_KAPPA_TITLE = "Do the reviewers agree?"
# The inclusive upper bound of each band (Landis and Koch, 1977).
_KAPPA_BANDS = (
    (0.0, "no"),
    (0.2, "slight"),
    (0.4, "fair"),
    (0.6, "moderate"),
    (0.8, "substantial"),
)
_TOP_KAPPA_BAND = "almost perfect"


class FlowCount(NamedTuple):
    """One stage of a study: its `name`, its formatted `value`, and a `detail` that may be empty."""

    name: str
    value: str
    detail: str = ""


def has_blind_review(workflow: StudyWorkflow) -> bool:
    """Return whether a case in the sample of `workflow` awaits a blind decision."""
    return workflow.sample.reviewed_count < workflow.sample.size


def count_disputes(workflow: StudyWorkflow) -> int:
    """Return how many cases of `workflow` await an adjudicator."""
    return sum(workflow.status_counts.get(status, 0) for status in ("disputed", "escalated"))


def build_workflow_sections(workflow: StudyWorkflow) -> list[Section]:
    """Build the counts of `workflow`, followed by `build_quality_sections`."""
    return [build_flow_section(workflow), *build_quality_sections(workflow)]


def build_quality_sections(workflow: StudyWorkflow) -> list[Section]:
    """Build the accuracies and kappa of `workflow`. A blind review withholds both."""
    if has_blind_review(workflow):
        return [Section("Accuracy and reviewers' agreement", BLIND_NOTICE)]
    sections = [_build_accuracy_section(workflow)]
    return [*sections, _build_kappa_section(workflow.kappa)] if workflow.kappa else sections


def build_flow_section(workflow: StudyWorkflow) -> Section:
    """Build the table of `list_flow_counts` for `workflow`."""
    rows = [[count.name, count.value, count.detail] for count in list_flow_counts(workflow)]
    return Section(
        "From import to final labels",
        format_standing(workflow),
        [Table(["Stage", "Count", ""], rows, text_column_count=3)],
        note=format_duplicate_note(workflow),
        warning=format_unfinished_warning(workflow.summary),
    )


def list_flow_counts(workflow: StudyWorkflow) -> list[FlowCount]:
    """Return the stages of `workflow` in order. A blind review withholds the disputes."""
    summary, counts = workflow.summary, workflow.status_counts
    dispute_count = count_disputes(workflow)
    disputes = FlowCount("Disputes", f"{dispute_count:,}", "to settle" if dispute_count else "")
    open_count = counts.get("open", 0)
    if has_blind_review(workflow):
        disputes, open_count = FlowCount("Disputes", MISSING, "hidden"), workflow.pending_count
    has_duplicates = workflow.case_count < summary.classified_count
    return [
        FlowCount("Records read", f"{summary.manifest.record_count:,}"),
        FlowCount("Left out", f"{summary.problem_count:,}"),
        FlowCount(
            "Classified",
            f"{summary.classified_count:,}",
            format_count(workflow.case_count, "distinct text") if has_duplicates else "",
        ),
        _build_sample_count(workflow),
        disputes,
        _build_accepted_count(workflow),
        FlowCount("To review", f"{open_count:,}"),
        FlowCount(
            "Final",
            f"{workflow.final_count:,}",
            f"of {workflow.case_count:,}" if workflow.case_count else "",
        ),
    ]


def format_standing(workflow: StudyWorkflow) -> str:
    """State how many cases of `workflow` have a final label, and how many have no error bound."""
    if not workflow.case_count:
        return "No abstract is classified."
    verb = "has" if workflow.final_count == 1 else "have"
    abstracts = format_count(workflow.case_count, "abstract")
    sentence = f"{workflow.final_count:,} of {abstracts} {verb} a final label."
    if not (unflagged_count := workflow.status_counts.get("not flagged")):
        return sentence
    return (
        f"{sentence} Of those, {unflagged_count:,} kept the model's label unread, with no "
        "certified error rate."
    )


def format_duplicate_note(workflow: StudyWorkflow) -> str:
    """Explain why `workflow` has fewer cases than classified records; empty if it does not."""
    if workflow.case_count >= workflow.summary.classified_count:
        return ""
    return "Records with the same text are reviewed once, and count once after “Classified”."


def format_likely_range(estimate: Estimate, format_spec: str = ".0%") -> str:
    """Format `estimate` by `format_spec`, as in "63%, likely between 60% and 66%"."""
    if estimate.value is None or estimate.is_sample_too_small:
        return TOO_FEW
    value, low, high = (
        format_number(number, format_spec)
        for number in (estimate.value, estimate.low, estimate.high)
    )
    return value if low == high else f"{value}, likely between {low} and {high}"


def _build_sample_count(workflow: StudyWorkflow) -> FlowCount:
    sample, name = workflow.sample, "Sample reviewed"
    if sample.size:
        return FlowCount(name, f"{sample.reviewed_count:,}", f"of {sample.size:,}")
    return FlowCount(name, MISSING, "file has labels" if workflow.has_file_labels else "not drawn")


def _build_accepted_count(workflow: StudyWorkflow) -> FlowCount:
    counts, detail = workflow.status_counts, ""
    if counts.get("accepted"):
        detail = "under the policy"
    elif counts.get("not flagged"):
        detail = "no error bound"
    return FlowCount("Accepted unread", f"{_count_unread(workflow):,}", detail)


def _count_unread(workflow: StudyWorkflow) -> int:
    return sum(workflow.status_counts.get(status, 0) for status in UNREAD_STATUSES)


def _build_accuracy_section(workflow: StudyWorkflow) -> Section:
    model, final = workflow.model_accuracy, workflow.final_accuracy
    if not model.sample_size:
        return Section(_ACCURACY_TITLE, "Not known until a random sample is reviewed.")
    final_subject = "Final labels so far" if workflow.pending_count else "Final labels"
    rows = [["The model's labels", format_likely_range(model), f"{model.sample_size:,}"]]
    if model.is_sample_too_small:
        summary = f"With {format_count(model.sample_size, 'reference label')}, there are {TOO_FEW}."
    else:
        summary = f"The model's labels are right in {format_likely_range(model)}."
    if not workflow.final_count:
        summary += " No label is final yet."
    elif not (_count_unread(workflow) or workflow.has_file_labels):
        summary += " Every final label is a reviewer's, so nothing measures their accuracy."
    else:
        rows.append([final_subject, format_likely_range(final), f"{final.sample_size:,}"])
        if not final.is_sample_too_small and final.value is not None:
            summary += f" The {final_subject.lower()} are right in {format_likely_range(final)}."
    return Section(
        _ACCURACY_TITLE,
        summary,
        [Table(["Labels", "Right", "Abstracts checked"], rows, text_column_count=2)],
        note=join_sentences(_format_accuracy_basis(workflow), "Ranges are 95% Wilson intervals."),
        warning=format_unfinished_warning(workflow.summary),
    )


def _format_accuracy_basis(workflow: StudyWorkflow) -> str:
    if workflow.has_file_labels:
        return "Accuracy is measured against the labels in the file."
    excluded_count = workflow.sample.size - workflow.model_accuracy.sample_size
    exclusion = f", without the {excluded_count:,} disputed, escalated or ambiguous"
    return (
        f"Accuracy rests on the random sample alone{exclusion if excluded_count else ''}. A label "
        "that reviewers settled counts as right; errors among the unread labels are estimated from "
        "sampled abstracts that would have gone unread."
    )


def _build_kappa_section(kappa: Kappa) -> Section:
    estimate, name = kappa.estimate, KAPPA_NAMES[kappa.statistic]
    abstracts = format_count(estimate.sample_size, "abstract")
    if estimate.is_sample_too_small:
        return Section(
            _KAPPA_TITLE,
            f"There are {TOO_FEW}: reviewers share {abstracts}, and kappa needs {MIN_SAMPLE_SIZE}.",
        )
    subject = "The 2 reviewers" if kappa.rater_count == 2 else "Pairs of reviewers"
    observed = f"{subject} gave the same label to {kappa.observed_agreement:.0%} of {abstracts}."
    if estimate.value is None:
        return Section(_KAPPA_TITLE, f"{observed} With one label only, {name} is undefined.")
    band = next(
        (band for bound, band in _KAPPA_BANDS if round(estimate.value, 2) <= bound), _TOP_KAPPA_BAND
    )
    return Section(
        _KAPPA_TITLE,
        join_sentences(
            f"They show {band} agreement beyond chance.",
            observed,
            f"{name} is {format_likely_range(estimate, '.2f')}.",
        ),
        note="Kappa is 0 for agreement by chance and 1 for full agreement. Only each reviewer's "
        "first, blind decision counts. The range is a 95% interval.",
    )
