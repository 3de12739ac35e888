import pytest

from xai_core.domain.request import compute_case_id
from xai_core.services.profiles import load_profile
from xai_core.storage.bundled import read_example_texts
from xai_core.views.figures.waterfall import plot_waterfall


def test_plot_waterfall_runs_from_base_value_to_class_score(application):
    case_id = compute_case_id(read_example_texts()["Liver tumour"], load_profile(), 0)
    case = application.explanations.get_case(case_id)
    (bars,) = plot_waterfall(case, 20).data
    score = case.prediction.scores[case.target]
    assert len(bars.x) == 1 + 20 + 1 + 1
    assert bars.x[0] == bars.base[1] == case.explanations["shap"].base
    assert bars.base[-2] + bars.x[-2] == pytest.approx(score, abs=1e-5)
    assert bars.x[-1] == pytest.approx(score, abs=1e-5)
