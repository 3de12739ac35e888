from dataclasses import replace

import pytest
from sklearn.metrics import roc_auc_score

from tests.support.synthetic_results import make_separated_study
from xai_core.views.sections.error_detection import build_error_detection_section


@pytest.fixture
def paper_study(application):
    return application.studies.get_study("paper", include_texts=False)


@pytest.mark.parametrize(("correct_count", "error_count"), [(2, 2), (30, 9), (9, 30)])
def test_error_detection_section_with_small_group_has_no_conclusion(correct_count, error_count):
    section = build_error_detection_section(make_separated_study(correct_count, error_count))
    assert section.summary.startswith("There are too few to tell.")
    assert section.summary.endswith(f"There are {error_count} and {correct_count}.")
    assert not section.tables
    assert section.plot_figure is None


@pytest.mark.parametrize(
    ("errors_agree", "conclusion", "auroc"),
    [(False, "Yes: ", "1.00 (0.72 to 1.00)"), (True, "No: ", "0.00 (0.00 to 0.28)")],
)
def test_error_detection_section_with_separated_groups_has_nonzero_interval(
    errors_agree, conclusion, auroc
):
    section = build_error_detection_section(make_separated_study(10, 10, errors_agree=errors_agree))
    assert section.summary.startswith(conclusion)
    assert f"Its AUROC is {auroc}, on 20 abstracts of which 10 are wrong." in section.summary


def test_error_detection_section_of_bundled_study_matches_documentation(application):
    study = application.studies.get_study("fast", include_texts=False)
    assert build_error_detection_section(study).summary == (
        "There is no evidence of that here: it cannot be told from chance. "
        "Its AUROC is 0.47 (0.35 to 0.58), on 100 abstracts of which 33 are wrong."
    )


def test_error_detection_section_without_explained_errors_tests_scores(paper_study):
    section = build_error_detection_section(paper_study)
    assert "There are 0 and 5." in section.summary
    expected = roc_auc_score(
        [not case.is_misclassified for case in paper_study.cases],
        [case.prediction.top_score for case in paper_study.cases],
    )
    assert dict(section.tables[0].rows)["Low top score"].startswith(f"{expected:.2f} (")


def test_error_detection_section_without_errors_has_no_table(paper_study):
    study = replace(paper_study, cases=tuple(paper_study.explained_cases))
    assert not build_error_detection_section(study).tables
