"""Review log entries, and the review status that follows from them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from xai_core.domain.case import Case
from xai_core.domain.flags import FLAG_BITS, Flag
from xai_core.domain.taxonomy import AMBIGUOUS, ESCALATE, NO_LABEL, RESERVED_CLASS_KEYS

# Log actions. The verdicts AMBIGUOUS and ESCALATE are also actions.
# An adjudication's label is its verdict. An undo withdraws its reviewer's latest entry.
FLAG, CONFIRM, CORRECT, ERASE = "flag", "confirm", "correct", "erase"
ADJUDICATE, UNDO = "adjudicate", "undo"

PENDING_STATUSES = ("open", "disputed", "escalated")
UNREAD_STATUSES = ("accepted", "not flagged")  # the model's label is final without a review
STATUSES = (*PENDING_STATUSES, "decided", *UNREAD_STATUSES)
MAX_REVIEWER_LENGTH, MAX_NOTE_LENGTH = 200, 10_000


@dataclass(frozen=True, kw_only=True)
class ReviewAnnotation:
    """The erasable part of what a reviewer entered.

    Attributes:
        note: Free text.
        patterns: True for each confirmed failure pattern, False for each rejected one.
        saw_true_label: Whether the label on record was visible. Known only on the Review page.
    """

    note: str = ""
    patterns: Mapping[str, bool] = field(default_factory=dict)
    saw_true_label: bool | None = None


@dataclass(frozen=True, kw_only=True)
class LogEntry:
    """One entry of the review log.

    Attributes:
        number: Its position, from 1.
        time: UTC, in ISO 8601.
        digest: Of a salt, the annotation and the snapshot.
        chain: Of the previous entry's `chain` and this entry's other columns.
        annotation: None once the case is erased.
        snapshot: The JSON of the case as the reviewer saw it. Loaded only on request.
    """

    number: int
    time: str
    reviewer: str
    case_id: str
    action: str
    label: str | None
    digest: str
    chain: str
    annotation: ReviewAnnotation | None
    snapshot: Any = None

    @property
    def note(self) -> str:
        return self.annotation.note if self.annotation else ""

    @property
    def verdict(self) -> str:
        """Of a decision or an adjudication: a class key, or one of RESERVED_CLASS_KEYS."""
        return self.action if self.action in (AMBIGUOUS, ESCALATE) else self.label or NO_LABEL


@dataclass(frozen=True)
class LogVerification:
    """A verified log. Kept elsewhere, `head` later proves that no entry was changed or removed."""

    entry_count: int
    erased_count: int
    head: str


@dataclass(frozen=True)
class Assignment:
    """`reviewer` must decide a case blind, in a log entry after the entry `after_number`."""

    reviewer: str
    after_number: int


@dataclass(frozen=True)
class ReviewItem:
    """A case and its review.

    Attributes:
        case: The case.
        history: The log entries since it was last erased, without those that were undone.
        assignments: Its blind reviews.
        acceptance_threshold: That of the policy of the study that it was listed from, if any.
    """

    case: Case
    history: tuple[LogEntry, ...] = ()
    assignments: tuple[Assignment, ...] = ()
    acceptance_threshold: float | None = None

    @cached_property
    def flags(self) -> list[Flag]:
        """Reviewers' flags, then the case's own."""
        entries = (entry for entry in self.history if entry.action == FLAG)
        return [*map(_create_reviewer_flag, entries), *self.case.flags]

    @property
    def decisions(self) -> dict[str, LogEntry]:
        """The latest decision of each reviewer, under the name that they gave with it."""
        entries = (entry for entry in self.history if entry.action not in (FLAG, ADJUDICATE))
        latest = {entry.reviewer.casefold(): entry for entry in entries}
        return {entry.reviewer: entry for entry in latest.values()}

    @property
    def adjudication(self) -> LogEntry | None:
        """The latest adjudication, unless someone has flagged the case since."""
        entries = (entry for entry in reversed(self.history) if entry.action in (FLAG, ADJUDICATE))
        entry = next(entries, None)
        return entry if entry and entry.action == ADJUDICATE else None

    @property
    def blind_decisions(self) -> dict[str, LogEntry | None]:
        """Each assigned reviewer's first decision since the assignment; None while pending."""
        return {
            assignment.reviewer: next(
                (
                    entry
                    for entry in self.history
                    if entry.number > assignment.after_number
                    and entry.action not in (FLAG, ADJUDICATE)
                    and is_same_reviewer(entry.reviewer, assignment.reviewer)
                ),
                None,
            )
            for assignment in self.assignments
        }

    @property
    def pending_reviewers(self) -> list[str]:
        return [name for name, entry in self.blind_decisions.items() if entry is None]

    @cached_property
    def review_status(self) -> str | None:
        """The status that follows from the log and the assignments; None if there are none."""
        if self.pending_reviewers:
            return "open"
        if self.adjudication:
            return "decided"
        if not self.history:
            return None
        decisions = self.decisions.values()
        if len({entry.verdict for entry in decisions} - {ESCALATE}) > 1:
            return "disputed"
        if self.history[-1].action == FLAG:
            return "open"
        # In a double review, the other reviewer's decision does not answer an escalation.
        relevant = decisions if self.assignments else self.history[-1:]
        return "escalated" if any(entry.action == ESCALATE for entry in relevant) else "decided"

    @cached_property
    def status(self) -> str:
        """One of STATUSES."""
        if self.review_status:
            return self.review_status
        if self.acceptance_threshold is not None:
            return "accepted" if self.acceptance_risk <= self.acceptance_threshold else "open"
        return "open" if self.flags else "not flagged"

    @property
    def deciding_entries(self) -> list[LogEntry]:
        """The adjudication, or else the agreeing decisions, that make a decided case's label."""
        if self.review_status != "decided":
            return []
        decisions = [entry for entry in self.decisions.values() if entry.action != ESCALATE]
        return [self.adjudication] if self.adjudication else decisions

    @property
    def final_label(self) -> str | None:
        """A class key, "none" or "ambiguous"; None while the case awaits a person."""
        if entries := self.deciding_entries:
            return entries[0].verdict
        return self.model_verdict if self.status in UNREAD_STATUSES else None

    @property
    def model_verdict(self) -> str:
        return self.case.prediction.displayed_label or NO_LABEL

    @property
    def flag_mask(self) -> int:
        return sum(FLAG_BITS[name] for name in {flag.name for flag in self.flags})

    @cached_property
    def acceptance_risk(self) -> float:
        """The error risk; infinite without one, or for a text that the model cannot read."""
        risk = self.case.error_risk
        return math.inf if risk is None or self.flag_mask & FLAG_BITS["not_english"] else risk

    @property
    def priority(self) -> float:
        """Higher is reviewed first: people's flags, other languages, and then the error risk.

        Without a risk model, the most serious flag takes the risk's place. `low_agreement`, which
        depends on a setting, plays no part.
        """
        mask = self.flag_mask & ~FLAG_BITS["low_agreement"]
        step = FLAG_BITS["not_english"]  # it and `by_person` are the two highest bits
        risk = self.case.error_risk
        return mask / step if risk is None else mask // step + risk

    @property
    def allowed_verdicts(self) -> list[str]:
        return [*self.case.profile.taxonomy.classes_by_key, *RESERVED_CLASS_KEYS]

    def apply_reviewed_label(self) -> ReviewItem:
        """Return this sampled item with its final label as the reference, if it lacks another."""
        case, label = self.case, self.final_label if self.deciding_entries else None
        if case.true_label or label is None or label not in case.profile.taxonomy.classes_by_key:
            return self
        return replace(self, case=case.attach_reviewed_label(label))


def is_same_reviewer(first: str, second: str) -> bool:
    """Return whether the names `first` and `second` are one reviewer's. Letter case is ignored."""
    return first.casefold() == second.casefold()


def group_histories(entries: Iterable[LogEntry]) -> dict[str, tuple[LogEntry, ...]]:
    """Return each case's `entries` since its last erasure that were not undone, by case ID."""
    histories: dict[str, list[LogEntry]] = {}
    for entry in entries:
        history = histories.setdefault(entry.case_id, [])
        if entry.action == ERASE:
            history.clear()
        elif entry.action != UNDO:
            history.append(entry)
        elif undone := find_latest_entry(history, entry.reviewer):
            history.remove(undone)
    return {case_id: tuple(history) for case_id, history in histories.items()}


def find_latest_entry(history: Sequence[LogEntry], reviewer: str) -> LogEntry | None:
    """Return `reviewer`'s latest entry in `history`."""
    entries = (entry for entry in reversed(history) if is_same_reviewer(entry.reviewer, reviewer))
    return next(entries, None)


def _create_reviewer_flag(entry: LogEntry) -> Flag:
    ending = f": {entry.note}" if entry.note else "."
    return Flag("by_person", f"Flagged by {entry.reviewer}{ending}")
