"""Counts, filters and pages, as SQL over the `case_index` table."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from xai_core.domain.flags import FLAG_BITS
from xai_core.domain.query import CaseCounts, CaseOrder, CaseQuery, CaseSource
from xai_core.storage.case_index import STANDALONE_SOURCE
from xai_core.storage.format_v1 import encode_json

type ListingKey = tuple[str, int, str, bool]  # source, position, case ID, has_reviewed_label

# low_agreement is the lowest bit. Only an explained case has an agreement to look up.
_FLAG_MASK = """(flag_mask | iif(agreement IS NULL, 0,
    coalesce(agreement < (:thresholds ->> ('$."' || profile || '"')), 0)))"""
_THRESHOLD = "acceptance_threshold"  # replaced by an expression for the query's source
# Whether the model's label would be final if no person looked at the case.
_IS_UNREAD = f"iif({_THRESHOLD} IS NULL, NOT {_FLAG_MASK}, risk <= {_THRESHOLD})"
_STATUS = f"""coalesce(review_status,
    iif({_IS_UNREAD}, iif({_THRESHOLD} IS NULL, 'not flagged', 'accepted'), 'open'))"""
_REVIEW_KEY = "priority, margin, position"
_ORDERS = {
    CaseOrder.REVIEW: _REVIEW_KEY,
    CaseOrder.EXPLAINED_FIRST: "is_explained DESC, position",
    CaseOrder.SAMPLE: "sample_rank",
    CaseOrder.SOURCE: "position",
}


class Thresholds(NamedTuple):
    """Agreement thresholds by profile fingerprint, and acceptance thresholds by study name."""

    agreement: Mapping[str, float] = {}
    acceptance: Mapping[str, float] = {}


class ReferenceRow(NamedTuple):
    """What the acceptance policy and the accuracy estimates need of one case.

    The fields are the columns of `case_index`. `is_unread` is whether the model's label would be
    final without a review.
    """

    case_id: str
    risk: float
    is_fitted: bool
    file_error: bool | None
    sample_rank: int | None
    is_pending: bool
    review_status: str | None
    review_error: bool | None
    final_error: bool | None
    is_unread: bool


class IndexQuery:
    """One `query` on the index in `connection`.

    Args:
        thresholds: Those by which flags and statuses are computed.
        search_matches: If the query has a search, the (position, case ID) pairs that match it.
    """

    def __init__(
        self,
        connection: sqlite3.Connection,
        query: CaseQuery,
        thresholds: Thresholds,
        search_matches: Collection[tuple[int, str]] = (),
    ) -> None:
        self._connection = connection
        self._order = _ORDERS[query.order]
        true_label, label = query.cell or (None, None)
        self._parameters: dict[str, Any] = {
            "source": query.source if isinstance(query.source, str) else STANDALONE_SOURCE,
            "thresholds": encode_json(thresholds.agreement),
            "excluded_ids": encode_json(query.excluded_ids),
            "true_label": true_label,
            "label": label,
            "case_id": query.case_id,
            "statuses": encode_json(query.statuses),
            "flags": sum(FLAG_BITS[name] for name in set(query.flag_names)),
            "matches": encode_json(list(search_matches)),
        }
        is_all = query.source is CaseSource.ALL
        branches = []
        for index, (name, threshold) in enumerate(thresholds.acceptance.items()):
            self._parameters |= {f"study_{index}": name, f"threshold_{index}": threshold}
            branches.append(f"WHEN :study_{index} THEN :threshold_{index}")
        self._threshold = f"(CASE source {' '.join(branches)} END)" if branches else "NULL"
        self._scope = _join_conditions(
            {
                "NOT is_damaged": True,
                "is_primary": is_all,
                "source = :source": not is_all,
                "is_first": query.order in (CaseOrder.REVIEW, CaseOrder.SAMPLE),
                "sample_rank IS NOT NULL": query.only_review_sample,
                "true_label = :true_label AND label IS :label": bool(query.cell),
            }
        )
        matches = "SELECT value ->> 0, value ->> 1 FROM json_each(:matches)"
        self._filter = _join_conditions(
            {
                f"{_STATUS} IN (SELECT value FROM json_each(:statuses))": bool(query.statuses),
                f"{_FLAG_MASK} & :flags": bool(query.flag_names),
                f"(position, case_id) IN ({matches})": bool(query.search.strip()),
                "case_id = :case_id": query.case_id is not None,
                "case_id NOT IN (SELECT value FROM json_each(:excluded_ids))": bool(
                    query.excluded_ids
                ),
                "is_misclassified": query.only_misclassified,
                "is_explained": query.only_explained,
                "is_multi_label": query.only_multi_label,
            }
        )

    def count_cases(self) -> CaseCounts:
        """Return the number of matches, and the statuses of the source."""
        rows = self._execute(
            f"""SELECT {_STATUS} AS status, count(*), count(*) FILTER (WHERE {self._filter})
                FROM case_index WHERE {self._scope} GROUP BY status"""
        ).fetchall()
        return CaseCounts(sum(row[2] for row in rows), Counter({row[0]: row[1] for row in rows}))

    def list_keys(self, offset: int = 0, limit: int | None = None) -> list[ListingKey]:
        """Return up to `limit` matches in order, after the first `offset`."""
        index = "INDEXED BY index_by_case" if self._parameters["case_id"] else ""
        return self._execute(
            f"""SELECT source, position, case_id, has_reviewed_label FROM case_index {index}
                WHERE {self._scope} AND {self._filter} ORDER BY {self._order}
                LIMIT :limit OFFSET :offset""",
            limit=-1 if limit is None else limit,
            offset=offset,
        ).fetchall()

    def find_neighbor(self, case_id: str, step: int) -> str | None:
        """Return the ID of the match after (`step` 1) or before (-1) `case_id` in review order.

        The order wraps around, and `case_id` itself need not match.
        """
        current = self._execute(
            f"""SELECT {_REVIEW_KEY} FROM case_index INDEXED BY index_by_case
                WHERE {self._scope} AND case_id = :current_id""",
            current_id=case_id,
        ).fetchone()
        comparison, direction = (">", "ASC") if step > 0 else ("<", "DESC")
        after_current = f"({_REVIEW_KEY}) {comparison} (:priority, :margin, :position)"
        for condition in (after_current, "TRUE") if current else ("TRUE",):
            row = self._execute(
                f"""SELECT case_id FROM case_index
                    WHERE {self._scope} AND {self._filter} AND {condition}
                        AND case_id != :current_id
                    ORDER BY priority {direction}, margin {direction}, position {direction}
                    LIMIT 1""",
                current_id=case_id,
                **dict(zip(("priority", "margin", "position"), current or (), strict=False)),
            ).fetchone()
            if row:
                return row[0]
        return None

    def list_references(self) -> list[ReferenceRow]:
        """Return a row for each match, in order."""
        columns = ", ".join((*ReferenceRow._fields[:-1], _IS_UNREAD))
        rows = self._execute(
            f"""SELECT {columns} FROM case_index WHERE {self._scope} AND {self._filter}
                ORDER BY {self._order}"""
        )
        return list(map(ReferenceRow._make, rows))

    def iter_search_rows(self) -> Iterator[tuple[tuple[int, str], str, str, str]]:
        """Yield ((position, case ID), case ID, record name, text) for the source's stored cases."""
        for position, case_id, name, text in self._execute(
            f"""SELECT listing.position, id, coalesce(rows.name, cases.name, (
                           SELECT name FROM study_rows WHERE case_id = id), id), text
                FROM (SELECT source, position, case_id FROM case_index WHERE {self._scope}) listing
                JOIN cases ON id = listing.case_id
                LEFT JOIN study_rows AS rows
                    ON study = source AND rows.position = listing.position"""
        ):
            yield (position, case_id), case_id, name, text

    def list_damaged_ids(self) -> list[str]:
        """Return the IDs of the source's cases that cannot be decoded."""
        query = "SELECT DISTINCT case_id FROM case_index WHERE source = :source AND is_damaged = 1"
        return [row[0] for row in self._execute(query)]

    def _execute(self, statement: str, **parameters: object) -> sqlite3.Cursor:
        statement = statement.replace(_THRESHOLD, self._threshold)
        return self._connection.execute(statement, self._parameters | parameters)


def _join_conditions(is_enabled: Mapping[str, bool]) -> str:
    return " AND ".join(condition for condition in is_enabled if is_enabled[condition]) or "TRUE"
