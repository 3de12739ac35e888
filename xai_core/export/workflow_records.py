"""A study's review, its acceptance policy and its risk model, as JSON objects."""

import msgspec

from xai_core.domain.review import STATUSES
from xai_core.domain.risk import RiskModel
from xai_core.domain.workflow import StudyWorkflow
from xai_core.export.json_records import Record
from xai_core.metrics.intervals import EMPTY_ESTIMATE, Estimate


def build_workflow_record(workflow: StudyWorkflow) -> Record:
    """Return the `review` and `policy` keys of the study of `workflow`."""
    return {"review": _build_review_record(workflow), "policy": build_policy_record(workflow)}


def build_policy_record(workflow: StudyWorkflow) -> Record | None:
    """Return the policy of `workflow`, if it has one. A lapsed policy accepts no case."""
    if (policy := workflow.policy) is None:
        return None
    is_active = policy.active_threshold is not None
    return {
        "max_error": policy.max_error,
        "threshold": policy.active_threshold,
        "accepted_count": policy.accepted_count if is_active else 0,
        "error_upper_bound": policy.error_upper_bound if is_active else None,
        "sample_size": policy.sample_size,
        "case_count": policy.case_count,
        "accepted_sample_size": policy.accepted_sample_size,
        "accepted_error_count": None if _is_blind(workflow) else policy.accepted_error_count,
        "additional_count": policy.additional_count,
        "reference": _get_reference_name(uses_file_labels=policy.uses_file_labels),
        "risk_model": policy.risk_model_id,
        "time": policy.time,
        "lapsed": policy.is_lapsed,
    }


def build_risk_model_record(model: RiskModel) -> Record:
    """Return the provenance, the cross-validated figures and the coefficients of `model`."""
    return {
        "id": model.id,
        "source": model.source,
        "row_count": model.row_count,
        "high_risk_threshold": model.high_risk_threshold,
        # These keys are the literals of the stored format.
        "figures": msgspec.to_builtins(model.figures),
        "prior_figures": msgspec.to_builtins(model.prior_figures),
        "coefficients": msgspec.to_builtins(model.coefficients),
    }


def _build_review_record(workflow: StudyWorkflow) -> Record:
    sample, kappa = workflow.sample, workflow.kappa
    estimates = {
        "kappa": kappa.estimate if kappa else EMPTY_ESTIMATE,
        "accuracy": workflow.model_accuracy,
        "final_accuracy": workflow.final_accuracy,
    }
    if _is_blind(workflow):
        kappa, estimates = None, dict.fromkeys(estimates, EMPTY_ESTIMATE)
    record: Record = {}
    for key, estimate in estimates.items():
        record |= _flatten_estimate(key, estimate)
    return record | {
        "kappa_statistic": kappa.statistic if kappa else None,
        "observed_agreement": kappa.observed_agreement if kappa else None,
        "reference": _get_reference_name(uses_file_labels=workflow.has_file_labels),
        "sample": {
            "size": sample.size,
            "reviewed_count": sample.reviewed_count,
            "unresolved_count": sample.unresolved_count,
            "pending_counts": dict(sample.pending_counts),
        },
        "status_counts": {status: workflow.status_counts.get(status, 0) for status in STATUSES},
        "final_count": workflow.final_count,
    }


def _is_blind(workflow: StudyWorkflow) -> bool:
    """A running figure would show the reviewers how their decisions compare with the model's."""
    return workflow.sample.reviewed_count < workflow.sample.size


def _flatten_estimate(key: str, estimate: Estimate) -> Record:
    return {
        key: estimate.value,
        f"{key}_interval": [estimate.low, estimate.high],
        f"{key}_sample_size": estimate.sample_size,
    }


def _get_reference_name(*, uses_file_labels: bool) -> str:
    return "file" if uses_file_labels else "sample"
