import pytest

from tests.support.factories import make_case, make_study
from tests.support.synthetic_results import add_check_results, make_faithfulness_result
from xai_core.domain.explanation import DEFAULT_METHODS
from xai_core.views.sections.faithfulness import build_faithfulness_section, build_stability_section


def make_checked_study(mean_gains, case_count):
    """Return a study in which each method's gain alternates 0.05 above and below its mean."""
    case, cases = make_case(), []
    for index in range(case_count):
        noise = 0.05 if index % 2 else -0.05
        gains = {method: mean_gains.get(method, 0) + noise for method in DEFAULT_METHODS}
        cases.append(add_check_results(case, make_faithfulness_result(gains)))
    return make_study(cases)


@pytest.mark.parametrize(
    ("mean_gains", "expected"),
    [
        ({"lime": 0.4, "shap": 0.2}, "LIME has the largest gain"),
        ({"lime": 0.4, "shap": 0.39, "occlusion": 0.2}, "LIME and SHAP have the largest gains"),
        ({"lime": 0.01}, "no method clearly beats a random order"),
    ],
)
def test_faithfulness_section_names_methods_with_overlapping_intervals(mean_gains, expected):
    summary = build_faithfulness_section(make_checked_study(mean_gains, 10)).summary
    assert summary.startswith(f"On 10 abstracts, {expected}")


def test_faithfulness_section_with_small_sample_names_no_method():
    section = build_faithfulness_section(make_checked_study({"lime": 0.4}, 4))
    assert "too few to tell" in section.summary
    assert "LIME" not in section.summary
    assert section.plot_figure is None


def test_faithfulness_section_of_bundled_study_names_three_methods(application):
    section = build_faithfulness_section(application.studies.get_study("fast", include_texts=False))
    assert section.summary.startswith("On 20 abstracts, LIME, SHAP and Occlusion have the largest")
    assert section.summary.endswith("less LIME’s, is −0.003 (−0.023 to +0.017).")
    assert section.tables[0].rows[0][-2] == "0.421 (0.343 to 0.494)"


@pytest.mark.parametrize(
    ("build_section", "check"),
    [(build_faithfulness_section, "faithfulness"), (build_stability_section, "stability")],
)
def test_section_without_check_results_offers_no_rerun(build_section, check):
    summary = build_section(make_study([make_case()])).summary
    assert summary == f"No abstract in this study has had the {check} check."
