"""Review samples, their assignments, acceptance policies and reviewers' claims."""

import time
from collections import Counter
from collections.abc import Sequence

import msgspec

from xai_core.domain.case import Case
from xai_core.domain.policy import AcceptancePolicy
from xai_core.storage.case_repository import CaseRepository
from xai_core.storage.database import Database
from xai_core.storage.format_v1 import encode_json

CLAIM_SECONDS = 15 * 60


class WorkflowRepository:
    """The review workflow's tables in `database`. `cases` stores copies of bundled cases."""

    def __init__(self, database: Database, cases: CaseRepository) -> None:
        self._database = database
        self._cases = cases

    def extend_sample(
        self, study_name: str, cases: Sequence[Case], reviewers: Sequence[str]
    ) -> None:
        """Append `cases` to `study_name`'s review sample, and assign each to all `reviewers`."""
        with self._database.begin_write() as connection:
            (log_length,) = connection.execute(
                "SELECT coalesce(max(number), 0) FROM log"
            ).fetchone()
            query = "SELECT coalesce(max(rank) + 1, 0) FROM review_samples WHERE study = ?"
            (first_rank,) = connection.execute(query, (study_name,)).fetchone()
            for rank, case in enumerate(cases, start=first_rank):
                if case.is_bundled:
                    self._cases.insert_case(connection, case)
                connection.execute(
                    "INSERT OR IGNORE INTO review_samples VALUES (?, ?, ?)",
                    (study_name, rank, case.id),
                )
                connection.executemany(
                    "INSERT OR IGNORE INTO assignments VALUES (?, ?, ?, ?, ?, TRUE)",
                    [
                        (study_name, case.id, name, name.casefold(), log_length)
                        for name in reviewers
                    ],
                )

    def truncate_sample(self, study_name: str) -> int:
        """Remove `study_name`'s sample from its first pending case on; return the count removed."""
        with self._database.begin_write() as connection:
            return connection.execute(
                """DELETE FROM review_samples WHERE study = :study AND rank >= (
                       SELECT min(rank) FROM review_samples JOIN assignments USING (study, case_id)
                       WHERE study = :study AND is_pending)""",
                {"study": study_name},
            ).rowcount

    def count_pending(self, study_name: str) -> dict[str, int]:
        """Return how many cases each reviewer assigned in `study_name` has yet to decide."""
        query = """SELECT min(reviewer), sum(is_pending) FROM assignments WHERE study = ?
                   GROUP BY reviewer_key"""
        return Counter(dict(self._database.fetch_rows(query, study_name)))

    def list_pending(self, reviewer: str) -> list[tuple[str, str]]:
        """Return the (study name, case ID) pairs that `reviewer` has yet to decide, as drawn."""
        query = """SELECT study, case_id FROM assignments JOIN review_samples USING (study, case_id)
                   WHERE reviewer_key = ? AND is_pending ORDER BY after_number, study, rank"""
        return self._database.fetch_rows(query, reviewer.casefold())

    def list_blind_ids(self) -> set[str]:
        """Return the IDs of the cases that any assigned reviewer has yet to decide."""
        query = "SELECT case_id FROM assignments WHERE is_pending"
        return {row[0] for row in self._database.fetch_rows(query)}

    def list_pending_reviewers(self) -> list[str]:
        """Return the reviewers who have a case to decide blind."""
        query = "SELECT min(reviewer) FROM assignments WHERE is_pending GROUP BY reviewer_key"
        return [row[0] for row in self._database.fetch_rows(query)]

    def list_policies(self) -> dict[str, AcceptancePolicy]:
        """Return the stored policy of each study that has one, whether or not it has lapsed."""
        with self._database.begin_read() as connection:
            rows = connection.execute("SELECT study, json FROM policies")
            return {
                name: msgspec.json.decode(encoded, type=AcceptancePolicy) for name, encoded in rows
            }

    def set_policy(self, study_name: str, policy: AcceptancePolicy | None) -> None:
        """Store `policy` for `study_name`. None removes the stored one."""
        with self._database.begin_write() as connection:
            connection.execute("DELETE FROM policies WHERE study = ?", (study_name,))
            if policy:
                row = study_name, encode_json(policy)
                connection.execute("INSERT INTO policies VALUES (?, ?)", row)

    def list_claimed_ids(self, reviewer: str) -> tuple[str, ...]:
        """Return the cases that reviewers other than `reviewer` have open."""
        query = "SELECT case_id FROM claims WHERE reviewer_key != ? AND expires > ?"
        rows = self._database.fetch_rows(query, reviewer.casefold(), time.time())
        return tuple(row[0] for row in rows)

    def claim_case(self, reviewer: str, case_id: str) -> bool:
        """Record that `reviewer` has `case_id` open. Return False if another reviewer has."""
        now = time.time()
        # Not `begin_write`: a claim changes no query result, and need not survive a power failure.
        with self._database.open_connection(create=True) as connection:
            connection.execute("PRAGMA synchronous = NORMAL")
            cursor = connection.execute(
                """REPLACE INTO claims SELECT :key, :case_id, :expires WHERE NOT EXISTS (
                       SELECT 1 FROM claims
                       WHERE case_id = :case_id AND reviewer_key != :key AND expires > :now)""",
                {
                    "key": reviewer.casefold(),
                    "case_id": case_id,
                    "now": now,
                    "expires": now + CLAIM_SECONDS,
                },
            )
            return bool(cursor.rowcount)
