"""Fitting a risk model to a study's labels, and adopting it."""

from collections.abc import Iterator

from xai_core.domain.profile import Profile
from xai_core.domain.query import CaseQuery
from xai_core.domain.risk import RiskModel
from xai_core.domain.taxonomy import AMBIGUOUS
from xai_core.services.listing import ListingService
from xai_core.services.study import StudyService
from xai_core.storage.case_repository import CaseRepository
lazy from xai_core.calibration import error_risk


class RiskService:
    """Risk models, stored through `cases`, fitted to the `studies` that `listings` reads."""

    def __init__(
        self, cases: CaseRepository, studies: StudyService, listings: ListingService
    ) -> None:
        self._cases = cases
        self._studies = studies
        self._listings = listings

    def get_model(self, profile: Profile) -> RiskModel | None:
        """Return the risk model in use for `profile`."""
        return self._cases.resolve_profile(profile).risk_model

    def fit_model(self, study_name: str) -> RiskModel:
        """Fit a model to the reference labels of `study_name`. Nothing changes until it is adopted.

        A case's reference is its file's label, or else the reviewers' final label. The present
        model, if any, is the prior.

        Raises:
            InputError: Too few cases have a reference label.
        """
        profile = self._studies.get_manifest(study_name)[0].profile
        return error_risk.fit_risk_model(
            self._iter_examples(study_name),
            source=f"The reference labels of the study '{study_name}'",
            prior=profile.risk_model,
        )

    def adopt_model(self, study_name: str, model: RiskModel | None) -> None:
        """Use `model` for every case with the model and categories of `study_name`.

        None returns to the bundled model, or to none. The policies of the affected studies lapse.
        """
        self._cases.set_risk_model(self._studies.get_manifest(study_name)[0].profile, model)

    def _iter_examples(self, study_name: str) -> Iterator[error_risk.RiskExample]:
        for item in self._listings.iter_items(CaseQuery(source=study_name)):
            case = item.case
            labels = case.listed_labels if case.true_label else ()
            if not labels and item.deciding_entries and item.final_label not in (None, AMBIGUOUS):
                labels = (str(item.final_label),)
            if labels and (counts := case.concept_counts) is not None:
                is_complete = case.has_single_category is not False
                yield error_risk.RiskExample(
                    case.prediction, counts, labels, case.text_hash, is_complete
                )
