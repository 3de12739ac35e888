import numpy as np
import pytest

from tests.support.additive_model import FEATURE_COUNT, make_context, pad_weights
from xai_core.checks.patterns import probe_patterns
from xai_core.domain.patterns import HYPERSENSITIVITY, INCOHERENCE, OVERLAP, detect_patterns
from xai_core.domain.results import CaseResults


def find_patterns(weights, runner_up_weights=None, stop_word_indices=()):
    context = make_context(weights, runner_up_weights)
    results = CaseResults(
        explanations=context.explanations,
        findings={"patterns": probe_patterns(context)},
        stop_word_indices=stop_word_indices,
    )
    patterns = detect_patterns(context.predict_without(()), results)
    return {pattern.key: pattern for pattern in patterns}


def test_hypersensitivity_two_deletions_change_label_is_detected():
    assert len(find_patterns(pad_weights(*[0.9 / 4] * 4))[HYPERSENSITIVITY].feature_indices) == 2


def test_hypersensitivity_five_deletions_change_label_is_not_detected():
    assert HYPERSENSITIVITY not in find_patterns(pad_weights(*[0.09] * 10))


@pytest.mark.parametrize(
    ("runner_up_weights", "evidence"),
    [(pad_weights(0.4), "B also rests on"), (pad_weights(0.8)[::-1], "B is close")],
)
def test_overlap_dependent_or_close_runner_up_is_detected(runner_up_weights, evidence):
    assert evidence in find_patterns(pad_weights(0.5, 0.4), runner_up_weights)[OVERLAP].evidence


@pytest.mark.parametrize("runner_up_weights", [pad_weights(0.4)[::-1], pad_weights(0.05)])
def test_overlap_independent_or_weak_runner_up_is_not_detected(runner_up_weights):
    assert OVERLAP not in find_patterns(pad_weights(0.5, 0.4), runner_up_weights)


def test_incoherence_weight_on_stop_words_is_detected():
    weights = pad_weights(0.5, 0.4)
    assert INCOHERENCE not in find_patterns(weights, stop_word_indices=(7,))
    assert find_patterns(weights, stop_word_indices=(1,))[INCOHERENCE].feature_indices == (1,)


def test_incoherence_uniform_attribution_is_detected():
    assert "only 5%" in find_patterns(np.full(FEATURE_COUNT, 0.01))[INCOHERENCE].evidence
