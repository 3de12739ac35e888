"""Running a stored study. Each batch is committed as it completes, so a run can resume anywhere."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from enum import Enum
from statistics import fmean

from xai_core.domain.case import Case
from xai_core.domain.explanation import DEFAULT_METHODS
from xai_core.domain.progress import Progress, ProgressCallback, ignore_progress
from xai_core.domain.request import CaseRequest
from xai_core.domain.study import Study
from xai_core.errors import InputError
from xai_core.services.cost import estimate_pass_tokens, estimate_request_tokens
from xai_core.services.executors import CaseError, CaseTask, Executor
from xai_core.services.explanation import select_storable_results
from xai_core.services.requests import validate_options
from xai_core.storage.case_repository import CaseRepository
from xai_core.storage.study_repository import StudyRepository

type Sampler = Callable[[Study], list[Case]]
type RejectionCallback = Callable[[str, str], None]

_QUANTILE_COUNT = 15  # texts that represent the others in an estimate
_MIN_TIMED_TASKS = 3


class Phase(Enum):
    """A phase of a run. The value is its verb in progress messages."""

    CLASSIFY = "Classifying"
    EXPLAIN = "Explaining"


class StudyRun:
    """The remaining work of one study.

    Args:
        study: The study so far, without texts.
        studies, cases: Where its results are written.
        executor: Where the model runs.
        draw_sample: Selects the cases to explain from the classified study, which has no texts.
        load_result: Returns the study that `run` returns.
        on_start: Called by `run` before any other work.

    Attributes:
        study_name: The stored study's name.
        classify_count, explain_count: The numbers of abstracts left to classify and to explain.
    """

    def __init__(
        self,
        study: Study,
        *,
        studies: StudyRepository,
        cases: CaseRepository,
        executor: Executor,
        draw_sample: Sampler,
        load_result: Callable[[], Study],
        on_start: Callable[[], object] = lambda: None,
    ) -> None:
        self.study_name, self._on_start = study.name, on_start
        self._study, self._manifest = study, study.manifest
        self._studies, self._cases, self._executor = studies, cases, executor
        self._draw_sample, self._load_result = draw_sample, load_result
        _, self._checks = validate_options(study.profile, checks=study.manifest.checks)
        self._texts = list(studies.get_unclassified_texts(study.name).values())
        self.classify_count = len(self._texts)
        if self._texts:
            self.explain_count = max(0, self._manifest.explain_count - len(study.explained_cases))
            pending_texts = self._texts
        else:
            pending_texts = [
                task.request.text for task in self._build_explain_tasks(draw_sample(study))
            ]
            self.explain_count = len(pending_texts)
        self._typical_requests = [
            self._build_request(text, Phase.EXPLAIN) for text in _sample_quantiles(pending_texts)
        ]
        output_count = len(study.profile.taxonomy.output_keys)
        self._total_tokens = output_count * sum(map(estimate_pass_tokens, self._texts), 0.0)
        if self.explain_count:
            typical_tokens = fmean(map(estimate_request_tokens, self._typical_requests))
            self._total_tokens += self.explain_count * typical_tokens
        self._done_tokens = 0.0
        self._seconds_per_token: float | None = None

    def estimate(self, on_progress: ProgressCallback = ignore_progress) -> float:
        """Return the seconds left, from a short timing of the model reported to `on_progress`."""
        middle = len(self._typical_requests) // 2
        for request in [*self._typical_requests[middle:], *self._typical_requests[:middle]]:
            try:
                seconds = self._executor.measure_seconds_per_pass(request, on_progress)
            except InputError:  # too long for the model, which `run` will report
                continue
            self._seconds_per_token = seconds / estimate_pass_tokens(request.text)
            return self._seconds_per_token * self._total_tokens
        return 0

    def run(
        self,
        on_progress: ProgressCallback = ignore_progress,
        on_rejected: RejectionCallback = lambda *_: None,
    ) -> Study:
        """Finish the study and return it.

        Args:
            on_progress: Called between batches. It may raise to stop the run.
            on_rejected: Called with the ID and the reason of each record that has no result.
        """
        self._on_start()
        for record_name, problem in self._study.problems:
            on_rejected(record_name, problem)
        tasks = (CaseTask(self._build_request(text, Phase.CLASSIFY)) for text in self._texts)
        self._run_phase(Phase.CLASSIFY, tasks, self.classify_count, on_progress, on_rejected)
        name = self._manifest.name
        if self._manifest.explain_count and (
            study := self._studies.find_study(name, include_texts=False)
        ):
            sample = self._draw_sample(study)
            self._studies.mark_sampled(name, sample)
            explain_tasks = self._build_explain_tasks(sample)
            self._total_tokens = self._done_tokens + sum(
                estimate_request_tokens(task.request) for task in explain_tasks
            )
            self._run_phase(
                Phase.EXPLAIN, explain_tasks, len(explain_tasks), on_progress, on_rejected
            )
        return self._load_result()

    def _run_phase(
        self,
        phase: Phase,
        tasks: Iterable[CaseTask],
        task_count: int,
        on_progress: ProgressCallback,
        on_rejected: RejectionCallback,
    ) -> None:
        done_count, start_time, start_tokens = 0, time.monotonic(), self._done_tokens

        def report_progress(task_progress: Progress) -> None:
            tokens = self._done_tokens
            if phase is Phase.EXPLAIN:
                task_tokens = (self._total_tokens - tokens) / max(1, task_count - done_count)
                tokens += task_progress.fraction * task_tokens
            if done_count >= _MIN_TIMED_TASKS:
                self._seconds_per_token = (time.monotonic() - start_time) / (tokens - start_tokens)
            speed = self._seconds_per_token
            on_progress(
                Progress(
                    f"{phase.value} {min(done_count + 1, task_count):,} of {task_count:,}",
                    min(1, tokens / max(1, self._total_tokens)),
                    None if speed is None else speed * max(0, self._total_tokens - tokens),
                )
            )

        for outcomes in self._executor.run_tasks(tasks, report_progress):
            cases = [outcome for outcome in outcomes if isinstance(outcome, Case)]
            self._cases.update_cases(map(select_storable_results, cases))
            for outcome in outcomes:
                if isinstance(outcome, CaseError):
                    for record_name in self._studies.mark_record_failed(
                        self._manifest.name, outcome.request.case_id, outcome.message
                    ):
                        on_rejected(record_name, outcome.message)
                self._done_tokens += estimate_request_tokens(outcome.request)
            done_count += len(outcomes)
            report_progress(Progress(phase.value))

    def _build_explain_tasks(self, sample: Sequence[Case]) -> list[CaseTask]:
        """Return one task for each distinct case of `sample` that lacks a result."""
        keys = (*DEFAULT_METHODS, *self._checks)
        pending = {case.id: case for case in sample if not case.results.has_results(keys)}
        texts = self._studies.get_texts(pending)
        return [
            CaseTask(
                self._build_request(texts[case.id], Phase.EXPLAIN),
                replace(case, text=texts[case.id]),
            )
            for case in pending.values()
            if case.id in texts
        ]

    def _build_request(self, text: str, phase: Phase) -> CaseRequest:
        """The text was validated when the study was created."""
        is_explained = phase is Phase.EXPLAIN
        return CaseRequest(
            text=text,
            profile=self._manifest.profile,
            methods=DEFAULT_METHODS if is_explained else (),
            checks=self._checks if is_explained else (),
            seed=self._manifest.seed,
        )


def _sample_quantiles(texts: Sequence[str]) -> list[str]:
    """Return up to _QUANTILE_COUNT of `texts`, evenly spaced by length."""
    ordered, count = sorted(texts, key=len), min(_QUANTILE_COUNT, len(texts))
    return [ordered[(2 * index + 1) * len(ordered) // (2 * count)] for index in range(count)]
