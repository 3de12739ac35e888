"""A study's statistics, and its comparison with another study, as JSON objects."""

from collections.abc import Container

from xai_core.analysis.accuracy import (
    compare_studies,
    compute_study_confusion_matrix,
    estimate_accuracy_on_any_label,
    estimate_single_label_accuracy,
)
from xai_core.analysis.error_detection import ErrorSignal, compute_error_detection_auroc
from xai_core.analysis.error_risk import ErrorRiskSummary, RiskPerformance, summarize_error_risk
from xai_core.analysis.faithfulness import (
    FaithfulnessSummary,
    estimate_self_agreement,
    summarize_faithfulness,
)
from xai_core.domain.study import Study
from xai_core.export.blinding import mask_record
from xai_core.export.json_records import (
    Record,
    build_estimate_record,
    build_model_record,
    build_study_case_record,
)

_SIGNAL_KEYS = {
    ErrorSignal.ADJUSTED_AGREEMENT: "Adjusted agreement",
    ErrorSignal.RAW_AGREEMENT: "Raw agreement",
    ErrorSignal.TOP_SCORE: "Top score",
    ErrorSignal.MARGIN: "Margin",
}


def build_study_record(study: Study, blind_ids: Container[str] = ()) -> Record:
    """Return the settings, statistics and cases of `study`, with those in `blind_ids` masked."""
    manifest, profile = study.manifest, study.profile
    matrix = compute_study_confusion_matrix(study.summary)
    recall = {key: matrix.estimate_recall(key).value for key in matrix.class_keys}
    return {
        "name": study.name,
        "profile": profile.name,
        "model": build_model_record(profile.checkpoint),
        "taxonomy": profile.taxonomy.name,
        "budget": profile.budget,
        "precision": profile.precision,
        "seed": manifest.seed,
        "source": manifest.source,
        "command": manifest.command,
        "finished": study.is_finished,
        "classes": list(matrix.class_keys),
        "confusion": [list(row) for row in matrix.counts] if study.labeled_cases else None,
        "recall": recall if study.labeled_cases else None,
        "macro_f1": matrix.macro_f1.value,
        "accuracy": matrix.accuracy.value,
        "accuracy_on_any_label": estimate_accuracy_on_any_label(study.summary).value,
        "single_label_accuracy": estimate_single_label_accuracy(study.summary).value,
        "risk": _build_risk_record(summarize_error_risk(study)),
        "auroc": {
            _SIGNAL_KEYS[signal]: build_estimate_record(estimate)
            for signal, estimate in compute_error_detection_auroc(study).items()
        },
        "faithfulness": {
            ranking: _build_faithfulness_record(summary)
            for ranking, summary in summarize_faithfulness(study).items()
        },
        "self_agreement": {
            method: build_estimate_record(estimate)
            for method, estimate in estimate_self_agreement(study).items()
        },
        "problems": [{"id": name, "problem": problem} for name, problem in study.problems],
        "cases": [mask_record(build_study_case_record(case), blind_ids) for case in study.cases],
    }


def build_comparison_record(first: Study, second: Study) -> Record:
    """Return the accuracy of `first` minus that of `second`, on the labeled texts in both.

    `better` names a study only if the 95% interval of the difference excludes 0.
    """
    comparison = compare_studies(first, second)
    difference, better = comparison.accuracy_difference, None
    if difference.is_above(0):
        better = first.name
    elif difference.is_below(0):
        better = second.name
    return {
        "other": second.name,
        "shared_count": comparison.common_text_count,
        "accuracy_difference": difference.value,
        "interval": [difference.low, difference.high],
        "better": better,
    }


def _build_risk_record(summary: ErrorRiskSummary | None) -> Record | None:
    if summary is None:
        return None
    return {
        "model": summary.model.id,
        "fitted_count": summary.fitted_count,
        "all_rows": _build_performance_record(summary.all_rows),
        "single_label_rows": _build_performance_record(summary.single_label_rows),
    }


def _build_performance_record(rows: RiskPerformance | None) -> Record | None:
    if rows is None:
        return None
    return {
        "row_count": rows.row_count,
        "error_count": rows.error_count,
        "suggestion_count": rows.suggestion_count,
        "auroc": build_estimate_record(rows.auroc),
        "top_score_auroc": build_estimate_record(rows.top_score_auroc),
        "calibration_error": build_estimate_record(rows.calibration_error),
        "error_recall": build_estimate_record(rows.error_recall),
        "top_score_error_recall": build_estimate_record(rows.top_score_error_recall),
        "label_macro_f1": build_estimate_record(rows.label_macro_f1),
        "suggestion_macro_f1": build_estimate_record(rows.suggestion_macro_f1),
        "bins": [
            {
                "low": risk_bin.low,
                "high": risk_bin.high,
                "mean_risk": risk_bin.mean_risk,
                "error_rate": build_estimate_record(risk_bin.error_rate),
            }
            for risk_bin in rows.bins
        ],
    }


def _build_faithfulness_record(summary: FaithfulnessSummary) -> Record:
    return {
        "comprehensiveness": summary.comprehensiveness,
        "sufficiency": summary.sufficiency,
        "gain": build_estimate_record(summary.gain),
        "behind_consensus": build_estimate_record(summary.consensus_advantage),
        "wins": summary.win_count,
    }
