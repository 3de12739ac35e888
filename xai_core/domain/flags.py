"""Review flags: reasons for a person to look at a case."""

from dataclasses import dataclass

from xai_core.domain.agreement import Agreement, AgreementThreshold
from xai_core.domain.prediction import Prediction
from xai_core.text.language import is_english

NEAR_TIE_MARGIN = 0.05

# Display names, from the most serious flag to the least.
FLAG_NAMES = {
    "by_person": "Flagged by a person",
    "not_english": "Not English",
    "high_error_risk": "High error risk",
    "no_category_fits": "No category fits",
    "catch_all_label": "Catch-all label",
    "near_tie": "Near tie",
    "low_agreement": "Low agreement",
}

# A set of flags is a bit mask, which orders cases by their most serious flag first.
FLAG_BITS = {name: 1 << index for index, name in enumerate(reversed(FLAG_NAMES))}


@dataclass(frozen=True)
class Flag:
    """A flag's `name`, which is a key of FLAG_NAMES, and a sentence that gives its `reason`."""

    name: str
    reason: str


def compute_language_flags(text: str) -> list[Flag]:
    """Return the `not_english` flag if `text` is in another language, else no flag."""
    if is_english(text):
        return []
    reason = (
        "This text is not in English. The model reads only English, so do not rely on its label."
    )
    return [Flag("not_english", reason)]


def create_risk_flag(error_risk: float, reason: str) -> Flag:
    """Return the `high_error_risk` flag for `error_risk`, which `reason` explains."""
    return Flag(
        "high_error_risk",
        f"The chance that this label is wrong is {min(error_risk, 0.99):.0%}. {reason}".strip(),
    )


def compute_prediction_flags(prediction: Prediction) -> list[Flag]:
    """Return the flags that follow from `prediction` alone."""
    taxonomy, label, scores = prediction.taxonomy, prediction.label, prediction.scores
    if label is None:
        return [Flag("no_category_fits", "The model does not take this text to be in its field.")]
    if not prediction.has_fitting_class:
        reason = (
            f"Every class scores under {taxonomy.fit_threshold:g}. "
            f"{taxonomy[label].name} is only the highest of them."
        )
        return [Flag("no_category_fits", reason)]
    flags = []
    if taxonomy[label].catch_all:
        reason = f"{taxonomy[label].name} is a catch-all label, so a person should read this text."
        flags.append(Flag("catch_all_label", reason))
    if label in scores and len(scores) > 1:
        runner_up = prediction.ranking[1]
        if scores[label] - scores[runner_up] < NEAR_TIE_MARGIN:
            reason = f"{taxonomy[runner_up].name} scores almost as high ({scores[runner_up]:.3f})."
            flags.append(Flag("near_tie", reason))
    return flags


def compute_agreement_flags(
    agreement: Agreement | None, threshold: AgreementThreshold | None
) -> list[Flag]:
    """Return the `low_agreement` flag if `agreement` is below `threshold`, else no flag."""
    if not (agreement and threshold and agreement.adjusted < threshold.value):
        return []
    digits = 3 if f"{agreement.adjusted:.2f}" == f"{threshold.value:.2f}" else 2
    reason = (
        f"The explanations agree little: adjusted agreement is {agreement.adjusted:.{digits}f}, "
        f"and the lowest {threshold.percentile}% of the study “{threshold.study_name}” are under "
        f"{threshold.value:.{digits}f}."
    )
    if not threshold.is_calibrated:
        reason += " That threshold is uncalibrated for these settings."
    return [Flag("low_agreement", reason)]
