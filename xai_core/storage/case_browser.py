"""Running a `CaseQuery` on the user's database or on a bundled study, a page at a time."""

import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import lru_cache

from xai_core.domain.case import Case
from xai_core.domain.query import CaseQuery
from xai_core.domain.review import ReviewItem
from xai_core.domain.study import Study
from xai_core.storage.case_index import STANDALONE_SOURCE, Listing, insert_listings
from xai_core.storage.case_queries import IndexQuery, ListingKey, Thresholds
from xai_core.storage.case_repository import CaseRepository
from xai_core.storage.case_rows import describe_damaged_case
from xai_core.storage.database import Database
from xai_core.storage.migrations import create_memory_database
from xai_core.storage.review_log import select_items
from xai_core.storage.study_repository import StudyRepository

_logger = logging.getLogger(__name__)

_CACHED_INDEX_COUNT = 2

type SearchKey = tuple[int, str]
# (query, rows of (key, case ID, record name, text)) -> the keys that match
type SearchFunction = Callable[[str, Iterable[tuple[SearchKey, str, str, str]]], list[SearchKey]]


class CaseBrowser:
    """Queries `database`, and loads pages from `cases` and `studies`. `search` matches texts."""

    def __init__(
        self,
        database: Database,
        cases: CaseRepository,
        studies: StudyRepository,
        search: SearchFunction,
    ) -> None:
        self._database = database
        self._cases = cases
        self._studies = studies
        self._search = search
        self._get_bundled_index = lru_cache(_CACHED_INDEX_COUNT)(
            lambda study, _revision: self._build_index(study)
        )

    def get_revision(self) -> str:
        """Return a value that changes whenever a query's result may."""
        return self._database.get_revision()

    @contextmanager
    def open_query(
        self, query: CaseQuery, thresholds: Thresholds, bundled_study: Study | None
    ) -> Iterator[IndexQuery]:
        """Yield `query` under `thresholds`. If its source is `bundled_study`, index that first."""
        matches: Sequence[SearchKey] = ()
        if bundled_study is None:
            with self._database.begin_indexed_read() as connection:
                if query.search.strip():
                    rows = IndexQuery(
                        connection, replace(query, cell=None), Thresholds()
                    ).iter_search_rows()
                    matches = self._search(query.search, rows)
                yield IndexQuery(connection, query, thresholds, matches)
            return
        if query.search.strip():
            cases = enumerate(bundled_study.cases)
            matches = self._search(
                query.search,
                (((index, case.id), case.id, case.name, case.text) for index, case in cases),
            )
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.deserialize(
                self._get_bundled_index(bundled_study, self._database.get_revision())
            )
            yield IndexQuery(connection, query, thresholds, matches)

    def load_items(
        self, keys: Sequence[ListingKey], bundled_study: Study | None
    ) -> list[tuple[str, ReviewItem]]:
        """Return the source and item of each of `keys`, from `bundled_study` if one is given."""
        if bundled_study:
            cases: list[Case | None] = [bundled_study.cases[key[1]] for key in keys]
        else:
            study_cases = self._studies.find_cases([key[:2] for key in keys])
            standalone_cases = self._cases.find_cases(
                [key[2] for key in keys if key[0] == STANDALONE_SOURCE]
            )
            cases = [study_cases.get(key[:2]) or standalone_cases.get(key[2]) for key in keys]
        present = [(key, case) for key, case in zip(keys, cases, strict=True) if case]
        with self._database.begin_read() as connection:
            items = select_items(connection, [case for _, case in present])
        return [
            (key[0], item.apply_reviewed_label() if key[3] else item)
            for (key, _), item in zip(present, items, strict=True)
        ]

    def _build_index(self, study: Study) -> bytes:
        """Return the image of an in-memory database that indexes the bundled `study`."""
        with self._database.begin_read() as connection:
            items = select_items(connection, study.cases)
            query = "SELECT case_id, rank FROM review_samples WHERE study = ?"
            ranks = dict(connection.execute(query, (study.name,)))
        listings = [
            Listing(study.name, position, item.case.id, item, ranks.get(item.case.id))
            for position, item in enumerate(items)
        ]
        with closing(create_memory_database()) as connection:
            insert_listings(connection, sorted(listings, key=lambda listing: listing.case_id))
            return connection.serialize()


def log_damaged_cases(index_query: IndexQuery) -> None:
    """Log a warning for each case that `index_query` skips because it is damaged."""
    for case_id in index_query.list_damaged_ids():
        _logger.warning("%s", describe_damaged_case(case_id))
