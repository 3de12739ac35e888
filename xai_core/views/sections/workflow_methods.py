"""A methods paragraph for a paper, from a study's settings and results."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import PurePath

from xai_core.domain.review import ReviewItem
from xai_core.domain.study import StudySummary
from xai_core.domain.workflow import StudyWorkflow
from xai_core.metrics.intervals import Estimate
from xai_core.views.formatting import format_count, format_list, format_number, join_sentences
from xai_core.views.sections.base import Section
from xai_core.views.sections.policy import format_bound, format_rate
from xai_core.views.sections.workflow import BLIND_NOTICE, KAPPA_NAMES, has_blind_review

_TITLE = "Methods paragraph"
_REVISION_LENGTH = 7


def build_methods_section(workflow: StudyWorkflow, items: Sequence[ReviewItem]) -> Section:
    """Build the paragraph that describes `workflow`, whose cases are `items`.

    It omits each step that was not taken, and each estimate whose sample is too small.
    """
    if has_blind_review(workflow):
        return Section(_TITLE, BLIND_NOTICE)
    if not (workflow.summary.is_classified and workflow.case_count):
        return Section(_TITLE, "It is written once the study's abstracts are classified.")
    paragraph = join_sentences(
        _describe_classification(workflow.summary, workflow.case_count),
        _describe_references(workflow),
        _describe_accuracy("The model's labels had an accuracy of", workflow.model_accuracy),
        _describe_policy(workflow),
        _describe_outcome(workflow, items),
    )
    warning = "The review is unfinished, so this will change." if workflow.pending_count else ""
    return Section(_TITLE, paragraph, warning=warning)


def _describe_classification(study: StudySummary, case_count: int) -> str:
    checkpoint, classes = study.profile.checkpoint, study.profile.taxonomy.classes
    model_name = PurePath(checkpoint.id).name if checkpoint.is_local else checkpoint.id
    exclusions = f" and left out {study.problem_count:,}" if study.problem_count else ""
    duplicates = f" ({case_count:,} distinct texts)" if case_count < study.classified_count else ""
    return (
        f"Using xai-audit {version('xai-audit')}, we read "
        f"{format_count(study.manifest.record_count, 'record')}{exclusions}. The model "
        f"{model_name} (revision {checkpoint.revision[:_REVISION_LENGTH]}) classified "
        f"{format_count(study.classified_count, 'abstract')}{duplicates} into {len(classes)} "
        f"categories: {format_list(category.name for category in classes)}."
    )


def _describe_references(workflow: StudyWorkflow) -> str:
    sample, kappa, sentences = workflow.sample, workflow.kappa, []
    if sample.size:
        sentences.append(
            f"A seeded simple random sample of {format_count(sample.size, 'abstract')} was "
            f"assigned to {format_count(len(sample.pending_counts), 'reviewer')} for blind review."
        )
    if kappa and kappa.estimate.low is not None:
        sentences.append(
            f"{KAPPA_NAMES[kappa.statistic]} was {_format_estimate(kappa.estimate, '.2f')}."
        )
    if workflow.has_file_labels:
        sentences.append("The labels supplied with the records served as the reference.")
    elif sample.size:
        sentences.append("The sample's settled labels served as the reference.")
    return join_sentences(*sentences)


def _describe_policy(workflow: StudyWorkflow) -> str:
    policy, model = workflow.policy, workflow.summary.profile.risk_model
    if policy is None or policy.is_lapsed or model is None:
        return ""
    procedure = (
        f"A risk model fitted on {format_count(model.row_count, 'abstract')} estimated each "
        "label's probability of error. Risk thresholds were tested by Learn then Test, with exact "
        f"binomial tests, on {format_count(policy.sample_size, 'reference label')} that the risk "
        "model was not fitted on."
    )
    if policy.threshold is None:
        return (
            f"{procedure} None was certified at an error rate of {format_rate(policy.max_error)}."
        )
    return (
        f"{procedure} For the {format_count(policy.accepted_count, 'label')} with a risk up to "
        f"{format_rate(policy.threshold)}, the error rate was at most {format_bound(policy)} with "
        "95% confidence."
    )


def _describe_outcome(workflow: StudyWorkflow, items: Sequence[ReviewItem]) -> str:
    counts = workflow.status_counts
    adjudicated_count = sum(item.status == "decided" and bool(item.adjudication) for item in items)
    adjudications = f" ({adjudicated_count:,} by adjudication)" if adjudicated_count else ""
    counts_by_outcome = {
        f"decided by reviewers{adjudications}": counts.get("decided", 0),
        "accepted unread under that bound": counts.get("accepted", 0),
        "unflagged and kept unread with no certified bound": counts.get("not flagged", 0),
        "still without a final label": workflow.pending_count,
    }
    outcomes = format_list(
        f"{count:,} {'was' if count == 1 else 'were'} {outcome}"
        for outcome, count in counts_by_outcome.items()
        if count
    )
    introduction = "The final labels had an accuracy of"
    if not workflow.has_file_labels:
        introduction = "Counting reviewed labels as correct, the final labels had an estimated "
        introduction += "accuracy of"
    return join_sentences(
        f"Of {format_count(workflow.case_count, 'abstract')}, {outcomes}.",
        _describe_accuracy(introduction, workflow.final_accuracy),
    )


def _describe_accuracy(introduction: str, estimate: Estimate) -> str:
    return "" if estimate.low is None else f"{introduction} {_format_estimate(estimate, '.1%')}."


def _format_estimate(estimate: Estimate, format_spec: str) -> str:
    value, low, high = (
        format_number(number, format_spec)
        for number in (estimate.value, estimate.low, estimate.high)
    )
    return f"{value} (95% CI {low} to {high}; n = {estimate.sample_size:,})"
