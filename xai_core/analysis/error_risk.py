"""How well the error risk finds a study's wrong labels, on rows outside the risk model's fit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from xai_core.domain.case import Case
from xai_core.domain.risk import HIGH_RISK_FRACTION, RiskAssessment, RiskModel
from xai_core.domain.study import Study
from xai_core.metrics.calibration import (
    ReliabilityBin,
    compute_calibration_error,
    compute_error_recall,
    compute_reliability_bins,
)
from xai_core.metrics.classification import compute_confusion_matrix
from xai_core.metrics.intervals import (
    EMPTY_ESTIMATE,
    MIN_SAMPLE_SIZE,
    Estimate,
    compute_wilson_interval,
    estimate_auroc,
)

# With fewer rows, the sampling noise in the bins alone gives a calibration error of about 0.1.
MIN_CALIBRATION_ROW_COUNT = 100

type AssessedCase = tuple[Case, RiskAssessment]


@dataclass(frozen=True, kw_only=True)
class RiskPerformance:
    """The figures of one set of rows. An error is a label that differs from `Case.true_label`.

    Attributes:
        calibration_error: The expected calibration error, over `bins`. Its sample is too small
            below MIN_CALIBRATION_ROW_COUNT rows, and it has no interval.
        error_recall, top_score_error_recall: The fraction of the errors that is in the
            HIGH_RISK_FRACTION of the rows with the highest risk, or the lowest top score.
        label_macro_f1, suggestion_macro_f1: Before and after the suggested labels are applied.
        suggestion_count: The rows that have a suggested label.
    """

    row_count: int
    error_count: int
    auroc: Estimate
    top_score_auroc: Estimate
    calibration_error: Estimate
    bins: tuple[ReliabilityBin, ...]
    error_recall: Estimate
    top_score_error_recall: Estimate
    label_macro_f1: Estimate
    suggestion_macro_f1: Estimate
    suggestion_count: int


@dataclass(frozen=True, kw_only=True)
class ErrorRiskSummary:
    """The results of `model` on the labeled cases of a study.

    Attributes:
        fitted_count: The labeled cases that are omitted, because `model` was fitted on them.
        all_rows, single_label_rows: None if no such row remains.
    """

    model: RiskModel
    fitted_count: int
    all_rows: RiskPerformance | None
    single_label_rows: RiskPerformance | None


def summarize_error_risk(study: Study) -> ErrorRiskSummary | None:
    """Measure the error risk on the labeled cases of `study`; None if it has no risk model."""
    if (model := study.profile.risk_model) is None:
        return None
    rows = assess_held_out_cases(study.labeled_cases)
    return ErrorRiskSummary(
        model=model,
        fitted_count=sum(map(is_fitting_row, study.labeled_cases)),
        all_rows=_measure_rows(rows),
        single_label_rows=_measure_rows([row for row in rows if row[0].is_single_label]),
    )


def is_fitting_row(case: Case) -> bool:
    """Return whether the risk model of `case` was fitted on its text."""
    model = case.profile.risk_model
    return model is not None and model.is_fitted_on(case.text_hash)


def assess_held_out_cases(cases: Iterable[Case]) -> list[AssessedCase]:
    """Return each of `cases` that has a risk and is not a fitting row, with its assessment."""
    return [(case, risk) for case in cases if not is_fitting_row(case) and (risk := case.risk)]


def estimate_error_risk_auroc(rows: Sequence[AssessedCase]) -> Estimate:
    """Estimate the probability that an error in `rows` has a higher risk than a correct label."""
    return estimate_auroc(
        [-risk.error_risk for case, risk in rows if case.is_misclassified],
        [-risk.error_risk for case, risk in rows if not case.is_misclassified],
    )


def _measure_rows(rows: Sequence[AssessedCase]) -> RiskPerformance | None:
    if not rows:
        return None
    cases, risks = [case for case, _ in rows], [risk.error_risk for _, risk in rows]
    errors = [case.is_misclassified for case in cases]
    return RiskPerformance(
        row_count=len(rows),
        error_count=sum(errors),
        auroc=estimate_error_risk_auroc(rows),
        top_score_auroc=estimate_auroc(
            [case.prediction.top_score for case in cases if case.is_misclassified],
            [case.prediction.top_score for case in cases if not case.is_misclassified],
        ),
        calibration_error=Estimate(
            compute_calibration_error(risks, errors),
            len(rows),
            is_sample_too_small=len(rows) < MIN_CALIBRATION_ROW_COUNT,
        ),
        bins=compute_reliability_bins(risks, errors),
        error_recall=_estimate_error_recall(risks, errors),
        top_score_error_recall=_estimate_error_recall(
            [-case.prediction.top_score for case in cases], errors
        ),
        label_macro_f1=_estimate_macro_f1(cases, (case.label for case in cases)),
        suggestion_macro_f1=_estimate_macro_f1(
            cases, (risk.suggested_label or case.label for case, risk in rows)
        ),
        suggestion_count=sum(risk.suggested_label is not None for _, risk in rows),
    )


def _estimate_error_recall(risks: Sequence[float], errors: Sequence[bool]) -> Estimate:
    if (recall := compute_error_recall(risks, errors, HIGH_RISK_FRACTION)) is None:
        return EMPTY_ESTIMATE
    if (error_count := sum(errors)) < MIN_SAMPLE_SIZE:
        return Estimate(recall, error_count, is_sample_too_small=True)
    return Estimate(recall, error_count, *compute_wilson_interval(recall, error_count))


def _estimate_macro_f1(cases: Sequence[Case], labels: Iterable[str | None]) -> Estimate:
    label_pairs = zip((case.true_label for case in cases), labels, strict=True)
    class_keys = list(cases[0].profile.taxonomy.classes_by_key)
    return compute_confusion_matrix(class_keys, label_pairs).macro_f1
