from tests.support.synthetic_results import make_separated_study
from xai_core.domain.agreement import AgreementThreshold
from xai_core.views.sections.flag_coverage import build_flag_coverage_section


def get_error_recalls(section):
    return {row[0]: row[3] for row in section.tables[0].rows}


def test_flag_coverage_section_with_few_errors_has_no_interval():
    threshold = AgreementThreshold(
        percentile=20, value=0.5, study_name="fast", case_count=100, is_calibrated=False
    )
    section = build_flag_coverage_section(make_separated_study(2, 2).attach_threshold(threshold))
    assert get_error_recalls(section)["Low agreement"] == "100% (too few to tell)"
    assert "Uncalibrated" in section.summary


def test_flag_coverage_section_of_bundled_study_matches_documentation(application):
    study = application.studies.get_study("fast", include_texts=False)
    recalls = get_error_recalls(build_flag_coverage_section(study))
    assert (
        recalls.items()
        >= {
            "No category fits": "1% (0% to 2%)",
            "Catch-all label": "34% (29% to 39%)",
            "Near tie": "7% (5% to 11%)",
            "Low agreement": "18% (9% to 34%)",
        }.items()
    )
    assert list(recalls)[:2] == ["Not English", "High error risk"]
