"""The paper's three failure patterns: suggestions for a reviewer to confirm or reject."""

from collections.abc import Mapping
from dataclasses import dataclass

lazy import numpy as np

from xai_core.domain.check_results import Counterfactual, PatternCheckResult
from xai_core.domain.explanation import TOP_K, Explanation, compute_consensus
from xai_core.domain.prediction import Prediction
from xai_core.domain.results import CaseResults
from xai_core.text.segmentation import DEFAULT_UNIT

HYPERSENSITIVITY, OVERLAP, INCOHERENCE = "hypersensitivity", "overlap", "incoherence"
PATTERN_NAMES = {
    HYPERSENSITIVITY: "Lexical hypersensitivity",
    OVERLAP: "Semantic overlap",
    INCOHERENCE: "Loss of attribution coherence",
}
PATTERN_DESCRIPTIONS = {
    HYPERSENSITIVITY: "Removing up to three words changes the label",
    OVERLAP: "The text also fits another category",
    INCOHERENCE: "No clear words explain the label",
}

MAX_HYPERSENSITIVE_FEATURES = 3
TOP_FEATURE_COUNT = 5
_RUNNER_UP_RATIO = 0.75  # of the score that the runner-up must exceed to become the label
_MIN_RUNNER_UP_SCORE = 0.2
_MIN_TOP_MASS = 0.25  # of all attribution, held by the TOP_FEATURE_COUNT largest values
_MAX_STOP_WORD_MASS = 0.25  # of the Top-k's attribution


@dataclass(frozen=True)
class Pattern:
    """A detected pattern.

    Attributes:
        evidence: A sentence, in which {words} stands for the features at `feature_indices`.
        class_key: For OVERLAP, the other class that fits.
    """

    key: str
    evidence: str
    feature_indices: tuple[int, ...] = ()
    class_key: str | None = None


def get_top_supporting_features(
    explanations: Mapping[str, Explanation], k: int = TOP_K
) -> list[int]:
    """Return at most `k` features that most support the target in `explanations`' consensus."""
    consensus = compute_consensus(explanations)
    count = min(TOP_FEATURE_COUNT, k, len(consensus.values) - 1)
    return [index for index in consensus.indices_by_support[:count] if consensus.values[index] > 0]


def detect_patterns(prediction: Prediction, results: CaseResults) -> list[Pattern] | None:
    """Return the patterns of `prediction`, or None if `results` lacks the `patterns` check."""
    if (check_result := results.get_finding(PatternCheckResult)) is None:
        return None
    counterfactual = results.get_finding(Counterfactual) or check_result.counterfactual
    patterns = (
        _detect_hypersensitivity(prediction, counterfactual),
        _detect_overlap(prediction, check_result),
        _detect_incoherence(results),
    )
    return [pattern for pattern in patterns if pattern]


def _detect_hypersensitivity(
    prediction: Prediction, counterfactual: Counterfactual
) -> Pattern | None:
    indices = counterfactual.feature_indices
    if not 0 < len(indices) <= MAX_HYPERSENSITIVE_FEATURES:
        return None
    new_label = prediction.taxonomy.get_display_name(counterfactual.label)
    return Pattern(HYPERSENSITIVITY, f"Without {{words}}, the label is {new_label}.", indices)


def _detect_overlap(prediction: Prediction, check_result: PatternCheckResult) -> Pattern | None:
    taxonomy, scores = prediction.taxonomy, prediction.scores
    runner_up = next((key for key in prediction.ranking if key != prediction.label), None)
    if runner_up is None or not prediction.has_fitting_class:
        return None
    name, before = taxonomy[runner_up].name, scores[runner_up]
    after = check_result.scores_without_top_features[runner_up]
    is_label_scored = prediction.label in scores
    if is_label_scored and before >= _MIN_RUNNER_UP_SCORE and after <= before / 2:
        evidence = (
            f"{name} also rests on {{words}}: "
            f"without them, its score falls from {before:.2f} to {after:.2f}."
        )
        return Pattern(OVERLAP, evidence, check_result.top_feature_indices, runner_up)
    label_score = prediction.top_score if is_label_scored else taxonomy.fit_threshold
    if before >= _RUNNER_UP_RATIO * label_score:
        evidence = f"{name} is close: it scores {before:.2f}, against {label_score:.2f}."
        return Pattern(OVERLAP, evidence, class_key=runner_up)
    return None


def _detect_incoherence(results: CaseResults) -> Pattern | None:
    consensus = compute_consensus(results.explanations)
    magnitudes, top_indices = np.abs(consensus.values), consensus.get_top_indices(results.default_k)
    unit = DEFAULT_UNIT if results.features is None else results.features.unit
    if not magnitudes.any():
        return Pattern(INCOHERENCE, f"No {unit} has any effect.")
    stop_words = [index for index in top_indices if index in results.stop_word_indices]
    mass = magnitudes[stop_words].sum() / magnitudes[top_indices].sum()
    if mass >= _MAX_STOP_WORD_MASS:
        evidence = f"Function words hold {mass:.0%} of the top words’ weight: {{words}}."
        return Pattern(INCOHERENCE, evidence, tuple(stop_words))
    largest = top_indices[:TOP_FEATURE_COUNT]
    if (mass := magnitudes[largest].sum() / magnitudes.sum()) < _MIN_TOP_MASS:
        evidence = f"The strongest {unit}s, {{words}}, hold only {mass:.0%} of the weight."
        return Pattern(INCOHERENCE, evidence, tuple(largest))
    return None
