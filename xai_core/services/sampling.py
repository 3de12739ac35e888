"""Random samples for blind review."""

from collections.abc import Iterable

from xai_core.domain.query import CaseOrder, CaseQuery
from xai_core.domain.request import SEED_RANGE
from xai_core.domain.review import ReviewItem
from xai_core.errors import InputError
from xai_core.hashing import compute_digest
from xai_core.services.listing import ListingService
from xai_core.services.review import validate_reviewer
from xai_core.services.study import StudyService
from xai_core.storage.bundled import BundledRepository
from xai_core.storage.case_repository import CaseRepository
from xai_core.storage.workflow_repository import WorkflowRepository
from xai_core.text.normalization import normalize_text

MAX_SAMPLE_REVIEWERS = 20


class SamplingService:
    """Draws review samples into `repository`. The other arguments supply their cases."""

    def __init__(
        self,
        *,
        repository: WorkflowRepository,
        cases: CaseRepository,
        bundled: BundledRepository,
        studies: StudyService,
        listings: ListingService,
    ) -> None:
        self._repository = repository
        self._cases = cases
        self._bundled = bundled
        self._studies = studies
        self._listings = listings

    def draw_sample(
        self, study_name: str, size: int, reviewers: Iterable[str], seed: int | None = None
    ) -> list[ReviewItem]:
        """Grow the random sample of `study_name` to `size` distinct cases, and return all of it.

        Each new case is assigned to all `reviewers`. `seed` defaults to the study's.

        Raises:
            InputError: An argument is invalid, the study is not fully classified, or its sample
                is already that large and belongs to other reviewers.
        """
        names = list({name.casefold(): name for name in map(validate_reviewer, reviewers)}.values())
        if not 0 < len(names) <= MAX_SAMPLE_REVIEWERS:
            raise InputError(
                f"reviewers must be 1 to {MAX_SAMPLE_REVIEWERS} names; got {len(names)}."
            )
        summary = self._studies.get_classified_summary(study_name)
        seed = summary.manifest.seed if seed is None else seed
        if seed not in SEED_RANGE:
            raise InputError(f"seed must be 0 to {SEED_RANGE[-1]}; got {seed}.")
        rows = self._listings.list_references(CaseQuery(source=study_name, order=CaseOrder.SAMPLE))
        if not 0 < size <= len(rows):
            raise InputError(
                f"size must be 1 to {len(rows):,}, the study's distinct texts; got {size}."
            )
        undrawn_ids = [row.case_id for row in rows if row.sample_rank is None]
        if (new_count := size - (len(rows) - len(undrawn_ids))) > 0:
            undrawn_ids.sort(key=lambda case_id: compute_digest("review", seed, case_id))
            cases = filter(None, map(self._cases.find_case, undrawn_ids[:new_count]))
            self._repository.extend_sample(
                study_name, list(map(self._bundled.attach_text, cases)), names
            )
        else:
            assigned = {name.casefold() for name in self._repository.count_pending(study_name)}
            if new_count < 0 or not assigned.issuperset(map(str.casefold, names)):
                raise InputError(
                    f"The study '{study_name}' already has a sample of {size - new_count:,}. "
                    "Give a larger size to extend it, or cancel its undecided part first."
                )
        return self.list_sample(study_name)

    def list_sample(self, study_name: str) -> list[ReviewItem]:
        """Return the review sample of `study_name`, in the order drawn."""
        query = CaseQuery(source=study_name, order=CaseOrder.SAMPLE, only_review_sample=True)
        return list(self._listings.iter_items(query))

    def cancel_pending(self, study_name: str) -> int:
        """Drop `study_name`'s sample from its first pending case on, and return the number dropped.

        What remains is still a random sample. Decisions stay in the log.
        """
        self._studies.get_manifest(study_name)
        return self._repository.truncate_sample(study_name)

    def list_assignments(self, reviewer: str) -> list[tuple[str, str]]:
        """Return the (study name, case ID) pairs that `reviewer` has yet to decide blind."""
        return self._repository.list_pending(normalize_text(reviewer))

    def list_blind_ids(self) -> set[str]:
        """Return the cases that await a blind decision, whose labels must not be shown."""
        return self._repository.list_blind_ids()

    def list_pending_reviewers(self) -> list[str]:
        """Return the reviewers who have a case to decide blind."""
        return self._repository.list_pending_reviewers()
