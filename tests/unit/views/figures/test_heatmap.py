from tests.support.factories import make_case
from tests.support.synthetic_results import make_checked_case
from xai_core.views.figures.heatmap import plot_heatmap


def test_plot_heatmap_aligns_click_targets_with_cells():
    case = make_case()
    pairs = case.agreement().pairs
    cells, targets = plot_heatmap(case, 20, ("shap", "lime")).data
    assert len(targets.x) == 20
    for x, y, (a, b) in zip(targets.x, targets.y, targets.customdata, strict=True):
        assert cells.z[y][x] == pairs.get((a, b), pairs.get((b, a)))


def test_plot_heatmap_with_stability_result_shows_self_agreement_on_diagonal():
    case = make_checked_case()
    shap, lime, occlusion, *_ = plot_heatmap(case, 20).layout.annotations
    assert shap.text == "1.00<br>with itself"
    assert lime.text == f"{case.agreement().pairs['lime', 'occlusion']:.2f}<br>with itself"
    assert occlusion.text == "1"
