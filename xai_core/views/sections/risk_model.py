"""A fitted risk model's cross-validated figures, and whether to adopt it."""

from xai_core.domain.risk import HIGH_RISK_FRACTION, RiskFigures, RiskModel
from xai_core.metrics.intervals import MIN_SAMPLE_SIZE, Estimate
from xai_core.views.formatting import MISSING, TOO_FEW, format_count, format_interval, format_number
from xai_core.views.sections.base import Section, Table

_CHANCE_AUROC = 0.5
# Differences below these are too small to decide a recommendation.
_MIN_AUROC_DIFFERENCE = 0.02
_MIN_CALIBRATION_DIFFERENCE = 0.05
_NOTE = (
    "The new model's figures are cross-validated: each abstract is scored by a fit that left it "
    "out. AUROC is the chance that a wrong label gets a higher risk than a right one; 0.5 is a "
    "guess. Ranges are 95% intervals. The calibration error is the average gap between the stated "
    "risk and the observed error rate. Abstracts that a risk model was fitted on cannot certify "
    "an acceptance policy."
)


def build_risk_model_section(model: RiskModel) -> Section:
    """Build the figures of the newly fitted `model` beside its prior's and the top score's."""
    figures, prior = model.figures, model.prior_figures
    top_score_column = [
        _format_auroc(figures.top_score_auroc, figures.top_score_auroc_interval),
        _format_recall(figures.top_score_error_recall, figures.error_count),
        MISSING,
    ]
    columns = {
        "": [
            "Finding wrong labels (AUROC)",
            f"Wrong labels in the riskiest {HIGH_RISK_FRACTION:.0%}",
            "Calibration error",
        ],
        "New model": _format_column(figures),
        **({"Present model": _format_column(prior)} if prior else {}),
        "Top score alone": top_score_column,
    }
    table = Table(list(columns), list(zip(*columns.values(), strict=True)))
    return Section(
        "Is the new risk model better?",
        f"{_format_recommendation(figures, prior)} It was tested on "
        f"{format_count(figures.row_count, 'abstract')}, {figures.error_count:,} of them with a "
        "wrong label.",
        [table],
        note=_NOTE,
    )


def _format_recommendation(figures: RiskFigures, prior: RiskFigures | None) -> str:
    if figures.auroc is None or figures.auroc_interval is None:
        return (
            f"There are {TOO_FEW}: judging it needs {MIN_SAMPLE_SIZE} wrong labels and "
            f"{MIN_SAMPLE_SIZE} right ones. Label more abstracts before you rely on it."
        )
    if figures.auroc_interval[0] <= _CHANCE_AUROC:
        return "Do not rely on it: it cannot be told from guessing at finding wrong labels."
    if prior is None or prior.auroc is None:
        if figures.auroc < (figures.top_score_auroc or 0) + _MIN_AUROC_DIFFERENCE:
            return (
                "Adopt it if you need an acceptance policy: it finds wrong labels, though no "
                "better than the top score alone."
            )
        return "Adopt it: on these abstracts it finds wrong labels better than the top score alone."
    difference = figures.auroc - prior.auroc
    if difference >= _MIN_AUROC_DIFFERENCE:
        return "Adopt it: on these abstracts it finds wrong labels better than the present model."
    is_better_calibrated = (
        prior.calibration_error - figures.calibration_error >= _MIN_CALIBRATION_DIFFERENCE
    )
    if difference > -_MIN_AUROC_DIFFERENCE and is_better_calibrated:
        return (
            "Adopt it: it finds wrong labels as well as the present model, and its risks are "
            "closer to the observed error rates."
        )
    return "Keep the present model: the new one is no better at finding wrong labels."


def _format_column(figures: RiskFigures) -> list[str]:
    return [
        _format_auroc(figures.auroc, figures.auroc_interval),
        _format_recall(figures.error_recall, figures.error_count),
        format_number(figures.calibration_error),
    ]


def _format_recall(value: float | None, error_count: int) -> str:
    return TOO_FEW if error_count < MIN_SAMPLE_SIZE else format_number(value, ".0%")


def _format_auroc(value: float | None, interval: tuple[float, float] | None) -> str:
    low, high = interval or (None, None)
    return format_interval(Estimate(value, 0, low, high, is_sample_too_small=interval is None))
