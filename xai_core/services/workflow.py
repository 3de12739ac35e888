"""A study's standing: its counts, its reviewers' agreement and its accuracy estimates."""

from collections.abc import Sequence

from xai_core.domain.query import CaseOrder, CaseQuery
from xai_core.domain.review import PENDING_STATUSES
from xai_core.domain.taxonomy import ESCALATE
from xai_core.metrics.intervals import Estimate, estimate_proportion
from xai_core.services.listing import ListingService
from xai_core.services.policy import PolicyService, has_file_labels, select_reviewed_rows
from xai_core.services.sampling import SamplingService
from xai_core.services.study import StudyService
from xai_core.storage.case_queries import ReferenceRow
from xai_core.storage.workflow_repository import WorkflowRepository
lazy from xai_core.domain.workflow import SampleProgress, StudyWorkflow
lazy from xai_core.metrics.kappa import Kappa, estimate_kappa


class WorkflowService:
    """Assembles a `StudyWorkflow` from the stores and services in its arguments."""

    def __init__(
        self,
        *,
        repository: WorkflowRepository,
        studies: StudyService,
        listings: ListingService,
        policies: PolicyService,
        samples: SamplingService,
    ) -> None:
        self._repository = repository
        self._studies = studies
        self._listings = listings
        self._policies = policies
        self._samples = samples

    def get_workflow(self, study_name: str) -> StudyWorkflow:
        """Return where the study `study_name` stands."""
        query = CaseQuery(source=study_name, order=CaseOrder.SAMPLE)
        rows = self._listings.list_references(query)
        sampled = [row for row in rows if row.sample_rank is not None]
        finished = [row for row in sampled if not row.is_pending]
        is_labeled = has_file_labels(rows)
        estimate_accuracies = _compare_with_file if is_labeled else _estimate_from_sample
        model_accuracy, final_accuracy = estimate_accuracies(rows)
        return StudyWorkflow(
            summary=self._studies.get_summary(study_name),
            status_counts=self._listings.count_cases(CaseQuery(source=study_name)).status_counts,
            has_file_labels=is_labeled,
            sample=SampleProgress(
                size=len(sampled),
                reviewed_count=len(finished),
                unresolved_count=sum(row.review_status in PENDING_STATUSES for row in finished),
                pending_counts=self._repository.count_pending(study_name),
            ),
            policy=self._policies.find_policy(study_name),
            kappa=self._estimate_kappa(study_name) if finished else None,
            model_accuracy=model_accuracy,
            final_accuracy=final_accuracy,
        )

    def _estimate_kappa(self, study_name: str) -> Kappa | None:
        """Only the blind decisions count: a reviewer who later changes theirs has seen others'."""
        ratings = [
            {
                name.casefold(): entry.verdict
                for name, entry in item.blind_decisions.items()
                if entry and entry.action != ESCALATE
            }
            for item in self._samples.list_sample(study_name)
            if not item.pending_reviewers
        ]
        return estimate_kappa(ratings) if any(len(verdicts) > 1 for verdicts in ratings) else None


def _estimate_accuracy(errors: Sequence[bool | None]) -> Estimate:
    known = [is_error for is_error in errors if is_error is not None]
    return estimate_proportion(len(known) - sum(known), len(known))


def _compare_with_file(rows: Sequence[ReferenceRow]) -> tuple[Estimate, Estimate]:
    final_errors = [row.file_error if _keeps_model_label(row) else row.final_error for row in rows]
    return _estimate_accuracy([row.file_error for row in rows]), _estimate_accuracy(final_errors)


def _estimate_from_sample(rows: Sequence[ReferenceRow]) -> tuple[Estimate, Estimate]:
    """The sampled cases that would have gone unread stand for those that did."""
    sample = select_reviewed_rows(rows)
    model_accuracy = _estimate_accuracy([row.review_error for row in sample])
    unread = _estimate_accuracy([row.review_error for row in sample if row.is_unread])
    unread_count = sum(map(_keeps_model_label, rows))
    if not unread_count:
        return model_accuracy, Estimate(None, 0)  # every final label is a reviewer's
    fraction = unread_count / (unread_count + sum(row.review_status == "decided" for row in rows))
    value, low, high = (
        None if accuracy is None else 1 - fraction * (1 - accuracy)
        for accuracy in (unread.value, unread.low, unread.high)
    )
    return model_accuracy, Estimate(
        value, unread.sample_size, low, high, unread.is_sample_too_small
    )


def _keeps_model_label(row: ReferenceRow) -> bool:
    return bool(row.is_unread) and row.review_status is None
