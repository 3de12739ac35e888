from dataclasses import replace

from tests.support.factories import make_case, make_study
from tests.support.synthetic_results import make_labeled_cases, make_separated_study
from xai_core.analysis.flag_coverage import ANY_FLAG, compute_flag_coverage, compute_flag_stability
from xai_core.domain.agreement import AgreementThreshold

THRESHOLD = AgreementThreshold(
    percentile=20, value=0.5, study_name="ward", case_count=20, is_calibrated=True
)


def test_compute_flag_coverage_counts_flagged_errors():
    catch_all_error = make_case(scores={}, methods=(), true_labels=("neoplasms",))
    study = make_study([*make_labeled_cases(6, 3), catch_all_error])
    coverage = compute_flag_coverage(study)["catch_all_label"]
    assert coverage.flag_rate.value == 0.1
    assert coverage.error_recall.value == 0.25
    assert coverage.miss_rate.value == 0.75
    assert coverage.error_recall.is_sample_too_small


def test_compute_flag_coverage_includes_low_agreement_only_with_threshold():
    study = make_separated_study(3, 1)
    assert "low_agreement" not in compute_flag_coverage(study)
    coverage = compute_flag_coverage(study.attach_threshold(THRESHOLD))
    assert coverage["low_agreement"].flag_rate.value == 0.25
    assert coverage[ANY_FLAG].error_recall.value == 1


def test_compute_flag_stability_without_stability_results_returns_none():
    assert compute_flag_stability(make_separated_study(1, 1).attach_threshold(THRESHOLD)) is None


def test_compute_flag_stability_of_bundled_study_matches_documented_counts(application):
    study = application.studies.get_study("fast", include_texts=False)
    stability = compute_flag_stability(study)
    assert stability.unchanged_rate.value == 17 / 20
    assert stability.retention_rate.value == 2 / 3
    assert compute_flag_stability(replace(study, agreement_threshold=None)) is None
