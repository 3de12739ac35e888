from tests.support.factories import make_study
from tests.support.synthetic_results import add_check_results, make_labeled_cases
from xai_core.domain.check_results import Counterfactual, PatternCheckResult
from xai_core.domain.explanation import DEFAULT_METHODS
from xai_core.views.sections.cells import build_patterns_section


def make_study_with_hypersensitive_errors(correct_count, error_count):
    cases = []
    for case in make_labeled_cases(correct_count, error_count, methods=DEFAULT_METHODS):
        scores, indices = case.prediction.scores, (0,) if case.is_misclassified else ()
        counterfactual = Counterfactual(DEFAULT_METHODS, 3, indices, "nervous", scores)
        result = PatternCheckResult(DEFAULT_METHODS, counterfactual, (0,), scores)
        cases.append(add_check_results(case, result))
    return make_study(cases)


def test_build_patterns_section_gives_rates_in_wrong_and_right_labels():
    section = build_patterns_section(make_study_with_hypersensitive_errors(12, 10))
    assert section.summary == "More common in wrong labels: lexical hypersensitivity."
    assert section.tables[0].header[2:] == ["In 10 wrong labels", "In 12 right labels"]
    assert section.tables[0].rows[0][2:] == ["100% (72% to 100%)", "0% (0% to 24%)"]


def test_build_patterns_section_with_few_errors_draws_no_conclusion():
    section = build_patterns_section(make_study_with_hypersensitive_errors(10, 2))
    assert section.summary.startswith("There are too few to tell")
