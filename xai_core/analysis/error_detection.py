"""How well low agreement, and other signals, detect a study's misclassified cases."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto

from xai_core.domain.case import Case
from xai_core.domain.study import Study
from xai_core.metrics.intervals import Estimate, bootstrap_mean, estimate_auroc


class ErrorSignal(Enum):
    """A number for each case whose low values may indicate a misclassification."""

    ADJUSTED_AGREEMENT = auto()
    RAW_AGREEMENT = auto()
    TOP_SCORE = auto()
    MARGIN = auto()


def compute_error_detection_auroc(study: Study) -> dict[ErrorSignal, Estimate]:
    """Estimate each signal's AUROC on the labeled cases of `study` that have an agreement."""
    pairs = [(case, agreement) for case, agreement in study.case_agreements if case.true_label]
    cases = [case for case, _ in pairs]
    return {
        ErrorSignal.ADJUSTED_AGREEMENT: _estimate_signal_auroc(
            cases, (agreement.adjusted for _, agreement in pairs)
        ),
        ErrorSignal.RAW_AGREEMENT: _estimate_signal_auroc(
            cases, (agreement.mean for _, agreement in pairs)
        ),
    } | compute_prediction_auroc(cases)


def compute_prediction_auroc(cases: Sequence[Case]) -> dict[ErrorSignal, Estimate]:
    """Estimate, on the labeled `cases`, the AUROC of the signals that need no explanation."""
    predictions = [case.prediction for case in cases]
    return {
        ErrorSignal.TOP_SCORE: _estimate_signal_auroc(
            cases, (prediction.top_score for prediction in predictions)
        ),
        ErrorSignal.MARGIN: _estimate_signal_auroc(
            cases, (prediction.margin for prediction in predictions)
        ),
    }


def estimate_agreement_by_outcome(study: Study) -> tuple[Estimate, Estimate]:
    """Estimate the adjusted agreement of the correct and of the misclassified cases of `study`."""
    correct_values: list[float] = []
    error_values: list[float] = []
    for case, agreement in study.case_agreements:
        if case.true_label:
            (error_values if case.is_misclassified else correct_values).append(agreement.adjusted)
    return bootstrap_mean(correct_values), bootstrap_mean(error_values)


def _estimate_signal_auroc(cases: Sequence[Case], values: Iterable[float]) -> Estimate:
    correct_values: list[float] = []
    error_values: list[float] = []
    for case, value in zip(cases, values, strict=True):
        (error_values if case.is_misclassified else correct_values).append(value)
    return estimate_auroc(error_values, correct_values)
