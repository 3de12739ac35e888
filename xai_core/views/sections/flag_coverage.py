"""The section on how many of a study's cases and errors each review flag selects."""

from xai_core.analysis.error_risk import is_fitting_row
from xai_core.analysis.flag_coverage import (
    ANY_FLAG,
    ANY_PREDICTION_FLAG,
    FlagCoverage,
    compute_flag_coverage,
    compute_flag_stability,
)
from xai_core.domain.agreement import AgreementThreshold
from xai_core.domain.flags import FLAG_NAMES, NEAR_TIE_MARGIN
from xai_core.domain.study import Study
from xai_core.views.formatting import format_interval, format_number, join_sentences
from xai_core.views.risk_messages import format_agreement_worth, format_risk
from xai_core.views.sections.base import Section, Table
from xai_core.views.study_messages import (
    format_excluded_records,
    format_fitted_rows,
    format_reviewed_labels,
    format_unfinished_warning,
)

_ROW_NAMES = FLAG_NAMES | {ANY_PREDICTION_FLAG: "Any flag above", ANY_FLAG: "Any flag"}
_NO_TEXT_NOTE = "“Not English” is counted only where the text is loaded."


def build_flag_coverage_section(study: Study) -> Section:
    """Build the flag rates and error recalls of `study`, under its agreement threshold."""
    title, warning = (
        f"What the flags buy on “{study.name}”",
        format_unfinished_warning(study.summary),
    )
    definitions = (
        f"{format_threshold_summary(study.agreement_threshold)} "
        f"A near tie is a lead of under {NEAR_TIE_MARGIN:g}."
    )
    if model := study.profile.risk_model:
        definitions += f" A high error risk is {format_risk(model.high_risk_threshold)} or more."
    if not study.labeled_cases:
        summary = f"{definitions} With no recognised labels on record, errors cannot be counted."
        return Section(title, summary, warning=warning)
    table = Table(
        ["Flag", "n", "Cases flagged", "Errors caught", "Errors missed", "Caught at random"],
        [_build_flag_row(key, coverage) for key, coverage in compute_flag_coverage(study).items()],
    )
    note = join_sentences(
        "A flag earns its place where it catches more errors than flagging as many cases at "
        "random would. Brackets hold 95% Wilson intervals.",
        format_agreement_worth(study) if study.agreement_threshold else "",
        _format_stability(study),
        "" if all(case.text for case in study.labeled_cases) else _NO_TEXT_NOTE,
    )
    fitted_count = sum(map(is_fitting_row, study.labeled_cases))
    summary = join_sentences(
        definitions,
        format_reviewed_labels(study.summary),
        format_excluded_records(study.summary),
        format_fitted_rows(fitted_count, "Each row that includes the error risk"),
    )
    return Section(title, summary, [table], note=note, warning=warning)


def format_threshold_summary(threshold: AgreementThreshold | None) -> str:
    """State the value and the origin of `threshold`, or that there is none."""
    if threshold is None:
        return "Low agreement is not being flagged."
    sentence = (
        f"Low agreement is an adjusted agreement under {threshold.value:.3f}: the lowest "
        f"{threshold.percentile}% of the {threshold.case_count} explained abstracts of the study "
        f"“{threshold.study_name}”."
    )
    if threshold.is_calibrated:
        return sentence
    return (
        f"{sentence} Uncalibrated: that study had other settings. Run one with these settings "
        "that explains 20 or more abstracts."
    )


def _build_flag_row(key: str, coverage: FlagCoverage) -> list[str]:
    rates = (coverage.flag_rate, coverage.error_recall, coverage.miss_rate)
    return [
        _ROW_NAMES[key],
        f"{coverage.flag_rate.sample_size:,}",
        *(format_interval(rate, ".0%") for rate in rates),
        format_number(coverage.flag_rate.value, ".0%"),
    ]


def _format_stability(study: Study) -> str:
    if (stability := compute_flag_stability(study)) is None:
        return ""
    unchanged, retained = stability.unchanged_rate, stability.retention_rate
    sentence = (
        "On a second seed, the agreement verdict stayed the same for "
        f"{format_interval(unchanged, '.0%')} of {unchanged.sample_size} cases"
    )
    if not retained.sample_size:
        return f"{sentence}."
    return (
        f"{sentence}, and {format_interval(retained, '.0%')} of the {retained.sample_size} "
        "flagged stayed so."
    )
