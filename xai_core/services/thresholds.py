"""Choosing the study from which a profile's agreement threshold comes."""

from dataclasses import replace

from xai_core.calibration.agreement_threshold import (
    DEFAULT_PERCENTILE,
    MIN_CASE_COUNT,
    PERCENTILE_RANGE,
    compute_agreement_threshold,
)
from xai_core.domain.agreement import AgreementThreshold
from xai_core.domain.case import Case
from xai_core.domain.profile import DEFAULT_PROFILE, Profile
from xai_core.domain.study import Study
from xai_core.errors import InputError
from xai_core.storage.bundled import BundledRepository
from xai_core.storage.database import Database
from xai_core.storage.study_repository import StudyRepository

type Reference = tuple[str, list[float]]  # a study's name, and its adjusted agreements

_PERCENTILE_SETTING = "percentile"


class ThresholdService:
    """Agreement thresholds from `bundled` and `studies`, at the percentile in `database`."""

    def __init__(
        self, database: Database, studies: StudyRepository, bundled: BundledRepository
    ) -> None:
        self._database = database
        self._studies = studies
        self._bundled = bundled

    def get_percentile(self) -> int:
        """Return the percentile below which agreement is flagged; 0 if it never is."""
        return self._database.get_setting(_PERCENTILE_SETTING, DEFAULT_PERCENTILE)

    def set_percentile(self, percentile: int) -> None:
        """Store `percentile` for every user of the database."""
        if percentile not in PERCENTILE_RANGE:
            raise InputError(
                f"percentile must be 0 (off) to {PERCENTILE_RANGE[-1]}; got {percentile}."
            )
        self._database.set_setting(_PERCENTILE_SETTING, percentile)

    def get_threshold(
        self, profile: Profile, percentile: int | None = None
    ) -> AgreementThreshold | None:
        """Return the threshold for `profile` at `percentile`, by default the stored one.

        If no study of `profile` is large enough, it is the default profile's, marked uncalibrated.
        """
        reference = self._find_reference(profile)
        study_name, agreements = reference or _get_reference(
            self._bundled.get_study(DEFAULT_PROFILE)
        )
        return compute_agreement_threshold(
            study_name,
            agreements,
            self.get_percentile() if percentile is None else percentile,
            is_calibrated=reference is not None,
        )

    def attach_threshold(self, case: Case) -> Case:
        """Return `case` with its profile's threshold, so that its flags are complete."""
        return replace(case, agreement_threshold=self.get_threshold(case.profile))

    def _find_reference(self, profile: Profile) -> Reference | None:
        """A bundled study takes precedence, because its threshold is fixed in advance."""
        for study in self._bundled.list_studies():
            has_profile = study.profile.fingerprint == profile.fingerprint
            if has_profile and len(study.case_agreements) >= MIN_CASE_COUNT:
                return _get_reference(study)
        references = (
            (manifest.name, self._studies.list_agreements(manifest.name))
            for manifest in self._studies.list_manifests()
            if manifest.profile.fingerprint == profile.fingerprint
        )
        largest = max(references, key=lambda reference: len(reference[1]), default=None)
        return largest if largest and len(largest[1]) >= MIN_CASE_COUNT else None


def _get_reference(study: Study) -> Reference:
    return study.name, [agreement.adjusted for _, agreement in study.case_agreements]
