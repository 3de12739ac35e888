"""LIME, against the library's own text explainer."""

import numpy as np
from lime.lime_text import LimeTextExplainer

from tests.support.value_functions import make_saturating_function
from xai_core.attribution.config import AttributionConfig
from xai_core.attribution.lime import compute_lime_weights

FEATURE_COUNT = 24


def compute_library_weights(value_function, sample_count):
    names = [f"w{index}" for index in range(FEATURE_COUNT)]

    def classify_texts(texts):
        keep_masks = [[name in words for name in names] for words in map(str.split, texts)]
        return value_function(np.array(keep_masks))[:, None]

    explanation = LimeTextExplainer(random_state=0).explain_instance(
        " ".join(names),
        classify_texts,
        labels=[0],
        num_features=FEATURE_COUNT,
        num_samples=sample_count,
    )
    return np.array([weight for _, weight in sorted(explanation.as_map()[0])])


def test_compute_lime_weights_converges_to_library_with_lower_error():
    value_function = make_saturating_function(FEATURE_COUNT)
    expected = compute_library_weights(value_function, 30_000)

    def compute_error(budget):
        config = AttributionConfig(budget, 0)
        explanation = compute_lime_weights(value_function, FEATURE_COUNT, config)
        return np.abs(explanation.values - expected).max()

    small_budget_error, large_budget_error = compute_error(30), compute_error(400)
    library_error = np.abs(compute_library_weights(value_function, 30) - expected).max()
    assert large_budget_error < 0.005
    assert large_budget_error < small_budget_error < library_error
