from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import pytest

from tests.support.pipelines import create_pipeline, record_calls
from tests.support.texts import ABSTRACT, OTHER_ABSTRACT, make_rows
from xai_core.attribution import lime
from xai_core.domain.explanation import DEFAULT_METHODS
from xai_core.domain.progress import ignore_progress
from xai_core.models import loading
from xai_core.services.executors import CaseError, CaseTask, LocalExecutor
from xai_core.services.requests import create_request
from xai_core.services.step_runner import StepRunner
from xai_core.storage.result_cache import ResultCache


@pytest.fixture
def case_request(fake_profile):
    return create_request(ABSTRACT, fake_profile)


def run_tasks(pipeline, requests):
    executor = LocalExecutor(pipeline.run_next_batch, pipeline.measure_seconds_per_pass)
    return list(executor.run_tasks(map(CaseTask, requests), ignore_progress))


def get_provisional_methods(case):
    return [method for method, result in case.explanations.items() if result.is_provisional]


def test_run_request_creates_one_scorer_for_all_methods(case_request, fake_classifier, monkeypatch):
    pipeline = create_pipeline()
    pipeline.run_request(replace(case_request, methods=()))
    tokenizations = record_calls(monkeypatch, fake_classifier, "tokenize_features")
    pipeline.run_request(replace(case_request, checks=("stability", "faithfulness")))
    assert len(tokenizations) == 1


def test_iter_steps_caches_each_result_once(case_request, monkeypatch):
    writes = record_calls(monkeypatch, ResultCache, "save_result")
    request = replace(case_request, checks=("patterns",))
    *_, case = create_pipeline().iter_steps(request, include_previews=True)
    written_results = [result for *_, result in writes]
    assert len(written_results) == len(request.step_keys)
    for key in request.step_keys:
        assert case.results.get_result(key) in written_results


@pytest.mark.parametrize(("include_previews", "fit_count"), [(False, 1), (True, 2)])
def test_iter_steps_fits_provisional_lime_only_on_request(
    case_request, monkeypatch, include_previews, fit_count
):
    fits = record_calls(monkeypatch, lime, "compute_lime_weights")
    cases = list(create_pipeline().iter_steps(case_request, include_previews=include_previews))
    assert len(fits) == fit_count
    assert any(map(get_provisional_methods, cases)) == include_previews


def test_iter_steps_provisional_results_are_marked_and_not_cached(case_request):
    pipeline = create_pipeline()
    cases = pipeline.iter_steps(case_request, include_previews=True)
    preview = next(case for case in cases if len(case.explanations) == len(DEFAULT_METHODS))
    assert get_provisional_methods(preview) == ["shap", "lime"]
    assert {"shap", "lime"}.isdisjoint(pipeline.find_case(case_request).explanations)


def test_run_request_with_partial_case_runs_only_missing_steps(case_request, monkeypatch, tmp_path):
    partial_case = create_pipeline().run_request(case_request)
    step_calls = record_calls(monkeypatch, StepRunner, "run_step")
    request = replace(case_request, checks=("flip",))
    case = create_pipeline(tmp_path / "empty").run_request(request, partial_case)
    assert [step.spec.key for *_, step in step_calls] == ["flip"]
    assert case == create_pipeline().run_request(request)


def test_find_case_ignores_partial_results_of_another_target(case_request):
    partial_case = create_pipeline().run_request(case_request)
    request = replace(case_request, target=partial_case.prediction.ranking[1])
    assert not create_pipeline().find_case(request, partial_case).explanations


def test_progress_fraction_is_monotonic_across_methods(case_request):
    updates = []
    create_pipeline().run_request(case_request, on_progress=updates.append)
    fractions = [update.fraction for update in updates if update.activity.startswith("Running")]
    assert fractions == sorted(fractions)
    assert fractions[0] == 0
    assert 0.8 < fractions[-1] <= 1


def test_run_tasks_classifies_several_texts_in_one_batch(
    fake_profile, fake_classifier, monkeypatch
):
    requests = [create_request(text, fake_profile, methods=()) for _, text, _ in make_rows(8, 8)]
    model_batches = record_calls(monkeypatch, fake_classifier, "predict_probabilities")
    (cases,) = run_tasks(create_pipeline(), requests)
    assert [case.request for case in cases] == requests
    assert len(model_batches) == 1


def test_run_tasks_keeps_order_of_cached_rejected_and_new_texts(fake_profile):
    texts = [text for _, text, _ in make_rows(12)]
    texts[3], texts[7] = "cancer, " * 1500, texts[6]
    requests = [create_request(text, fake_profile, methods=()) for text in texts]
    pipeline = create_pipeline()
    pipeline.run_request(requests[1])
    batches = run_tasks(pipeline, requests)
    outcomes = [outcome for batch in batches for outcome in batch]
    assert 1 < len(batches) < 5
    assert [outcome.request for outcome in outcomes] == requests
    assert [outcome for outcome in outcomes if isinstance(outcome, CaseError)] == [outcomes[3]]


# The tests below use a real model, whose rounding depends on the batch.


def test_batched_classification_matches_single_classification(tiny_profile, tmp_path):
    texts = [make_rows(1, word_count)[0][1] for word_count in (6, 9, 14)]
    requests = [create_request(text, tiny_profile, methods=()) for text in texts]
    (cases,) = run_tasks(create_pipeline(), requests)
    for case in cases:
        expected = create_pipeline(tmp_path / "single").run_request(case.request).prediction
        assert case.prediction.outputs == pytest.approx(expected.outputs, abs=1e-5)


@pytest.mark.usefixtures("fast_lime")
def test_results_are_independent_of_earlier_and_concurrent_requests(tiny_profile, tmp_path):
    requests = [create_request(text, tiny_profile) for text in (ABSTRACT, OTHER_ABSTRACT)]
    first, _, repeated = (
        create_pipeline(tmp_path / str(index)).run_request(request)
        for index, request in enumerate([*requests, requests[0]])
    )
    with ThreadPoolExecutor() as pool:
        concurrent = list(pool.map(create_pipeline().run_request, requests * 2))
    *_, previewed = create_pipeline(tmp_path / "new").iter_steps(requests[0], include_previews=True)
    assert repeated == first
    assert concurrent[0] == first
    assert concurrent[2] == first
    assert previewed == first


@pytest.mark.usefixtures("fast_lime")
def test_interrupted_request_repeats_no_pass_and_gives_same_result(
    tiny_profile, tiny_directory, tmp_path, monkeypatch
):
    classifier = loading.load_classifier(tiny_directory)
    batches = record_calls(monkeypatch, classifier, "predict_probabilities")

    def count_passes():
        return Counter(model_input.cache_key for (batch,) in batches for model_input in batch)

    request = create_request(ABSTRACT, tiny_profile, methods=("shap", "lime", "occlusion"))
    expected = create_pipeline(tmp_path / "uninterrupted").run_request(request)
    expected_passes = count_passes()
    batches.clear()
    case, attempt_count = None, 0
    while case is None:

        def interrupt_request(_progress, limit=count_passes().total() + 25):  # noqa: B008
            if count_passes().total() > limit:
                raise KeyboardInterrupt

        attempt_count += 1
        with suppress(KeyboardInterrupt):
            case = create_pipeline().run_request(request, on_progress=interrupt_request)
    assert attempt_count > 4
    assert count_passes() == expected_passes
    assert max(expected_passes.values()) == 1
    assert case == expected
