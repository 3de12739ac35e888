"""The `study` commands, and the `corpus` command."""

import json
import shlex
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from xai_core.application import get_application
from xai_core.cli.arguments import CORPUS_ARGUMENT
from xai_core.cli.output import PROGRAM_NAME, print_stderr, print_stdout, write_csv
from xai_core.cli.sections import print_sections, print_table
from xai_core.domain.query import CaseOrder, CaseQuery
from xai_core.domain.study import StudySummary
from xai_core.storage.tombstones import ERASED_PROBLEM
from xai_core.views.formatting import format_count
from xai_core.views.sections.base import Section, Table
lazy from xai_core import api
lazy from xai_core.cli.options import load_profile, read_input_file
lazy from xai_core.cli.progress import show_progress
lazy from xai_core.export.csv_tables import iter_cases_csv
lazy from xai_core.export.json_records import Record
lazy from xai_core.export.study_records import build_comparison_record, build_study_record
lazy from xai_core.export.workflow_records import build_workflow_record
lazy from xai_core.readers.labels import map_labels, parse_label_mapping
lazy from xai_core.services.study_design import validate_study_name
lazy from xai_core.views.messages import format_time_needed
lazy from xai_core.views.sections.accuracy import build_outcome_sections
lazy from xai_core.views.sections.agreement import build_agreement_sections
lazy from xai_core.views.sections.cells import build_patterns_section
lazy from xai_core.views.sections.comparison import build_comparison_section
lazy from xai_core.views.sections.error_risk import build_risk_sections
lazy from xai_core.views.sections.further_labels import build_further_labels_sections
lazy from xai_core.views.sections.policy import build_policy_section
lazy from xai_core.views.sections.workflow import build_workflow_sections, has_blind_review
lazy from xai_core.views.study_messages import format_study_summary


def run_study(options: Namespace) -> None:
    """Run or resume the study in `options`, and print its accuracy."""
    name, profile = validate_study_name(options.name), load_profile(options)
    design = api.Design(profile, options.per_class, options.explain, options.checks, options.seed)
    label_mapping = parse_label_mapping(options.map_label)
    reading = None
    if options.file == CORPUS_ARGUMENT:
        source, abstracts = _load_corpus(options.split)
    else:
        reading = read_input_file(options)
        source, abstracts = Path(options.file).name, reading.abstracts
    mapped_labels = map_labels(abstracts, profile.taxonomy, label_mapping)
    if mapped_labels.warning:
        print_stderr(f"{mapped_labels.warning} Map each with --map-label TEXT=CLASS.")
    abstracts = tuple(mapped_labels.abstracts)
    with api.prepare_study(
        name,
        replace(reading, abstracts=abstracts) if reading else abstracts,
        design,
        scheduler=options.scheduler,
        source=source,
        command=shlex.join([PROGRAM_NAME, *options.argv]),
        restore_erased=options.restore_erased,
    ) as study_run:
        with show_progress() as on_progress:
            seconds = study_run.estimate(on_progress)
        print_stderr(format_time_needed(study_run.classify_count, study_run.explain_count, seconds))
        if options.estimate:
            return
        with show_progress() as on_progress:
            study = study_run.run(on_progress, _print_rejection)
    if options.json:
        print_stdout(json.dumps(_build_record(study)))
    else:
        print_sections(_build_accuracy_sections(study))


def show_study(options: Namespace) -> None:
    """Print the results of the study in `options`."""
    if options.csv and not options.json:
        _print_cases_csv(options.name)
        return
    studies = get_application().studies
    study = studies.get_study(options.name, include_texts=False)
    other = studies.get_study(options.compare, include_texts=False) if options.compare else None
    if options.json:
        comparison = {"comparison": build_comparison_record(study, other)} if other else {}
        print_stdout(json.dumps(_build_record(study) | comparison))
    elif other:
        print_sections([build_comparison_section(study, other)])
    else:
        workflow = api.get_workflow(study.name)
        print_sections(
            [
                *_build_accuracy_sections(study),
                *build_workflow_sections(workflow),
                build_policy_section(workflow.policy, is_blind=has_blind_review(workflow)),
                *build_further_labels_sections(study),
                *build_risk_sections(study),
                build_patterns_section(study),
                *build_agreement_sections(study),
            ]
        )


def list_studies(_options: Namespace) -> None:
    """Print the state and counts of every study."""
    rows = [
        _build_summary_row(_load_summary(name)) for name in get_application().studies.list_names()
    ]
    header = ["Study", "Profile", "State", "Classified", "Explained"]
    print_table(Table(header, rows, text_column_count=3))


def delete_study(options: Namespace) -> None:
    """Delete the study in `options`."""
    get_application().studies.delete_study(options.name)
    print_stderr(f"Deleted the study '{options.name}'.")


def download_corpus(options: Namespace) -> None:
    """Download the split in `options` unless it is present, and print its location."""
    source, abstracts = _load_corpus(options.split)
    path = get_application().corpus.get_path(options.split)
    print_stdout(f"{source}: {format_count(len(abstracts), 'abstract')} in {path}")


def _load_corpus(split: str) -> tuple[str, Sequence[api.Abstract]]:
    return get_application().studies.load_corpus(
        split, lambda: print_stderr(f"Downloading the {split} split of the corpus.")
    )


def _print_rejection(record_id: str, problem: str) -> None:
    advice = " To store it again, use --restore-erased." if problem == ERASED_PROBLEM else ""
    print_stderr(f"{record_id} is left out: {problem}{advice}")


def _load_summary(name: str) -> StudySummary:
    """For a bundled study, `get_summary` also computes an agreement threshold, which is slow."""
    studies = get_application().studies
    _, is_bundled = studies.get_manifest(name)
    if is_bundled:
        return studies.get_bundled_study(name, include_texts=False).summary
    return studies.get_summary(name)


def _build_summary_row(summary: StudySummary) -> list[str]:
    state = "finished" if summary.is_finished else "unfinished"
    return [
        summary.manifest.name,
        summary.manifest.profile.name,
        "bundled" if summary.is_bundled else state,
        f"{summary.classified_count:,}",
        f"{summary.explained_count:,}",
    ]


def _build_record(study: api.Study) -> Record:
    record = build_study_record(study, get_application().samples.list_blind_ids())
    return record | build_workflow_record(api.get_workflow(study.name))


def _print_cases_csv(study_name: str) -> None:
    application = get_application()
    taxonomy = application.studies.get_manifest(study_name)[0].profile.taxonomy
    items = application.listings.iter_items(CaseQuery(source=study_name, order=CaseOrder.SOURCE))
    blind_ids = application.samples.list_blind_ids()
    write_csv(iter_cases_csv(taxonomy, (item.case for item in items), blind_ids))


def _build_accuracy_sections(study: api.Study) -> list[Section]:
    heading = Section(f"Study {study.name}", format_study_summary(study.summary))
    return [heading, *build_outcome_sections(study.summary, use_figure=False)]
