import numpy as np
import pytest

from tests.support.fake_classifier import HYPOTHESES, DictScoreCache, FakeClassifier, make_scorer
from tests.support.texts import ABSTRACT, OTHER_ABSTRACT
from xai_core.errors import InputError
from xai_core.models.scorer import GRADIENT_COST, predict_batch


@pytest.fixture
def classifier():
    return FakeClassifier()


@pytest.fixture
def batches(classifier, monkeypatch):
    """The cache keys of each batch that `classifier` runs."""
    recorded_batches, predict_probabilities = [], classifier.predict_probabilities

    def record_batch(batch, **options):
        recorded_batches.append([model_input.cache_key for model_input in batch])
        return predict_probabilities(batch, **options)

    monkeypatch.setattr(classifier, "predict_probabilities", record_batch)
    return recorded_batches


def build_occlusion_masks(scorer):
    return ~np.eye(len(scorer.features), dtype=bool)


def test_scorer_text_over_token_limit_raises(classifier):
    with pytest.raises(InputError, match="2,049 tokens long and this model reads 2,048"):
        make_scorer(classifier, "cancer " * 2047 + "cancer.")


def test_score_deleted_equals_mean_output_of_shortened_text(classifier):
    scorer = make_scorer(classifier, "Tumour growth after tumour surgery")
    expected = make_scorer(classifier, "growth surgery").predict_outputs()
    keep_masks = np.array([[False, True, False, True]])
    assert expected.shape == (1, len(HYPOTHESES))
    assert scorer.predict_outputs(keep_masks).tolist() == expected.tolist()
    assert scorer.score_deleted(keep_masks).tolist() == [expected.mean()]


def test_score_masked_repeated_masks_run_once(classifier):
    scorer = make_scorer(classifier, ABSTRACT)
    keep_masks = build_occlusion_masks(scorer)[[0, 1, 0]]
    scores = scorer.score_masked(keep_masks)
    assert scores[0] == scores[2] != scores[1]
    assert scorer.score_masked(keep_masks).tolist() == scores.tolist()
    assert len(classifier.calls) == 2 * len(HYPOTHESES)
    assert scorer.scoring_count == 6


def test_score_masked_resumed_from_cache_forms_same_batches(classifier, batches):
    reference_scorer = make_scorer(classifier, ABSTRACT)
    keep_masks = build_occlusion_masks(reference_scorer)
    expected_scores = reference_scorer.score_masked(keep_masks)
    expected_batches = batches.copy()
    batches.clear()

    def interrupt_after_two_batches():
        if len(batches) == 2:
            raise InterruptedError

    cache = DictScoreCache()
    scorer = make_scorer(classifier, ABSTRACT, cache=cache, on_progress=interrupt_after_two_batches)
    with pytest.raises(InterruptedError):
        scorer.score_masked(keep_masks)
    scores = make_scorer(classifier, ABSTRACT, cache=cache).score_masked(keep_masks)
    assert scores.tolist() == expected_scores.tolist()
    assert batches == expected_batches


def test_gradients_are_computed_once_and_counted(classifier):
    scorer = make_scorer(classifier, ABSTRACT)
    assert scorer.gradients is scorer.gradients
    assert len(classifier.calls) == len(HYPOTHESES)
    assert scorer.scoring_count == GRADIENT_COST


def test_aggregate_tokens_sums_occurrences_and_averages_output_keys(classifier):
    scorer = make_scorer(classifier, "heart, heart attack")
    token_values = np.array([1.0, 2, 4, 8, 16, 32, 64])  # [CLS] heart , heart attack [SEP] key
    values, remainder = scorer.aggregate_tokens([token_values, 3 * token_values])
    assert values.tolist() == [20, 32]
    assert remainder == 202


def test_seconds_per_scoring_is_none_until_classifier_has_run(classifier):
    scorer = make_scorer(classifier, ABSTRACT)
    assert scorer.seconds_per_scoring is None
    scorer.predict_outputs()
    assert scorer.token_count == sum(map(len, classifier.calls))
    assert scorer.seconds_per_scoring == classifier.seconds_per_token * scorer.token_count


def test_measure_seconds_per_pass_runs_full_batches_without_cache(classifier, batches):
    cache = DictScoreCache()
    scorer = make_scorer(classifier, ABSTRACT, cache=cache)
    assert scorer.measure_seconds_per_pass() > 0
    assert len(batches[0]) == classifier.batch_token_limit // len(classifier.calls[0])
    assert cache == {}
    assert scorer.scoring_count == 0


def test_predict_batch_shares_batches_and_fills_each_cache(classifier, batches):
    texts = [ABSTRACT, OTHER_ABSTRACT, ABSTRACT]
    caches = [DictScoreCache() for _ in texts]
    outputs = predict_batch(
        [
            make_scorer(classifier, text, cache=cache)
            for text, cache in zip(texts, caches, strict=True)
        ]
    )
    assert list(map(len, batches)) == [2 * len(HYPOTHESES)]
    for text, cache, output in zip(texts, caches, outputs, strict=True):
        expected_cache = DictScoreCache()
        expected = make_scorer(classifier, text, cache=expected_cache).predict_outputs()
        assert output.tolist() == expected.tolist()
        assert cache == expected_cache


def test_predict_batch_callback_error_keeps_completed_results(classifier):
    def interrupt_after_first_batch():
        if classifier.calls:
            raise InterruptedError

    cache = DictScoreCache()
    scorers = [
        make_scorer(classifier, text, cache=cache, on_progress=interrupt_after_first_batch)
        for text in (ABSTRACT, OTHER_ABSTRACT)
    ]
    with pytest.raises(InterruptedError):
        predict_batch(scorers)
    assert len(cache) == 2 * len(HYPOTHESES)


def test_predict_batch_single_scorer_forms_batches_of_predict_outputs(classifier, batches):
    output_keys = [f"key {index}" for index in range(40)]
    make_scorer(classifier, ABSTRACT, output_keys).predict_outputs()
    expected_batches = batches.copy()
    batches.clear()
    predict_batch([make_scorer(classifier, ABSTRACT, output_keys)])
    assert len(batches) > 1
    assert batches == expected_batches


def test_predict_batch_no_scorers_returns_empty_list():
    assert predict_batch([]) == []


def test_predict_batch_mixed_settings_raises(classifier):
    scorer = make_scorer(classifier, ABSTRACT)
    with pytest.raises(ValueError, match="same classifier"):
        predict_batch([scorer, make_scorer(FakeClassifier(seed=1), ABSTRACT)])
    with pytest.raises(ValueError, match="same use_float16"):
        predict_batch([scorer, make_scorer(classifier, ABSTRACT, use_float16=True)])
