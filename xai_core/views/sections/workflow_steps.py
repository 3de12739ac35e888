"""A study's next step, in words."""

from xai_core.domain.workflow import NextStep, StudyWorkflow
from xai_core.views.formatting import format_count, format_list, join_sentences
from xai_core.views.sections.policy import format_policy_summary
from xai_core.views.sections.workflow import count_disputes


def format_next_step(workflow: StudyWorkflow) -> str:
    """State what `workflow` needs next, and why."""
    policy = workflow.policy
    policy_summary = format_policy_summary(policy) if policy else ""
    match workflow.next_step:
        case NextStep.FINISH_RUN:
            return "Resume the study. What is done is kept."
        case NextStep.DRAW_SAMPLE:
            return policy_summary or (
                "Have reviewers label a random sample. It shows how often the model is right, and "
                "which labels are safe to accept unread."
            )
        case NextStep.REVIEW_SAMPLE:
            counts = workflow.sample.pending_counts.items()
            reviewers = [f"{name} ({count:,} left)" for name, count in counts if count]
            return f"The random sample awaits {format_list(reviewers or ['its reviewers'])}."
        case NextStep.ADJUDICATE:
            abstracts = format_count(count_disputes(workflow), "abstract")
            return f"Reviewers disagree on or have escalated {abstracts}. An adjudicator decides."
        case NextStep.FIT_RISK_MODEL:
            return (
                "These labels have no error risk, so none can be accepted under an error bound. "
                "Fit a risk model to the reference labels."
            )
        case NextStep.SET_POLICY:
            if policy is None:
                return "State the error rate that you can bear, to accept the safest labels unread."
            return policy_summary if policy.is_lapsed else "The sample has grown. Test it again."
        case NextStep.REVIEW_QUEUE:
            abstracts = format_count(workflow.pending_count, "abstract")
            return join_sentences(policy_summary, f"Left to review, riskiest first: {abstracts}.")
        case NextStep.EXPORT:
            is_active = policy is not None and policy.active_threshold is not None
            return join_sentences("Nothing is left to review.", policy_summary if is_active else "")
