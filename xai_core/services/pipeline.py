"""The pipeline: from a request to a complete case, computing only what is not known."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, replace

from xai_core.attribution.registry import METHODS, MethodSpec
from xai_core.checks.registry import CheckSpec
from xai_core.domain.case import Case
from xai_core.domain.explanation import Explanation
from xai_core.domain.prediction import Prediction
from xai_core.domain.profile import Checkpoint
from xai_core.domain.progress import Progress, ProgressCallback, ignore_progress
from xai_core.domain.request import CaseRequest
from xai_core.domain.results import ENGINE_KEY, CaseResults, StepResult, Unsupported
from xai_core.errors import InputError
from xai_core.models.loading import ModelCache
from xai_core.services.executors import CaseError, CaseTask, TaskOutcome
from xai_core.services.steps import get_algorithm_versions, plan_steps, select_check_inputs
from xai_core.settings import AUTO_DEVICE
from xai_core.storage.disk_cache import DiskCache
from xai_core.storage.result_cache import ResultCache
lazy from xai_core.models.scorer import Scorer, predict_batch
lazy from xai_core.services.cost import CostEstimate, estimate_pass_count, estimate_pass_tokens
lazy from xai_core.services.step_runner import StepRunner, create_scorer


class ExplanationPipeline:
    """Computes cases. It reads and writes `cache`, and never the database.

    Threads may share one pipeline: they take turns at the model, a step at a time.
    `is_erased` tells whether a tombstone key is set, so that an erased text is not cached.
    `device` is as in `Settings`.
    """

    def __init__(
        self,
        cache: DiskCache,
        is_erased: Callable[[Iterable[str]], bool] = lambda _: False,
        device: str = AUTO_DEVICE,
    ) -> None:
        self._cache = cache
        self._is_erased = is_erased
        self._versions = get_algorithm_versions()
        self._models = ModelCache(device)
        self._model_lock = threading.RLock()

    def find_case(self, request: CaseRequest, partial_case: Case | None = None) -> Case | None:
        """Return as much of `request` as `partial_case` and the cache hold, without the model.

        `partial_case` is ignored if older algorithms made it. None means no prediction is known.
        """
        if partial_case and not partial_case.results.is_current(self._versions):
            partial_case = None
        cache = self._open_cache(request)
        prediction = partial_case.prediction if partial_case else cache.find_prediction()
        if prediction is None:
            return None
        return self._add_known_results(Case.from_prediction(request, prediction), partial_case)

    def iter_steps(
        self,
        request: CaseRequest,
        partial_case: Case | None = None,
        *,
        include_previews: bool = False,
        on_progress: ProgressCallback = ignore_progress,
    ) -> Iterator[Case]:
        """Yield the case of `request` once it is classified, and again after each step.

        Args:
            request: What to compute.
            partial_case: Results to start from: a stored case, or one yielded earlier.
            include_previews: Whether the stochastic methods first give provisional results.
            on_progress: Called between batches. If it raises, a later call repeats no model pass.
        """
        case = self.find_case(request, partial_case)
        if case is None:
            (outcome,) = self._classify_batch([request], on_progress)
            if isinstance(outcome, CaseError):
                raise InputError(outcome.message)
            case = self._add_known_results(outcome)
        yield case
        cache, runner = self._open_cache(request), None
        while steps := plan_steps(case, include_previews=include_previews):
            # The single-pass methods share one backward pass, so they count as one step.
            batch = (
                [step for step in steps if step.is_single_pass]
                if steps[0].is_single_pass
                else steps[:1]
            )
            with self._model_lock:
                runner = runner or StepRunner(case, self._models, cache, on_progress)
                for step in batch:
                    result = runner.run_step(case, step)
                    if not (isinstance(result, Explanation) and result.is_provisional):
                        cache.save_result(_build_result_key(cache, case, step.spec), result)
                    case = self._add_result(case, step.spec, result)
            yield case

    def run_request(
        self,
        request: CaseRequest,
        partial_case: Case | None = None,
        on_progress: ProgressCallback = ignore_progress,
    ) -> Case:
        """Complete `request`, starting from `partial_case` and reporting to `on_progress`."""
        *_, case = self.iter_steps(request, partial_case, on_progress=on_progress)
        return case

    def run_next_batch(
        self, tasks: Sequence[CaseTask], on_progress: ProgressCallback
    ) -> list[TaskOutcome]:
        """Return the outcomes of a non-empty prefix of `tasks`, reporting to `on_progress`.

        The prefix is one explanation, or as many classifications as fill one model batch. All of
        `tasks` must have one profile, and either all or none must have methods.
        """
        request = tasks[0].request
        if not request.methods:
            return self._classify_batch([task.request for task in tasks], on_progress)
        try:
            return [self.run_request(request, tasks[0].partial_case, on_progress)]
        except InputError as error:
            return [CaseError(request, str(error))]

    def load_model(self, checkpoint: Checkpoint) -> None:
        """Load `checkpoint` before its first request."""
        with self._model_lock:
            self._models.get_classifier(checkpoint, ignore_progress)

    def estimate_cost(self, request: CaseRequest, keys: Iterable[str]) -> CostEstimate:
        """Estimate the methods and checks `keys` for `request`, at the model's recent speed."""
        pass_count = estimate_pass_count(request, keys)
        speed = self._models.get_seconds_per_token(request.profile.checkpoint)
        return CostEstimate(
            pass_count, speed and speed * pass_count * estimate_pass_tokens(request.text)
        )

    def measure_seconds_per_pass(
        self, request: CaseRequest, on_progress: ProgressCallback
    ) -> float:
        """Time passes over `request`'s text, without the cache, reporting to `on_progress`."""
        with self._model_lock:
            classifier = self._models.get_classifier(request.profile.checkpoint, on_progress)
            output_keys = request.profile.taxonomy.output_keys[:1]
            scorer = create_scorer(classifier, self._open_cache(request), output_keys, lambda: None)
            on_progress(Progress("Timing the model"))
            return scorer.measure_seconds_per_pass()

    def _open_cache(self, request: CaseRequest) -> ResultCache:
        return ResultCache(self._cache, request, self._versions[ENGINE_KEY], self._is_erased)

    def _classify_batch(
        self, requests: Sequence[CaseRequest], on_progress: ProgressCallback
    ) -> list[TaskOutcome]:
        """Classify the longest prefix of `requests` that fits one batch, and at least one."""
        profile = requests[0].profile
        outcomes: dict[int, TaskOutcome] = {}
        scorers: dict[int, Scorer] = {}
        token_count = 0

        def report_progress() -> None:
            on_progress(
                Progress("Classifying", min(scorer.scoring_count for scorer in scorers.values()))
            )

        with self._model_lock:
            for index, request in enumerate(requests):
                cache = self._open_cache(request)
                if prediction := cache.find_prediction():
                    outcomes[index] = Case.from_prediction(request, prediction)
                    continue
                classifier = self._models.get_classifier(profile.checkpoint, on_progress)
                try:
                    scorer = create_scorer(
                        classifier, cache, profile.taxonomy.output_keys, report_progress
                    )
                except InputError as error:
                    outcomes[index] = CaseError(request, str(error))
                    continue
                token_count += scorer.token_count
                if scorers and token_count > classifier.batch_token_limit:
                    break
                scorers[index] = scorer
            batch_outputs = predict_batch(list(scorers.values()))
        for index, outputs in zip(scorers, batch_outputs, strict=True):
            prediction = Prediction.from_output_vector(profile.taxonomy, outputs[0].tolist())
            self._open_cache(requests[index]).save_prediction(prediction)
            outcomes[index] = Case.from_prediction(requests[index], prediction)
        return [outcomes[index] for index in range(len(outcomes))]

    def _add_known_results(self, case: Case, partial_case: Case | None = None) -> Case:
        """Add the requested results that `partial_case` or the cache holds."""
        known = CaseResults()
        if partial_case and partial_case.target == case.target:
            results = partial_case.results.other_units.get(case.unit, partial_case.results)
            if results.features == case.results.features and results.is_current(self._versions):
                known = results
        cache = self._open_cache(case.request)
        for step in plan_steps(case):
            spec, result = step.spec, known.get_result(step.spec.key)
            if isinstance(spec, MethodSpec):
                key = _build_result_key(cache, case, spec)
                preview = known.explanations.get(spec.key)
                result = result or cache.find_result(key, Explanation) or preview
            else:
                inputs = select_check_inputs(case, spec)
                if not case.results.has_results(inputs):
                    continue
                if result is None or (
                    spec.key in known.findings and known.findings[spec.key].methods != inputs
                ):
                    result = cache.find_result(
                        _build_result_key(cache, case, spec), spec.result_type
                    )
            if result is not None:
                case = self._add_result(case, spec, result)
        return case

    def _add_result(self, case: Case, spec: MethodSpec | CheckSpec, result: StepResult) -> Case:
        results = case.results.add_result(spec.key, result)
        if not isinstance(result, Unsupported):
            versions = {key: self._versions[key] for key in (ENGINE_KEY, spec.key)}
            metadata = CaseResults(
                stop_word_indices=case.features.stop_word_indices, versions=versions
            )
            results = results.merge_results(metadata)
        return replace(case, results=results)


def _build_result_key(cache: ResultCache, case: Case, spec: MethodSpec | CheckSpec) -> str:
    """A check's key includes the keys of the explanations that it reads."""
    if isinstance(spec, CheckSpec):
        methods = select_check_inputs(case, spec)
        input_keys = [_build_result_key(cache, case, METHODS[method]) for method in methods]
        return cache.build_key(spec.key, spec.version, case.id, input_keys)
    target = case.profile.taxonomy[case.target]
    sampling = (case.profile.budget, case.seed) if spec.is_stochastic else None
    features = case.results.features
    spans = [] if features is None else [features.unit, *map(astuple, features.occurrences)]
    return cache.build_key(spec.key, spec.version, target.key, target.hypotheses, sampling, *spans)
