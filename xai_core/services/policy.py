"""Certifying a study's acceptance policy, and telling when it has lapsed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from itertools import takewhile

from msgspec.structs import replace

from xai_core.domain.policy import AcceptancePolicy
from xai_core.domain.query import CaseOrder, CaseQuery
from xai_core.domain.risk import RiskModel
from xai_core.errors import AuditError, InputError
from xai_core.hashing import compute_digest
from xai_core.services.study import StudyService
from xai_core.storage.case_browser import CaseBrowser
from xai_core.storage.case_queries import ReferenceRow, Thresholds
from xai_core.storage.workflow_repository import WorkflowRepository
lazy from xai_core.calibration import acceptance

_CACHED_POLICY_COUNT = 16


@dataclass(frozen=True)
class References:
    """A study's distinct cases, as evidence for its policy.

    Attributes:
        risks: The risk of every case.
        sample: (risk, whether the label is wrong) for the random cases that have a reference,
            except those that the risk model was fitted on.
        uses_file_labels, drawn_count: As in `AcceptancePolicy`.
    """

    risks: Sequence[float]
    sample: Sequence[tuple[float, bool]]
    uses_file_labels: bool
    drawn_count: int

    def compute_digest(self, model: RiskModel) -> str:
        """Return a digest that changes with `model`, the risks or the sample."""
        return compute_digest(model.id, sorted(self.risks), self.sample)


def has_file_labels(rows: Sequence[ReferenceRow]) -> bool:
    """Return whether the file labels all of `rows`. A labeled subset need not be random."""
    return bool(rows) and all(row.file_error is not None for row in rows)


def select_reviewed_rows(rows: Sequence[ReferenceRow]) -> list[ReferenceRow]:
    """Return the review sample among `rows`, in the order drawn, up to its first pending case.

    A prefix of a random order is a random sample. The cases that reviewers chose to do are not.
    """
    sample = [row for row in rows if row.sample_rank is not None]
    sample.sort(key=lambda row: row.sample_rank or 0)
    return list(takewhile(lambda row: not row.is_pending, sample))


def collect_references(rows: Sequence[ReferenceRow], drawn_count: int | None = None) -> References:
    """Return the references in `rows`, from at most `drawn_count` cases of a review sample.

    A sampled case without a settled label, or decided as ambiguous, counts as an error.
    """
    risks = [row.risk for row in rows]
    if has_file_labels(rows):
        sample = [(row.risk, bool(row.file_error)) for row in rows if not row.is_fitted]
        return References(risks, sorted(sample), uses_file_labels=True, drawn_count=0)
    reviewed = select_reviewed_rows(rows)[:drawn_count]
    sample = [(row.risk, row.review_error != 0) for row in reviewed if not row.is_fitted]
    return References(risks, sample, uses_file_labels=False, drawn_count=len(reviewed))


class PolicyService:
    """Acceptance policies in `repository`, for the cases of `studies` that `browser` indexes."""

    def __init__(
        self, repository: WorkflowRepository, browser: CaseBrowser, studies: StudyService
    ) -> None:
        self._repository = repository
        self._browser = browser
        self._studies = studies
        self._get_checked_policy = lru_cache(_CACHED_POLICY_COUNT)(
            lambda name, policy, _revision: replace(
                policy, is_lapsed=self._has_lapsed(name, policy)
            )
        )

    def certify_policy(self, study_name: str, max_error: float) -> AcceptancePolicy:
        """Return the policy for `study_name` at the error rate `max_error`, without storing it.

        Raises:
            InputError: `max_error` is not between 0 and 1, the study is not fully classified, or
                its profile has no risk model.
        """
        acceptance.validate_max_error(max_error)
        model = self._require_risk_model(study_name)
        references = self.load_references(study_name)
        result = acceptance.certify_threshold(references.sample, references.risks, max_error)
        threshold = -math.inf if result.threshold is None else result.threshold
        return AcceptancePolicy(
            max_error=max_error,
            threshold=result.threshold,
            error_upper_bound=result.error_upper_bound,
            accepted_count=sum(risk <= threshold for risk in references.risks),
            case_count=len(references.risks),
            sample_size=result.sample_size,
            accepted_sample_size=result.accepted_sample_size,
            accepted_error_count=result.accepted_error_count,
            additional_count=result.additional_count,
            uses_file_labels=references.uses_file_labels,
            drawn_count=references.drawn_count,
            risk_model_id=model.id,
            state_digest=references.compute_digest(model),
            time=datetime.now(UTC).isoformat(timespec="seconds"),
        )

    def set_policy(self, study_name: str, max_error: float) -> AcceptancePolicy:
        """Certify `study_name` at `max_error`, and store the result in place of any earlier one."""
        policy = self.certify_policy(study_name, max_error)
        self._repository.set_policy(study_name, policy)
        return policy

    def remove_policy(self, study_name: str) -> None:
        """Remove the policy of `study_name`, so that its flags decide what is reviewed."""
        self._studies.get_manifest(study_name)
        self._repository.set_policy(study_name, None)

    def find_policy(self, study_name: str) -> AcceptancePolicy | None:
        """Return the stored policy of `study_name`, marked if it has lapsed."""
        policy = self._repository.list_policies().get(study_name)
        return policy and self._get_checked_policy(study_name, policy, self._browser.get_revision())

    def get_active_thresholds(self, study_name: str | None = None) -> dict[str, float]:
        """Return the threshold of each policy in force, by study: only `study_name`'s, if given."""
        names = [name for name in self._repository.list_policies() if study_name in (None, name)]
        policies = {name: self.find_policy(name) for name in names}
        return {
            name: policy.active_threshold
            for name, policy in policies.items()
            if policy and policy.active_threshold is not None
        }

    def load_references(self, study_name: str, drawn_count: int | None = None) -> References:
        """Return the references of `study_name`, from at most `drawn_count` sampled cases."""
        _, is_bundled = self._studies.get_manifest(study_name)
        bundled_study = self._studies.get_bundled_study(study_name) if is_bundled else None
        query = CaseQuery(source=study_name, order=CaseOrder.SAMPLE)
        with self._browser.open_query(query, Thresholds(), bundled_study) as index_query:
            return collect_references(index_query.list_references(), drawn_count)

    def _require_risk_model(self, study_name: str) -> RiskModel:
        summary = self._studies.get_classified_summary(study_name)
        if (model := summary.profile.risk_model) is None:
            raise InputError(
                f"The study '{study_name}' has no error risks, because no risk model is fitted for "
                "its model and categories. Fit one with 'xai-audit risk fit STUDY --adopt'."
            )
        return model

    def _has_lapsed(self, study_name: str, policy: AcceptancePolicy) -> bool:
        try:
            model = self._studies.get_manifest(study_name)[0].profile.risk_model
        except AuditError:  # a damaged study
            return True
        references = self.load_references(study_name, policy.drawn_count)
        return model is None or references.compute_digest(model) != policy.state_digest
