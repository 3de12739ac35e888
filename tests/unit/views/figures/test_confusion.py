import pytest

from xai_core.metrics.classification import compute_confusion_matrix
from xai_core.services.profiles import load_profile
from xai_core.views.figures.confusion import NO_LABEL_COLUMN, plot_confusion_matrix


@pytest.mark.parametrize(("normalize", "expected"), [(False, "3"), (True, "75%")])
def test_plot_confusion_matrix_labels_and_outlines_no_label_cell(normalize, expected):
    taxonomy, cell = load_profile().taxonomy, ("digestive", None)
    label_pairs = [cell] * 3 + [("digestive", "digestive")]
    matrix = compute_confusion_matrix(list(taxonomy.classes_by_key), label_pairs)
    figure = plot_confusion_matrix(matrix, taxonomy, cell, normalize=normalize)
    texts = dict(zip(map(tuple, figure.data[1].customdata), figure.data[1].text, strict=True))
    assert texts["digestive", NO_LABEL_COLUMN] == expected
    (outline,) = figure.layout.shapes
    assert outline.x0 < 5 < outline.x1
    assert outline.y0 < 1 < outline.y1
