"""Running one case's methods and checks on the model."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from xai_core.attribution.config import AttributionConfig
from xai_core.attribution.registry import METHODS, MethodSpec
from xai_core.checks.context import CheckContext
from xai_core.checks.registry import CheckSpec
from xai_core.domain.case import Case
from xai_core.domain.explanation import Explanation
from xai_core.domain.prediction import Prediction
from xai_core.domain.progress import ProgressCallback
from xai_core.domain.results import StepResult, Unsupported
from xai_core.errors import UnsupportedError
from xai_core.models.classifier import Classifier
from xai_core.models.loading import ModelCache
from xai_core.models.scorer import Scorer
from xai_core.services.cost import compute_case_progress
from xai_core.services.steps import Step, select_check_inputs
from xai_core.storage.result_cache import ResultCache


def create_scorer(
    classifier: Classifier,
    cache: ResultCache,
    output_keys: Sequence[str],
    on_progress: Callable[[], None],
) -> Scorer:
    """Return a scorer of `cache`'s request for `classifier`'s `output_keys`.

    It calls `on_progress` between batches.
    """
    return Scorer(
        classifier,
        cache.request.features,
        output_keys,
        cache=cache.create_score_cache(),
        use_float16=cache.request.profile.precision == "float16",
        on_progress=on_progress,
    )


class StepRunner:
    """Runs the steps of one case, all on one scorer.

    Args:
        case: The classified case.
        models: Supplies its classifier.
        cache: Holds its model passes.
        on_progress: Called between batches.
    """

    def __init__(
        self, case: Case, models: ModelCache, cache: ResultCache, on_progress: ProgressCallback
    ) -> None:
        self._request = case.request
        self._models = models
        self._cache = cache
        self._on_progress = on_progress
        self._classifier = models.get_classifier(case.profile.checkpoint, on_progress)
        self._target_keys = case.profile.taxonomy[case.target].hypotheses
        self._scorer = create_scorer(
            self._classifier, cache, self._target_keys, self._report_progress
        )
        self._running: tuple[Case, Step]
        self._scoring_offset = 0.0  # added to the scorer's count, it gives the running step's

    def run_step(self, case: Case, step: Step) -> StepResult:
        """Return the result of `step`, given the results that `case` has so far."""
        self._running, self._scoring_offset = (case, step), -self._scorer.scoring_count
        self._report_progress()
        try:
            if isinstance(step.spec, MethodSpec):
                return self._explain(step.spec.key, self._scorer, case.seed, step.is_preview)
            return step.spec.run_check(self._build_check_context(case, step.spec))
        except UnsupportedError as error:
            return Unsupported(f"{step.spec.display_name} cannot explain this model: {error}.")

    @cached_property
    def _all_outputs_scorer(self) -> Scorer:
        output_keys = self._request.profile.taxonomy.output_keys
        return create_scorer(self._classifier, self._cache, output_keys, self._report_progress)

    def _report_progress(self, extra_scoring_count: float = 0) -> None:
        count = self._scorer.scoring_count + self._scoring_offset + extra_scoring_count
        case, step = self._running
        self._on_progress(
            compute_case_progress(case, step, count, self._scorer.seconds_per_scoring)
        )

    def _explain(
        self, method: str, scorer: Scorer, seed: int, is_preview: bool = False
    ) -> Explanation:
        config = AttributionConfig(
            self._request.profile.budget, seed, is_preview, scorer.features.default_k
        )
        return METHODS[method].compute_attribution(scorer, config)

    def _build_check_context(self, case: Case, check: CheckSpec) -> CheckContext:
        if not (methods := select_check_inputs(case, check)):
            raise UnsupportedError("none of the methods that it reads can")
        return CheckContext(
            explanations={method: case.explanations[method] for method in methods},
            score_masked=self._scorer.score_masked,
            score_deleted=self._scorer.score_deleted,
            predict_deleted=self._predict_deleted,
            explain_reseeded=lambda method, seed: self._explain(method, self._scorer, seed),
            explain_randomized=lambda fraction: self._explain_randomized(methods, check, fraction),
            is_target_label=case.target == case.label,
            seed=case.seed,
            top_k=case.results.default_k,
        )

    def _predict_deleted(self, keep_mask: NDArray[np.bool_]) -> Prediction:
        outputs = self._all_outputs_scorer.predict_outputs(keep_mask[None])[0]
        return Prediction.from_output_vector(self._request.profile.taxonomy, outputs.tolist())

    def _explain_randomized(
        self, methods: Sequence[str], check: CheckSpec, layer_fraction: float
    ) -> dict[str, Explanation]:
        request = self._request
        scorer: Scorer = Scorer(
            self._models.load_randomized(request.profile.checkpoint, layer_fraction, request.seed),
            request.features,
            self._target_keys,
            cache=self._cache.create_score_cache(
                "randomised", check.version, layer_fraction, request.seed
            ),
            on_progress=lambda: self._report_progress(scorer.scoring_count),  # noqa: F821
        )
        explanations = {method: self._explain(method, scorer, request.seed) for method in methods}
        self._scoring_offset += scorer.scoring_count
        del scorer  # breaks the callback's reference cycle, which would keep the model in memory
        return explanations
