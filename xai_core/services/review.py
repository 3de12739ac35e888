"""The review queue, flags, decisions and the log."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from xai_core.domain.abstract import Abstract
from xai_core.domain.case import Case
from xai_core.domain.patterns import PATTERN_NAMES
from xai_core.domain.query import CaseQuery, CaseSource
from xai_core.domain.review import (
    ADJUDICATE,
    CONFIRM,
    CORRECT,
    FLAG,
    MAX_NOTE_LENGTH,
    MAX_REVIEWER_LENGTH,
    UNDO,
    LogEntry,
    LogVerification,
    ReviewAnnotation,
    ReviewItem,
)
from xai_core.domain.taxonomy import AMBIGUOUS, ESCALATE, NO_LABEL
from xai_core.errors import InputError, StorageError
from xai_core.services.explanation import ExplanationService, select_storable_results
from xai_core.services.listing import ListingService
from xai_core.services.thresholds import ThresholdService
from xai_core.storage.case_repository import CaseRepository
from xai_core.storage.review_log import ReviewLog
from xai_core.storage.tombstones import create_erased_error
from xai_core.storage.workflow_repository import WorkflowRepository
from xai_core.text.normalization import normalize_text, reject_surrogates


class ReviewService:
    """What reviewers see and do. The arguments are the stores and services that it uses."""

    def __init__(
        self,
        *,
        log: ReviewLog,
        cases: CaseRepository,
        explanations: ExplanationService,
        listings: ListingService,
        thresholds: ThresholdService,
        repository: WorkflowRepository,
    ) -> None:
        self._log = log
        self._cases = cases
        self._explanations = explanations
        self._listings = listings
        self._thresholds = thresholds
        self._repository = repository

    def list_queue(self, study_name: str | None = None) -> list[ReviewItem]:
        """Return the distinct cases of `study_name`, or else the standalone ones, by priority."""
        return list(
            self._listings.iter_items(CaseQuery(source=study_name or CaseSource.STANDALONE))
        )

    def get_item(self, key: str) -> ReviewItem:
        """Return the stored case whose ID or corpus row is `key`, with its history."""
        return self._attach_history(self._explanations.get_case(key))

    def get_item_for_case(self, case: Case) -> ReviewItem:
        """Return `case` as a reviewer would find it, even if it is not stored.

        Raises:
            ErasedError: Its text has been erased.
        """
        if self._explanations.is_erased(case.request):
            raise create_erased_error()
        stored = self._explanations.find_stored_case(case.request)
        case = stored or replace(select_storable_results(case), computed_request=None)
        try:
            return self._attach_history(self._thresholds.attach_threshold(case))
        except StorageError:  # `find_stored_case` has logged it
            return ReviewItem(case)

    def record_flag(self, item: ReviewItem, reviewer: str, note: str = "") -> LogEntry:
        """Log that `reviewer` sends `item` to review, with `note`."""
        return self._append_entry(item, reviewer, FLAG, None, ReviewAnnotation(note=note))

    def record_decision(
        self,
        item: ReviewItem,
        reviewer: str,
        verdict: str,
        *,
        note: str = "",
        patterns: Mapping[str, bool] | None = None,
        saw_true_label: bool | None = None,
        is_blind: bool = False,
        is_once: bool = False,
    ) -> LogEntry:
        """Log `reviewer`'s `verdict`, one of `item.allowed_verdicts`, on `item` as they saw it.

        `note`, `patterns` and `saw_true_label` are as in `ReviewAnnotation`. `is_blind` states
        that only the text was shown. With `is_once`, a second call with the same `item` returns
        the first call's entry.
        """
        if verdict not in item.allowed_verdicts:
            raise InputError(
                f"There is no class '{verdict}'. Choose {', '.join(item.allowed_verdicts)}."
            )
        if unknown := sorted({*(patterns or ())} - PATTERN_NAMES.keys()):
            raise InputError(
                f"There is no pattern '{unknown[0]}'. Choose {', '.join(PATTERN_NAMES)}."
            )
        if verdict in (AMBIGUOUS, ESCALATE):
            action, label = verdict, None
        else:
            label = None if verdict == NO_LABEL else verdict
            action = CONFIRM if label == item.case.prediction.displayed_label else CORRECT
        annotation = ReviewAnnotation(
            note=note, patterns=patterns or {}, saw_true_label=saw_true_label
        )
        return self._append_entry(
            item, reviewer, action, label, annotation, is_blind=is_blind, is_once=is_once
        )

    def record_adjudication(
        self,
        item: ReviewItem,
        reviewer: str,
        verdict: str,
        note: str = "",
        *,
        is_once: bool = False,
    ) -> LogEntry:
        """Settle `item` as `verdict`, a class key, `none` or `ambiguous`, whatever reviewers said.

        `reviewer` is the adjudicator. `note` and `is_once` are as in `record_decision`.
        """
        verdicts = [allowed for allowed in item.allowed_verdicts if allowed != ESCALATE]
        if verdict not in verdicts:
            raise InputError(f"There is no class '{verdict}'. Choose {', '.join(verdicts)}.")
        if names := item.pending_reviewers:
            raise InputError(
                f"The case {item.case.id} awaits a blind decision by {', '.join(names)}."
            )
        annotation = ReviewAnnotation(note=note)
        return self._append_entry(item, reviewer, ADJUDICATE, verdict, annotation, is_once=is_once)

    def undo_entry(self, item: ReviewItem, reviewer: str) -> LogEntry:
        """Withdraw `reviewer`'s latest flag, decision or adjudication on `item`, by a new entry."""
        return self._append_entry(item, reviewer, UNDO, None, ReviewAnnotation())

    def claim_next_case(
        self, query: CaseQuery, reviewer: str, case_id: str = "", step: int = 1
    ) -> str | None:
        """Return `query`'s next (`step` 1) or previous (-1) case from `case_id` for `reviewer`.

        It skips the cases that other reviewers have open and those under blind review, and claims
        the one that it returns. Without `case_id`, it starts at the head of the queue.
        """
        blind_ids = self._repository.list_blind_ids()
        while True:
            excluded_ids = (*self._repository.list_claimed_ids(reviewer), *blind_ids)
            next_id = self._listings.find_neighbor(
                replace(query, excluded_ids=excluded_ids), case_id, step
            )
            if next_id is None or self.claim_case(reviewer, next_id):
                return next_id

    def claim_case(self, reviewer: str, case_id: str) -> bool:
        """Record that `reviewer` has `case_id` open. Return False if another reviewer has."""
        return not reviewer.strip() or self._repository.claim_case(reviewer, case_id)

    def get_log_head(self) -> str | None:
        """Return the digest at the end of the log; None if it is empty."""
        return self._log.get_head()

    def list_entries(self, offset: int = 0, limit: int | None = None) -> list[LogEntry]:
        """Return up to `limit` log entries after the first `offset`, without snapshots."""
        return self._log.list_entries(offset, limit)

    def count_entries(self) -> int:
        """Return the number of log entries."""
        return self._log.count_entries()

    def iter_entries(self) -> Iterator[LogEntry]:
        """Yield the whole log with snapshots, in constant memory."""
        return self._log.iter_entries()

    def verify_log(self, head: str | None = None) -> LogVerification:
        """Verify the log's chain, and that it contains `head` from an earlier verification."""
        return self._log.verify_chain(head)

    def _attach_history(self, case: Case) -> ReviewItem:
        (item,) = self._log.load_items([case])
        if not self._repository.list_policies():
            return item
        query = CaseQuery(source=CaseSource.ALL, case_id=case.id)
        listed = next(self._listings.iter_items(query), None)
        return replace(item, acceptance_threshold=listed.acceptance_threshold) if listed else item

    def _append_entry(
        self,
        item: ReviewItem,
        reviewer: str,
        action: str,
        label: str | None,
        annotation: ReviewAnnotation,
        *,
        is_blind: bool = False,
        is_once: bool = False,
    ) -> LogEntry:
        reviewer, case = validate_reviewer(reviewer), item.case
        _validate_field("note", annotation.note, MAX_NOTE_LENGTH)
        if not case.text:
            case = replace(case, text=self._explanations.get_case(case.id).text)
        if case.agreement_threshold is None:  # a study attaches it only to its explained cases
            case = self._thresholds.attach_threshold(case)
        if case.is_bundled:
            self._cases.create_case(case, Abstract(case.name, case.text, case.true_labels))
        return self._log.append_entry(
            replace(item, case=case),
            reviewer,
            action,
            label,
            annotation,
            is_blind=is_blind,
            is_once=is_once,
        )


def validate_reviewer(reviewer: str) -> str:
    """Return the name `reviewer` normalized, or raise InputError if it is empty or too long."""
    _validate_field("reviewer's name", reviewer, MAX_REVIEWER_LENGTH)
    if not (name := normalize_text(reviewer)):
        raise InputError("Give the reviewer's name: every entry in the log says who made it.")
    return name


def _validate_field(field_name: str, text: str, max_length: int) -> None:
    if len(text) > max_length:
        raise InputError(
            f"The {field_name} has {len(text):,} characters, and the limit is {max_length:,}."
        )
    reject_surrogates(text, field_name)
