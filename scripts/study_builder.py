"""Computes a study for a bundled file, reusing the results that the file already holds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.splits import load_single_label_ids
from benchmarks.workspace import WORK_DIRECTORY
from xai_core.application import create_codec
from xai_core.cli.progress import show_progress
from xai_core.domain.case import Case
from xai_core.domain.progress import Progress
from xai_core.domain.request import CaseRequest
from xai_core.domain.study import Study, StudyManifest, StudyRecord
from xai_core.errors import InputError
from xai_core.services.executors import CaseError, CaseTask, LocalExecutor
from xai_core.services.pipeline import ExplanationPipeline
from xai_core.services.steps import get_algorithm_versions
from xai_core.services.study_design import Design, compute_input_digest, draw_random_sample
from xai_core.services.study_run import Sampler
from xai_core.storage.bundled import read_bundled_study, write_bundled_study
from xai_core.storage.disk_cache import DiskCache


def build_study_file(
    path: Path,
    records: Sequence[StudyRecord],
    design: Design,
    *,
    source: str,
    command: str,
    draw_sample: Sampler = draw_random_sample,
) -> Study:
    """Classify `records`, explain a sample as `design` specifies, and write the study to `path`.

    Results in `path` are kept unless older algorithms made them. New results go through the cache
    in WORK_DIRECTORY, so an interrupted run resumes.

    Args:
        path: The bundled file. Its stem is the study's name.
        records: The study's records, each with a text.
        design: The profile, seed, checks and number of cases to explain.
        source, command: The study's provenance.
        draw_sample: Selects the cases to explain.
    """
    manifest = StudyManifest(
        name=path.stem,
        profile=design.profile,
        seed=design.seed,
        source=source,
        input_digest=compute_input_digest(records),
        record_count=len(records),
        explain_count=min(design.explain, len(records)),
        checks=design.checks,
        command=command,
        is_random_sample=draw_sample is draw_random_sample,
    )
    pipeline = ExplanationPipeline(DiskCache(WORK_DIRECTORY))
    executor = LocalExecutor(pipeline.run_next_batch, pipeline.measure_seconds_per_pass)
    requests = {
        record.name: CaseRequest(
            text=record.text, profile=design.profile, methods=(), seed=design.seed
        )
        for record in records
    }
    cases_by_id, single_label_ids = _read_current_cases(path), load_single_label_ids()

    def assemble_study(sample: Sequence[Case] = ()) -> Study:
        sampled_names = {case.name for case in sample}
        cases = tuple(
            replace(
                cases_by_id[requests[record.name].case_id],
                name=record.name,
                text=record.text,
                true_labels=record.true_labels,
                listed_labels=record.listed_labels,
                is_sampled=record.name in sampled_names,
                profile=design.profile,
                stored_counts=None,
                has_single_category=record.name in single_label_ids
                if record.name.startswith("test:")
                else None,
            )
            for record in records
        )
        return Study(manifest=manifest, cases=cases, is_bundled=True)

    tasks = [CaseTask(item) for item in requests.values() if item.case_id not in cases_by_id]
    cases_by_id |= {case.id: case for case in _run_tasks(executor, tasks, "Classifying")}

    sample, tasks = draw_sample(assemble_study()), []
    for case in sample:
        request = CaseRequest(
            text=case.text, profile=design.profile, checks=design.checks, seed=design.seed
        )
        if not case.results.has_results(request.step_keys):
            tasks.append(CaseTask(request, case))
    for case in _run_tasks(executor, tasks, "Explaining"):
        # The merge keeps the results of checks that this run did not request.
        results = cases_by_id[case.id].results.merge_results(case.results)
        cases_by_id[case.id] = replace(case, results=results)

    study = assemble_study(sample)
    write_bundled_study(path, study, create_codec())
    return study


def _read_current_cases(path: Path) -> dict[str, Case]:
    if not path.exists():
        return {}
    versions = get_algorithm_versions()
    cases = read_bundled_study(path, create_codec()).cases
    # Rows with the same text share an ID, and only the sampled one has results: it must come last.
    ordered_cases = sorted(cases, key=lambda case: case.is_sampled)
    return {case.id: case for case in ordered_cases if case.results.is_current(versions)}


def _run_tasks(executor: LocalExecutor, tasks: Sequence[CaseTask], activity: str) -> Iterator[Case]:
    done_count = 0
    with show_progress() as print_progress:

        def report_progress(_task_progress: Progress) -> None:
            description = f"{activity} {done_count + 1:,} of {len(tasks):,}"
            print_progress(Progress(description, done_count / len(tasks)))

        for outcomes in executor.run_tasks(tasks, report_progress):
            for outcome in outcomes:
                if isinstance(outcome, CaseError):
                    raise InputError(f"Case {outcome.request.case_id}: {outcome.message}")
                yield outcome
            done_count += len(outcomes)
