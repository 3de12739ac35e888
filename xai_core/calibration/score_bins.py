"""The accuracy that a study measured for predictions with a similar top score."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from xai_core.domain.prediction import Prediction
from xai_core.domain.study import Study

MIN_CASE_COUNT = 30

type ScoreRange = tuple[float, float]
type _ScoreBin = ScoreRange | str | None  # a range, or a label that has no score

_SCORE_RANGES = ((0.99, 1.0), (0.9, 0.99), (0.7, 0.9), (0.0, 0.7))


@dataclass(frozen=True, kw_only=True)
class ScoreBinAccuracy:
    """The outcomes of the labeled cases in one bin.

    Attributes:
        score_range: The bin's bounds on the top score; the lower one is inclusive. None for a
            label with no score, whose bin is the cases with that label.
    """

    score_range: ScoreRange | None
    case_count: int
    correct_count: int

    @property
    def accuracy(self) -> float:
        return self.correct_count / self.case_count


def compute_score_bin_accuracy(study: Study, prediction: Prediction) -> ScoreBinAccuracy | None:
    """Return the accuracy of `study` in the bin of `prediction`.

    Returns None if the bin has fewer than MIN_CASE_COUNT labeled cases.
    """
    score_bin, counts = _find_score_bin(prediction), _count_outcomes_by_bin(study)
    correct_count, error_count = counts[score_bin, False], counts[score_bin, True]
    if correct_count + error_count < MIN_CASE_COUNT:
        return None
    return ScoreBinAccuracy(
        score_range=score_bin if isinstance(score_bin, tuple) else None,
        case_count=correct_count + error_count,
        correct_count=correct_count,
    )


@lru_cache(maxsize=4)  # a Study hashes by identity
def _count_outcomes_by_bin(study: Study) -> Counter[tuple[_ScoreBin, bool]]:
    return Counter(
        (_find_score_bin(case.prediction), case.is_misclassified) for case in study.labeled_cases
    )


def _find_score_bin(prediction: Prediction) -> _ScoreBin:
    if prediction.label not in prediction.scores:
        return prediction.label
    return next((low, high) for low, high in _SCORE_RANGES if prediction.top_score >= low)
