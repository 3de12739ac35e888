"""The section on whether low agreement detects a study's misclassified cases."""

from collections.abc import Iterable, Mapping

from xai_core.analysis.error_detection import (
    ErrorSignal,
    compute_error_detection_auroc,
    compute_prediction_auroc,
    estimate_agreement_by_outcome,
)
from xai_core.analysis.error_risk import (
    assess_held_out_cases,
    estimate_error_risk_auroc,
    is_fitting_row,
)
from xai_core.domain.case import Case
from xai_core.domain.study import Study
from xai_core.metrics.intervals import MIN_SAMPLE_SIZE, Estimate
from xai_core.views.formatting import MISSING, TOO_FEW, format_interval, join_sentences
from xai_core.views.risk_messages import CHANCE_AUROC
from xai_core.views.sections.base import Section, Table
from xai_core.views.study_messages import (
    format_excluded_explanations,
    format_excluded_records,
    format_fitted_rows,
    format_unfinished_warning,
)
lazy from xai_core.views.figures.intervals import plot_intervals

_TITLE = "Does low agreement mark wrong labels?"
_LOW_POWER_SAMPLE_SIZE = 100
_SIGNAL_HEADER = "Signal"
_RISK_NAME = "High error risk"
_SIGNAL_NAMES = {
    ErrorSignal.ADJUSTED_AGREEMENT: "Low adjusted agreement",
    ErrorSignal.RAW_AGREEMENT: "Low raw agreement",
    ErrorSignal.TOP_SCORE: "Low top score",
    ErrorSignal.MARGIN: "Low margin",
}
_AUROC_NOTE = (
    "AUROC is the chance that a signal ranks a wrong label as more doubtful than a right one; "
    "0.5 is a guess. Intervals are 95%, from a bootstrap."
)


def build_error_detection_section(study: Study) -> Section:
    """Build the test of whether low agreement indicates a misclassification in `study`."""
    sample_aurocs = compute_error_detection_auroc(study)
    auroc = sample_aurocs[ErrorSignal.ADJUSTED_AGREEMENT]
    correct, misclassified = estimate_agreement_by_outcome(study)
    if auroc.is_sample_too_small:
        return _build_small_sample_section(study, misclassified.sample_size, correct.sample_size)
    summary = join_sentences(
        _format_conclusion(auroc),
        f"Its AUROC is {format_interval(auroc)}, on {auroc.sample_size} abstracts of which "
        f"{misclassified.sample_size} are wrong.",
        "So few can reveal only a large effect."
        if auroc.sample_size < _LOW_POWER_SAMPLE_SIZE
        else "",
        format_excluded_explanations(study, requires_label=True),
    )
    study_aurocs = _compute_study_aurocs(study)
    sample = [case for case, _ in study.case_agreements if case.true_label]
    named_aurocs = _name_aurocs(sample_aurocs, sample)
    signal_table = Table(
        [
            _SIGNAL_HEADER,
            f"AUROC on these {auroc.sample_size}",
            f"On all {len(study.labeled_cases):,} labelled",
        ],
        [
            [
                name,
                format_interval(estimate),
                format_interval(study_aurocs[name]) if name in study_aurocs else MISSING,
            ]
            for name, estimate in named_aurocs.items()
        ],
    )
    outcome_table = Table(
        ["Label", "n", "Adjusted agreement"],
        [
            [name, str(estimate.sample_size), format_interval(estimate)]
            for name, estimate in (("Right", correct), ("Wrong", misclassified))
        ],
    )
    return Section(
        _TITLE,
        summary,
        [signal_table, outcome_table],
        plot_figure=lambda: plot_intervals(
            named_aurocs, "AUROC for finding wrong labels", CHANCE_AUROC
        ),
        note=join_sentences(
            format_excluded_records(study.summary, "The column of all labelled abstracts"),
            _format_fitted_rows(study),
            _AUROC_NOTE,
            "The published study drew its claim from one abstract a class.",
        ),
        warning=format_unfinished_warning(study.summary),
    )


def _compute_study_aurocs(study: Study) -> dict[str, Estimate]:
    return _name_aurocs(compute_prediction_auroc(study.labeled_cases), study.labeled_cases)


def _name_aurocs(
    aurocs: Mapping[ErrorSignal, Estimate], cases: Iterable[Case]
) -> dict[str, Estimate]:
    """Return `aurocs` by display name, followed by that of the error risk on `cases`, if any."""
    named_aurocs = {_SIGNAL_NAMES[signal]: estimate for signal, estimate in aurocs.items()}
    if rows := assess_held_out_cases(cases):
        named_aurocs[_RISK_NAME] = estimate_error_risk_auroc(rows)
    return named_aurocs


def _format_fitted_rows(study: Study) -> str:
    return format_fitted_rows(sum(map(is_fitting_row, study.labeled_cases)), "The error risk")


def _format_conclusion(auroc: Estimate) -> str:
    if auroc.is_above(CHANCE_AUROC):
        return "Yes: it does better than chance here."
    if auroc.is_below(CHANCE_AUROC):
        return "No: here, wrong labels have the higher agreement."
    return "There is no evidence of that here: it cannot be told from chance."


def _build_small_sample_section(study: Study, error_count: int, correct_count: int) -> Section:
    warning = format_unfinished_warning(study.summary)
    summary = join_sentences(
        f"There are {TOO_FEW}. This test needs {MIN_SAMPLE_SIZE} or more explained abstracts with "
        f"a wrong label, and {MIN_SAMPLE_SIZE} right. There are {error_count} and {correct_count}.",
        format_excluded_explanations(study, requires_label=True),
    )
    aurocs = _compute_study_aurocs(study)
    if all(estimate.is_sample_too_small for estimate in aurocs.values()):
        return Section(_TITLE, summary, warning=warning)
    table = Table(
        [_SIGNAL_HEADER, f"AUROC on all {len(study.labeled_cases):,} labelled"],
        [[name, format_interval(estimate)] for name, estimate in aurocs.items()],
    )
    return Section(
        _TITLE,
        f"{summary} These signals need no explanation:",
        [table],
        note=join_sentences(
            format_excluded_records(study.summary, "The table"),
            _format_fitted_rows(study),
            _AUROC_NOTE,
        ),
        warning=warning,
    )
