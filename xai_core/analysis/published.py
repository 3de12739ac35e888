"""Results from *A Comparative Explainability Framework for DeBERTa-v3 in Zero-Shot Medical
Abstract Classification*: the large model, on 1,000 training abstracts per class.
"""

from xai_core.domain.taxonomy import CORPUS_CLASS_KEYS, Taxonomy

MACRO_F1 = 0.60
RECALL = dict(zip(CORPUS_CLASS_KEYS, (0.857, 0.767, 0.745, 0.842, 0.060), strict=True))

# The paper's Table 10, measured on one abstract per class.
JACCARD_BY_CLASS = dict(zip(CORPUS_CLASS_KEYS, (0.33, 0.30, 0.24, 0.28, 0.17), strict=True))
JACCARD = 0.27
JACCARD_BY_PAIR = {
    ("shap", "lime"): 0.31,
    ("shap", "occlusion"): 0.25,
    ("shap", "input_x_gradient"): 0.26,
    ("shap", "attention_x_gradient"): 0.19,
    ("lime", "occlusion"): 0.23,
    ("lime", "input_x_gradient"): 0.28,
    ("lime", "attention_x_gradient"): 0.25,
    ("occlusion", "input_x_gradient"): 0.29,
    ("occlusion", "attention_x_gradient"): 0.28,
    ("input_x_gradient", "attention_x_gradient"): 0.30,
}


def has_published_classes(taxonomy: Taxonomy) -> bool:
    """Return whether `taxonomy` has exactly the classes for which the paper reports results."""
    return taxonomy.classes_by_key.keys() == set(CORPUS_CLASS_KEYS)
