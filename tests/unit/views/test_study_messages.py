import pytest

from tests.support.factories import make_case, make_study
from tests.support.synthetic_results import make_labeled_cases, make_separated_study
from tests.support.texts import OTHER_ABSTRACT
from xai_core.views.sections.accuracy import build_accuracy_section, build_outcome_sections
from xai_core.views.sections.agreement import build_agreement_sections
from xai_core.views.sections.cells import build_cell_section, build_patterns_section
from xai_core.views.sections.comparison import build_comparison_section
from xai_core.views.sections.flag_coverage import build_flag_coverage_section
from xai_core.views.study_messages import (
    format_accuracy_summary,
    format_excluded_explanations,
    format_study_summary,
    format_unfinished_warning,
)


def build_statistic_sections(study):
    return [
        *build_outcome_sections(study.summary, use_figure=False),
        *build_agreement_sections(study),
        build_patterns_section(study),
        build_cell_section(study.summary, ("neoplasms", "neoplasms"), study.cases),
        build_flag_coverage_section(study),
        build_comparison_section(make_study(study.cases, name="other"), study),
    ]


@pytest.mark.parametrize(
    ("manifest_fields", "expected_counts"),
    [
        ({"record_count": 10, "explain_count": 0}, "1 of 10 classified"),
        ({"record_count": 10, "explain_count": 5}, "1 of 10 classified, 1 of 5 explained"),
        ({"checks": ("stability",)}, "1 of 1 classified, 0 of 1 explained"),
    ],
)
def test_format_unfinished_warning_counts_progress(manifest_fields, expected_counts):
    study = make_separated_study(1, 0, **manifest_fields)
    expected = f"The study “ward” is unfinished ({expected_counts}), so this may change."
    assert format_unfinished_warning(study.summary) == expected


@pytest.mark.parametrize("group_size", [1, 10])
def test_sections_of_unfinished_study_all_have_warning(group_size):
    study = make_separated_study(group_size, group_size, record_count=50)
    sections = build_statistic_sections(study)
    assert len(sections) == 15
    assert [section.title for section in sections if "unfinished" not in section.warning] == []
    assert "Unfinished" in format_study_summary(study.summary)
    assert "unfinished" in format_accuracy_summary(study.summary)


def test_sections_of_finished_study_have_no_warning():
    study = make_separated_study(1, 1)
    assert [section.title for section in build_statistic_sections(study) if section.warning] == []
    assert "Unfinished" not in format_study_summary(study.summary)


@pytest.mark.parametrize(
    "format_sentence",
    [
        lambda study: format_accuracy_summary(study.summary),
        lambda study: build_accuracy_section(study.summary).summary,
        lambda study: build_outcome_sections(study.summary, use_figure=False)[0].summary,
        lambda study: build_flag_coverage_section(study).summary,
    ],
    ids=["accuracy_summary", "accuracy", "confusion_matrix", "flag_coverage"],
)
def test_accuracy_sentence_counts_excluded_records(format_sentence):
    cases = [
        *make_labeled_cases(3),
        *make_labeled_cases(4, true_labels=()),
        *make_labeled_cases(2, true_labels=("oncology",)),
    ]
    assert format_sentence(make_study(cases, problems=[("r9", "Empty.")])).endswith(
        "This leaves out 7 of 10 records: 4 with no label on record, 2 with a label that is not "
        "recognised and 1 that could not be classified."
    )


@pytest.mark.parametrize(
    ("correct_count", "error_count", "expected"),
    [
        (3, 0, "The model is right on 3 of 3 abstracts: too few to tell its accuracy."),
        (3, 7, "The model is right on 30% (11% to 60%) of 10 abstracts."),
    ],
)
def test_format_accuracy_summary_depends_on_sample_size(correct_count, error_count, expected):
    study = make_study(make_labeled_cases(correct_count, error_count))
    assert format_accuracy_summary(study.summary) == expected


def test_format_excluded_explanations_counts_short_and_unlabeled_cases():
    labeled = make_case(true_labels=("nervous",))
    study = make_study([labeled, make_case(OTHER_ABSTRACT), make_case()])
    assert format_excluded_explanations(study) == (
        "This leaves out 1 of 3 explained abstracts: 1 too short to judge."
    )
    assert format_excluded_explanations(study, requires_label=True) == (
        "This leaves out 2 of 3 explained abstracts: 1 too short to judge and 1 with no label on "
        "record."
    )
