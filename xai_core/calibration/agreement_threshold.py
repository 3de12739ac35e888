"""The threshold for low agreement: a percentile of a reference study's adjusted agreements."""

from collections.abc import Sequence

lazy import numpy as np

from xai_core.domain.agreement import AgreementThreshold

DEFAULT_PERCENTILE = 20
PERCENTILE_RANGE = range(51)  # 0 disables the flag; above 50 it would be raised for most cases
MIN_CASE_COUNT = 20


def compute_agreement_threshold(
    study_name: str, agreements: Sequence[float], percentile: int, *, is_calibrated: bool
) -> AgreementThreshold | None:
    """Return the `percentile` of `study_name`'s adjusted `agreements`; None if it is 0.

    `is_calibrated` states whether that study has the profile of the cases to be flagged.
    """
    if not (percentile and agreements):
        return None
    return AgreementThreshold(
        percentile=percentile,
        value=float(np.percentile(agreements, percentile)),
        study_name=study_name,
        case_count=len(agreements),
        is_calibrated=is_calibrated,
    )
