"""Where a study stands, from its import to its final labels."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

from xai_core.domain.policy import AcceptancePolicy
from xai_core.domain.review import PENDING_STATUSES
from xai_core.domain.study import StudySummary
from xai_core.metrics.intervals import Estimate
from xai_core.metrics.kappa import Kappa


class NextStep(Enum):
    """The action that moves a study forward."""

    FINISH_RUN = auto()
    DRAW_SAMPLE = auto()
    REVIEW_SAMPLE = auto()
    ADJUDICATE = auto()
    FIT_RISK_MODEL = auto()
    SET_POLICY = auto()
    REVIEW_QUEUE = auto()
    EXPORT = auto()


@dataclass(frozen=True, kw_only=True)
class SampleProgress:
    """A study's random review sample.

    Attributes:
        size: The cases drawn.
        reviewed_count: Those that every assigned reviewer has decided.
        unresolved_count: Those of them that are disputed, escalated or flagged again.
        pending_counts: The cases that each assigned reviewer has yet to decide.
    """

    size: int
    reviewed_count: int
    unresolved_count: int
    pending_counts: Mapping[str, int]


@dataclass(frozen=True, kw_only=True)
class StudyWorkflow:
    """A study's review. Its counts are of distinct cases: records with one text count once.

    Attributes:
        summary: The study's run.
        status_counts: The cases in each review status.
        has_file_labels: Whether the file gives every case a class, so that no sample is needed.
        sample: The random review sample.
        policy: The latest acceptance policy, even if it certified nothing or has lapsed.
        kappa: The agreement of the blind decisions; None until two reviewers share a case.
        model_accuracy: Against the file's labels, or else against the sample's settled labels.
        final_accuracy: Of the final labels so far. Without file labels, reviewed labels count as
            right, and the error rate of the unread ones is estimated from the sample.
    """

    summary: StudySummary
    status_counts: Mapping[str, int]
    has_file_labels: bool
    sample: SampleProgress
    policy: AcceptancePolicy | None
    kappa: Kappa | None
    model_accuracy: Estimate
    final_accuracy: Estimate

    @property
    def case_count(self) -> int:
        return sum(self.status_counts.values())

    @property
    def pending_count(self) -> int:
        return sum(self.status_counts.get(status, 0) for status in PENDING_STATUSES)

    @property
    def final_count(self) -> int:
        return self.case_count - self.pending_count

    @property
    def next_step(self) -> NextStep:
        sample, policy = self.sample, self.policy
        if not self.summary.is_finished:
            return NextStep.FINISH_RUN
        if sample.reviewed_count < sample.size:
            return NextStep.REVIEW_SAMPLE
        if self.status_counts.get("disputed") or self.status_counts.get("escalated"):
            return NextStep.ADJUDICATE
        if self.status_counts.get("decided", 0) == self.case_count:
            return NextStep.EXPORT
        if not (self.has_file_labels or sample.size):
            return NextStep.DRAW_SAMPLE
        if self.summary.profile.risk_model is None:
            return NextStep.FIT_RISK_MODEL
        has_new_reviews = policy and policy.threshold is None and sample.size > policy.drawn_count
        if policy is None or policy.is_lapsed or has_new_reviews:
            return NextStep.SET_POLICY
        undrawn_count = 0 if self.has_file_labels else self.case_count - sample.size
        if policy.threshold is None and 0 < (policy.additional_count or 0) <= undrawn_count:
            return NextStep.DRAW_SAMPLE
        return NextStep.REVIEW_QUEUE if self.pending_count else NextStep.EXPORT
