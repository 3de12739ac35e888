"""Workflows and acceptance policies built without a database."""

from tests.support.factories import make_study
from xai_core.domain.policy import AcceptancePolicy
from xai_core.domain.workflow import SampleProgress, StudyWorkflow
from xai_core.metrics.intervals import EMPTY_ESTIMATE


def make_sample(size=0, reviewed_count=None, **pending_counts):
    """Return a sample of `size`, by default fully reviewed, with reviewers' `pending_counts`."""
    return SampleProgress(
        size=size,
        reviewed_count=size if reviewed_count is None else reviewed_count,
        unresolved_count=0,
        pending_counts=pending_counts,
    )


def make_workflow(study=None, **fields):
    """Return the workflow of `study` before any review. `fields` replace those of the result."""
    study = study or make_study([])
    defaults = {
        "summary": study.summary,
        "status_counts": {"open": len(study.cases)},
        "has_file_labels": False,
        "sample": make_sample(),
        "policy": None,
        "kappa": None,
        "model_accuracy": EMPTY_ESTIMATE,
        "final_accuracy": EMPTY_ESTIMATE,
    }
    return StudyWorkflow(**defaults | fields)


def make_policy(**fields):
    """Return a policy that accepts 120 of 200 labels at 10%. `fields` replace its own."""
    defaults = {
        "max_error": 0.1,
        "threshold": 0.25,
        "error_upper_bound": 0.1,
        "accepted_count": 120,
        "case_count": 200,
        "sample_size": 100,
        "accepted_sample_size": 61,
        "accepted_error_count": 1,
        "additional_count": None,
        "uses_file_labels": False,
        "drawn_count": 100,
        "risk_model_id": "model",
        "state_digest": "state",
        "time": "2027-01-08T12:00:00+00:00",
    }
    return AcceptancePolicy(**defaults | fields)
