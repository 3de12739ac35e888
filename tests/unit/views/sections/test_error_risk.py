from dataclasses import replace

from tests.support.concept_cases import make_risk_cases, make_risk_profile
from tests.support.factories import make_study
from xai_core.views.messages import NO_RISK_MODEL
from xai_core.views.sections.accuracy import build_accuracy_section
from xai_core.views.sections.error_detection import build_error_detection_section
from xai_core.views.sections.error_risk import build_risk_sections


def test_build_risk_sections_shows_both_row_sets_and_reliability_diagram():
    cases = make_risk_cases(80, 30, make_risk_profile(), has_reviewed_label=True)
    cases[0] = replace(cases[0], has_single_category=False)
    figures, calibration = build_risk_sections(make_study(cases))
    assert figures.tables[0].header == ["", "Single-label abstracts", "All abstracts"]
    assert figures.summary.startswith("Yes. Of the 109 single-label abstracts")
    assert "reviewers’ decisions on a random sample" in figures.summary
    assert list(calibration.plot_figure().data[2].y) == [0, 1]


def test_build_risk_sections_of_small_study_draws_no_conclusion():
    figures, calibration = build_risk_sections(
        make_study(make_risk_cases(3, 2, make_risk_profile()))
    )
    assert figures.summary.startswith("There are too few to tell")
    assert figures.tables[0].header == ["", "All abstracts"]
    assert calibration.plot_figure is None


def test_build_risk_sections_with_only_fitting_rows_gives_cross_validated_figure():
    profile = make_risk_profile(make_risk_cases(2, 0, None))
    (section,) = build_risk_sections(make_study(make_risk_cases(1, 1, profile)))
    assert "they cannot test it" in section.summary
    assert "its AUROC was 0.80 (0.70 to 0.90)" in section.summary


def test_build_risk_sections_without_risk_model_says_so():
    (section,) = build_risk_sections(make_study(make_risk_cases(1, 1, None)))
    assert section.summary == NO_RISK_MODEL


def test_build_error_detection_section_includes_error_risk():
    section = build_error_detection_section(
        make_study(make_risk_cases(10, 10, make_risk_profile()))
    )
    assert dict(section.tables[0].rows)["High error risk"].startswith("1.00")


def test_build_accuracy_section_states_single_label_accuracy():
    cases = make_risk_cases(3, 2, None)
    cases[-1] = replace(cases[-1], has_single_category=False)
    summary = build_accuracy_section(make_study(cases).summary).summary
    assert (
        "On the 4 that have only one right label, accuracy is 75.0% (too few to tell)." in summary
    )
