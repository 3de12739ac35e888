"""Listing cases: counts and pages of a study, of the review queue, or of everything."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import batched

from xai_core.domain.agreement import AgreementThreshold
from xai_core.domain.query import CaseCounts, CaseQuery
from xai_core.domain.review import ReviewItem
from xai_core.domain.study import Study
from xai_core.services.policy import PolicyService
from xai_core.services.study import StudyService
from xai_core.services.thresholds import ThresholdService
from xai_core.storage.case_browser import CaseBrowser, log_damaged_cases
from xai_core.storage.case_queries import IndexQuery, ReferenceRow, Thresholds
from xai_core.storage.case_repository import CaseRepository

_BATCH_SIZE = 500
_CACHED_COUNT_QUERIES = 32


@dataclass(frozen=True)
class _Context:
    bundled_study: Study | None
    agreement_thresholds: dict[str, AgreementThreshold | None]  # by profile fingerprint
    acceptance_thresholds: dict[str, float]  # by study name


class ListingService:
    """Answers a `CaseQuery` in memory that does not grow with the source's texts."""

    def __init__(
        self,
        *,
        browser: CaseBrowser,
        cases: CaseRepository,
        studies: StudyService,
        thresholds: ThresholdService,
        policies: PolicyService,
    ) -> None:
        self._browser = browser
        self._cases = cases
        self._studies = studies
        self._thresholds = thresholds
        self._policies = policies
        self._get_counts = lru_cache(_CACHED_COUNT_QUERIES)(
            lambda query, _revision: self._count_cases(query)
        )

    def count_cases(self, query: CaseQuery) -> CaseCounts:
        """Return the number of cases that match `query`, and the statuses of its source."""
        if query.search:  # a bundled study's texts come from the corpus, which has no revision
            return self._count_cases(query)
        return self._get_counts(query, self._browser.get_revision())

    def iter_items(
        self, query: CaseQuery, offset: int = 0, limit: int | None = None
    ) -> Iterator[ReviewItem]:
        """Yield up to `limit` matches of `query` in its order, after the first `offset`."""
        context = self._load_context(query)
        with self._open_query(query, context) as index_query:
            keys = index_query.list_keys(offset, limit)
            log_damaged_cases(index_query)
        for batch in batched(keys, _BATCH_SIZE, strict=False):
            for source, item in self._browser.load_items(batch, context.bundled_study):
                case = item.case
                if case.is_explained:
                    threshold = context.agreement_thresholds.get(case.profile.fingerprint)
                    case = replace(case, agreement_threshold=threshold)
                acceptance_threshold = context.acceptance_thresholds.get(source)
                yield ReviewItem(case, item.history, item.assignments, acceptance_threshold)

    def find_neighbor(self, query: CaseQuery, case_id: str, step: int) -> str | None:
        """Return the ID of `query`'s next (`step` 1) or previous (-1) match from `case_id`."""
        with self._open_query(query, self._load_context(query)) as index_query:
            return index_query.find_neighbor(case_id, step)

    def list_references(self, query: CaseQuery) -> list[ReferenceRow]:
        """Return the risk, the references and the status of each match of `query`."""
        with self._open_query(query, self._load_context(query)) as index_query:
            return index_query.list_references()

    def _count_cases(self, query: CaseQuery) -> CaseCounts:
        with self._open_query(query, self._load_context(query)) as index_query:
            return index_query.count_cases()

    @contextmanager
    def _open_query(self, query: CaseQuery, context: _Context) -> Iterator[IndexQuery]:
        agreement_thresholds = context.agreement_thresholds.items()
        thresholds = Thresholds(
            {key: threshold.value for key, threshold in agreement_thresholds if threshold},
            context.acceptance_thresholds,
        )
        with self._browser.open_query(query, thresholds, context.bundled_study) as index_query:
            yield index_query

    def _load_context(self, query: CaseQuery) -> _Context:
        bundled_study, study_name = None, None
        if isinstance(query.source, str):
            manifest, is_bundled = self._studies.get_manifest(study_name := query.source)
            profiles = [manifest.profile]
            bundled_study = self._studies.get_bundled_study(study_name) if is_bundled else None
        else:
            profiles = self._cases.list_profiles()
        return _Context(
            bundled_study,
            {profile.fingerprint: self._thresholds.get_threshold(profile) for profile in profiles},
            self._policies.get_active_thresholds(study_name),
        )
