"""Sections on how well the error risk finds a study's wrong labels, and on its calibration."""

from collections.abc import Callable, Mapping

from xai_core.analysis.error_risk import (
    MIN_CALIBRATION_ROW_COUNT,
    ErrorRiskSummary,
    RiskPerformance,
    summarize_error_risk,
)
from xai_core.domain.risk import HIGH_RISK_FRACTION
from xai_core.domain.study import Study
from xai_core.metrics.intervals import MIN_SAMPLE_SIZE
from xai_core.views.formatting import (
    TOO_FEW,
    format_count,
    format_interval,
    format_number,
    join_sentences,
)
from xai_core.views.messages import NO_RISK_MODEL
from xai_core.views.risk_messages import CHANCE_AUROC
from xai_core.views.sections.base import Section, Table
from xai_core.views.study_messages import (
    format_excluded_records,
    format_fitted_rows,
    format_reviewed_labels,
    format_unfinished_warning,
)
lazy from xai_core.views.figures.reliability import plot_reliability

_TITLE = "Does the error risk find wrong labels?"
_CALIBRATION_TITLE = "Does a risk mean what it says?"
_SINGLE_LABEL, _ALL = "Single-label abstracts", "All abstracts"
_RISKIEST = f"riskiest {HIGH_RISK_FRACTION:.0%}"

_CELL_FORMATTERS: dict[str, Callable[[RiskPerformance], str]] = {
    "Abstracts": lambda rows: f"{rows.row_count:,}",
    "Wrong labels": lambda rows: f"{rows.error_count:,}",
    f"Errors caught in the {_RISKIEST}": lambda rows: format_interval(rows.error_recall, ".0%"),
    f"Errors caught in the lowest {HIGH_RISK_FRACTION:.0%} of top scores": lambda rows: (
        format_interval(rows.top_score_error_recall, ".0%")
    ),
    "AUROC of the error risk": lambda rows: format_interval(rows.auroc),
    "AUROC of the top score": lambda rows: format_interval(rows.top_score_auroc),
    "Calibration error (ECE)": lambda rows: format_interval(rows.calibration_error, ".3f"),
    "Second opinions given": lambda rows: f"{rows.suggestion_count:,}",
    "Macro-F1 of the model’s labels": lambda rows: format_interval(rows.label_macro_f1, ".3f"),
    "Macro-F1 with second opinions taken": lambda rows: format_interval(
        rows.suggestion_macro_f1, ".3f"
    ),
}


def build_risk_sections(study: Study) -> list[Section]:
    """Build the error risk's figures on `study` and its reliability diagram, or the reason not."""
    warning = format_unfinished_warning(study.summary)
    if (summary := summarize_error_risk(study)) is None:
        return [Section(_TITLE, NO_RISK_MODEL, warning=warning)]
    if not (columns := _select_columns(summary)):
        return [Section(_TITLE, _format_missing_rows(summary), warning=warning)]
    table = Table(
        ["", *columns],
        [
            [name, *map(format_cell, columns.values())]
            for name, format_cell in _CELL_FORMATTERS.items()
        ],
    )
    sentences = join_sentences(
        _format_conclusion(*next(iter(columns.items()))),
        format_fitted_rows(summary.fitted_count, "This"),
        format_reviewed_labels(study.summary),
        format_excluded_records(study.summary),
    )
    note = join_sentences(
        "AUROC is the chance that a wrong label ranks as riskier than a right one; 0.5 is a guess. "
        "Macro-F1 is an overall score, with each category counting equally. Brackets hold 95% "
        "intervals.",
        "Where a text has several categories, a label counts as wrong unless it is the one that "
        "its record names, so the column of all abstracts overstates the errors."
        if summary.single_label_rows != summary.all_rows
        else "",
    )
    return [
        Section(_TITLE, sentences, [table], note=note, warning=warning),
        _build_calibration_section(columns),
    ]


def _select_columns(summary: ErrorRiskSummary) -> dict[str, RiskPerformance]:
    columns = {_ALL: summary.all_rows} if summary.all_rows else {}
    if summary.single_label_rows and summary.single_label_rows != summary.all_rows:
        return {_SINGLE_LABEL: summary.single_label_rows} | columns
    return columns


def _format_missing_rows(summary: ErrorRiskSummary) -> str:
    if not summary.fitted_count:
        return "It needs abstracts with a reference label, from the file or from a random sample."
    figures = summary.model.figures
    sentence = (
        f"The risk model was fitted on every labelled abstract here ({summary.fitted_count:,}), "
        "so they cannot test it."
    )
    if figures.auroc is None or figures.auroc_interval is None:
        return sentence
    low, high = figures.auroc_interval
    return (
        f"{sentence} Cross-validated on {figures.row_count:,} of its fitting rows, its AUROC was "
        f"{figures.auroc:.2f} ({low:.2f} to {high:.2f})."
    )


def _format_conclusion(name: str, rows: RiskPerformance) -> str:
    if rows.auroc.is_sample_too_small:
        return (
            f"There are {TOO_FEW}: it takes {MIN_SAMPLE_SIZE} wrong labels and {MIN_SAMPLE_SIZE} "
            f"right ones, and {_describe_rows(name, rows)} have {rows.error_count:,} and "
            f"{rows.row_count - rows.error_count:,}."
        )
    conclusion = "Yes." if rows.auroc.is_above(CHANCE_AUROC) else "Not better than guessing here."
    return (
        f"{conclusion} Of {_describe_rows(name, rows)}, the {_RISKIEST} hold "
        f"{format_interval(rows.error_recall, '.0%')} of the {rows.error_count:,} wrong labels."
    )


def _describe_rows(name: str, rows: RiskPerformance) -> str:
    noun = "single-label abstract" if name == _SINGLE_LABEL else "abstract"
    return f"the {format_count(rows.row_count, noun)}"


def _build_calibration_section(columns: Mapping[str, RiskPerformance]) -> Section:
    columns = {
        name: rows
        for name, rows in columns.items()
        if not rows.calibration_error.is_sample_too_small
    }
    if not columns:
        summary = f"There are {TOO_FEW}: it takes {MIN_CALIBRATION_ROW_COUNT} labelled abstracts."
        return Section(_CALIBRATION_TITLE, summary)
    gaps = (
        f"On {_describe_rows(name, rows)}, the risk is "
        f"{format_number(100 * (rows.calibration_error.value or 0), '.1f')} percentage points from "
        "the observed error rate, on average."
        for name, rows in columns.items()
    )
    bins_by_name = {
        name: [risk_bin for risk_bin in rows.bins if not risk_bin.error_rate.is_sample_too_small]
        for name, rows in columns.items()
    }
    return Section(
        _CALIBRATION_TITLE,
        join_sentences(*gaps),
        plot_figure=lambda: plot_reliability(bins_by_name),
        note="The reliability diagram groups abstracts by tenths of risk, with 95% intervals. "
        "A group above the dashed line is wrong more often than its risk says. Groups of under "
        f"{MIN_SAMPLE_SIZE} are not drawn, but count in the average, which noise inflates.",
    )
