"""A study's input rows, each with its final label."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from xai_core.domain.case import Case
from xai_core.domain.review import ReviewItem
from xai_core.services.policy import PolicyService
from xai_core.services.study import StudyService
from xai_core.services.thresholds import ThresholdService
from xai_core.storage.review_log import ReviewLog
from xai_core.storage.source_rows import InputRow, SourceRowReader
from xai_core.storage.study_repository import StudyRepository
lazy from xai_core.domain.source_table import FinalLabelRow, SourceTable

LEFT_OUT_STATUS = "left out"

_UNCLASSIFIED = "It is not classified yet, or its stored result is damaged."


@dataclass(frozen=True)
class FinalLabels:
    """The input's `header`, which has no rows, and its `rows` in order, which are read lazily."""

    header: SourceTable
    rows: Iterator[FinalLabelRow]


class FinalLabelService:
    """Joins the rows from `reader` to their reviews. The other arguments supply those."""

    def __init__(
        self,
        *,
        reader: SourceRowReader,
        repository: StudyRepository,
        log: ReviewLog,
        studies: StudyService,
        thresholds: ThresholdService,
        policies: PolicyService,
    ) -> None:
        self._reader = reader
        self._repository = repository
        self._log = log
        self._studies = studies
        self._thresholds = thresholds
        self._policies = policies

    def load_final_labels(self, study_name: str) -> FinalLabels:
        """Return every input row of `study_name`. One under blind review has no model output."""
        self._studies.get_manifest(study_name)  # fails now, and not at the first row
        return FinalLabels(self._reader.get_header(study_name), self._iter_rows(study_name))

    def _iter_rows(self, study_name: str) -> Iterator[FinalLabelRow]:
        manifest, is_bundled = self._studies.get_manifest(study_name)
        agreement_threshold = self._thresholds.get_threshold(manifest.profile)
        acceptance_threshold = self._policies.get_active_thresholds(study_name).get(study_name)
        pages = self._iter_bundled_pages if is_bundled else self._iter_stored_pages
        for rows, cases in pages(study_name):
            items = dict(zip(cases, self._log.load_items(list(cases.values())), strict=True))
            for row in rows:
                if row.position is None or (item := items.get(row.position)) is None:
                    yield _build_left_out_row(row)
                    continue
                case = replace(item.case, agreement_threshold=agreement_threshold)
                yield _build_row(
                    row, replace(item, case=case, acceptance_threshold=acceptance_threshold)
                )

    def _iter_stored_pages(self, name: str) -> Iterator[tuple[list[InputRow], dict[int, Case]]]:
        for rows in self._reader.iter_pages(name):
            keys = [(name, row.position) for row in rows if row.position is not None]
            yield rows, {key[1]: case for key, case in self._repository.find_cases(keys).items()}

    def _iter_bundled_pages(self, name: str) -> Iterator[tuple[list[InputRow], dict[int, Case]]]:
        cases = dict(enumerate(self._studies.get_bundled_study(name).cases))
        rows = [
            InputRow(case.name, (case.text, "; ".join(case.true_labels)), position, case.id, None)
            for position, case in cases.items()
        ]
        yield rows, cases


def _build_row(row: InputRow, item: ReviewItem) -> FinalLabelRow:
    is_blind = bool(item.pending_reviewers)
    return FinalLabelRow(
        id=row.name,
        values=row.cells,
        case=item.case.id,
        model_label=None if is_blind else item.model_verdict,
        error_risk=None if is_blind else item.case.error_risk,
        final_label=item.final_label,
        review_status=item.status,
        decided_by="; ".join(entry.reviewer for entry in item.deciding_entries) or None,
        reason=None,
    )


def _build_left_out_row(row: InputRow) -> FinalLabelRow:
    return FinalLabelRow(
        id=row.name,
        values=row.cells,
        case=row.case_id,
        model_label=None,
        error_risk=None,
        final_label=None,
        review_status=LEFT_OUT_STATUS,
        decided_by=None,
        reason=row.problem or _UNCLASSIFIED,
    )
