from dataclasses import replace

import pytest
from sklearn.metrics import roc_auc_score

from tests.support.concept_cases import make_risk_cases, make_risk_profile
from tests.support.factories import make_case, make_study
from xai_core.analysis.error_risk import summarize_error_risk
from xai_core.analysis.flag_coverage import compute_flag_coverage


def test_summarize_error_risk_without_risk_model_is_none():
    assert summarize_error_risk(make_study([make_case(methods=())])) is None


def test_summarize_error_risk_matches_reference_figures():
    cases = make_risk_cases(14, 6, make_risk_profile())
    cases[0] = replace(cases[0], true_labels=("nervous",))  # an error with a low risk
    rows = summarize_error_risk(make_study(cases)).all_rows
    errors, risks = [case.is_misclassified for case in cases], [case.error_risk for case in cases]
    assert rows.auroc.value == pytest.approx(roc_auc_score(errors, risks))
    assert rows.error_recall.value == pytest.approx(6 / 7)
    expected_gap = abs(14 * risks[0] - 1) + abs(6 * risks[-1] - 6)
    assert rows.calibration_error.value == pytest.approx(expected_gap / 20)
    assert rows.calibration_error.is_sample_too_small


def test_summarize_error_risk_applies_suggestions_only_to_suggestion_macro_f1():
    cases = make_risk_cases(3, 3, make_risk_profile(disease_fraction=20.0))
    rows = summarize_error_risk(make_study(cases)).all_rows
    assert rows.suggestion_count == 3
    assert rows.label_macro_f1.value == pytest.approx(2 / 3)
    assert rows.suggestion_macro_f1.value == 1


def test_summarize_error_risk_separates_single_label_rows():
    cases = make_risk_cases(3, 2, make_risk_profile())
    cases[-1] = replace(cases[-1], has_single_category=False)
    summary = summarize_error_risk(make_study(cases))
    assert summary.all_rows.error_count == 2
    assert summary.single_label_rows.error_count == 1


def test_risk_figures_and_flag_coverage_omit_fitting_rows():
    profile = make_risk_profile(make_risk_cases(2, 0, None))
    study = make_study(make_risk_cases(3, 2, profile))
    summary, coverage = summarize_error_risk(study), compute_flag_coverage(study)
    assert summary.fitted_count == 2
    assert summary.all_rows.row_count == 3
    assert coverage["high_error_risk"].flag_rate.sample_size == 3
    assert coverage["high_error_risk"].error_recall.value == 1
    assert coverage["near_tie"].flag_rate.sample_size == 5
