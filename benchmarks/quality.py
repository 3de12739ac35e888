"""Measures of explanation quality, to show that a faster method is not a worse one."""

from collections.abc import Mapping, Sequence

import numpy as np

from benchmarks.baseline import run_lime_library
from benchmarks.workspace import InspectablePipeline
from xai_core.domain.explanation import TOP_K, Explanation
from xai_core.domain.request import CaseRequest
from xai_core.metrics.similarity import compute_top_jaccard
from xai_core.models.scorer import Scorer

REFERENCE_SAMPLE_COUNT = 3000

_REFERENCE_SEED = 1  # the baseline and the pipeline both use seed 0
_REMOVED_COUNTS = (1, 2, 3, 5, 7, 10, 15, 20)


def compute_top_20_jaccard(a: Sequence[float], b: Sequence[float]) -> float:
    """Return the Jaccard index of the 20 largest absolute values of `a` and of `b`."""
    return compute_top_jaccard(Explanation(tuple(a)), Explanation(tuple(b)), TOP_K)


def compute_reference_lime(request: CaseRequest) -> list[float]:
    """Return the `lime` library's weights for `request`, from REFERENCE_SAMPLE_COUNT samples."""
    score_masks = _create_target_scorer(request).score_deleted
    return run_lime_library(
        request.features, score_masks, REFERENCE_SAMPLE_COUNT, _REFERENCE_SEED
    ).tolist()


def compute_deletion_areas(
    request: CaseRequest,
    rankings: Mapping[str, Sequence[float]],
    control_names: Sequence[str] = ("random", "frequency"),
) -> dict[str, float]:
    """Return the mean score drop of `request` as each of `rankings` loses its top 20 words.

    Words are removed once by masking and once by deletion, because each favours the methods that
    use it. The controls in `control_names` are added: a random order, and word frequency.
    """
    scorer, features = _create_target_scorer(request), request.features
    feature_indices = [occurrence.feature_index for occurrence in features.occurrences]
    controls = {
        "random": np.random.default_rng(len(features)).random(len(features)).tolist(),
        "frequency": np.bincount(feature_indices).tolist(),
    }
    score, areas = scorer.predict_outputs().mean(), {}
    for name, values in {**rankings, **{name: controls[name] for name in control_names}}.items():
        ranks = np.argsort(-np.array(values), kind="stable").argsort()
        keep_masks = ranks >= np.array(_REMOVED_COUNTS)[:, None]
        drops = score - (scorer.score_masked(keep_masks) + scorer.score_deleted(keep_masks)) / 2
        areas[name] = float(np.trapezoid([0, *drops], [0, *_REMOVED_COUNTS]) / _REMOVED_COUNTS[-1])
    return areas


def _create_target_scorer(request: CaseRequest) -> Scorer:
    assert request.target
    hypotheses = request.profile.taxonomy[request.target].hypotheses
    return InspectablePipeline().create_scorer(request, hypotheses)
