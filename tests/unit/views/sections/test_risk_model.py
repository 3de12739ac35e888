import pytest

from xai_core.domain.risk import RiskCoefficients, RiskFigures, RiskModel
from xai_core.views.sections.risk_model import build_risk_model_section


def make_figures(auroc, calibration_error=0.04, *, has_interval=True):
    return RiskFigures(
        row_count=200,
        error_count=40,
        auroc=auroc,
        auroc_interval=(auroc - 0.05, auroc + 0.05) if has_interval else None,
        top_score_auroc=0.7,
        top_score_auroc_interval=(0.6, 0.8),
        calibration_error=calibration_error,
        error_recall=0.8,
        top_score_error_recall=0.6,
        label_macro_f1=0.7,
        suggestion_macro_f1=0.8,
    )


def build_section(figures, prior_figures=None):
    model = RiskModel(
        id="model",
        source="",
        counts_key="",
        row_count=200,
        high_risk_threshold=0.3,
        coefficients=RiskCoefficients(shared={}, by_class={}, no_class_probabilities={}),
        figures=figures,
        prior_figures=prior_figures,
        fitted_text_hashes=(),
    )
    return build_risk_model_section(model)


@pytest.mark.parametrize(
    ("figures", "prior_figures", "expected"),
    [
        (make_figures(0.9), make_figures(0.8), "Adopt it: on these abstracts"),
        (make_figures(0.8), make_figures(0.8), "Keep the present model"),
        (make_figures(0.8), make_figures(0.8, 0.2), "Adopt it: it finds wrong labels as well"),
        (make_figures(0.7), make_figures(0.8, 0.2), "Keep the present model"),
        (make_figures(0.9), None, "Adopt it: on these abstracts"),
        (make_figures(0.7), None, "Adopt it if you need an acceptance policy"),
        (make_figures(0.53), None, "Do not rely on it"),
        (make_figures(0.99, has_interval=False), None, "There are too few to tell"),
    ],
)
def test_build_risk_model_section_recommends_from_figures(figures, prior_figures, expected):
    assert build_section(figures, prior_figures).summary.startswith(expected)


def test_build_risk_model_section_compares_with_present_model_and_top_score():
    (table,) = build_section(make_figures(0.9), make_figures(0.8)).tables
    assert table.header[1:] == ["New model", "Present model", "Top score alone"]
    assert table.rows[0][1:] == (
        "0.90 (0.85 to 0.95)",
        "0.80 (0.75 to 0.85)",
        "0.70 (0.60 to 0.80)",
    )
