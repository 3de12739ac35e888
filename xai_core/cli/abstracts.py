"""The `read`, `classify` and `explain` commands."""

import json
from argparse import Namespace
from collections.abc import Callable

from xai_core import api
from xai_core.cli.options import explain_abstract, load_profile, read_input_file
from xai_core.cli.output import print_stderr, print_stdout, write_stdout
from xai_core.cli.progress import show_progress
from xai_core.domain.progress import ProgressCallback
from xai_core.errors import InputError
from xai_core.export.json_records import build_abstract_record, iter_json_lines
from xai_core.services.requests import validate_options
lazy from xai_core.cli.sections import format_case
lazy from xai_core.views.sections.case import build_similarity_section, build_what_if_section

type ResultFormatter = Callable[[api.Abstract, ProgressCallback], str]


def print_abstracts(options: Namespace) -> None:
    """Print the abstracts of the file in `options`."""
    abstracts = read_input_file(options, always_summarize=True).abstracts
    if options.json:
        write_stdout(iter_json_lines(map(build_abstract_record, abstracts)))
    else:
        write_stdout(map(_format_abstract_line, abstracts))


def classify_abstracts(options: Namespace) -> None:
    """Print the prediction for each abstract of the file in `options`."""
    profile = load_profile(options)

    def format_result(abstract: api.Abstract, on_progress: ProgressCallback) -> str:
        case = api.explain(abstract, profile, methods=(), report=on_progress)
        if options.json:
            return json.dumps({"id": abstract.id} | api.case_record(case))
        return format_case(abstract.id, case)

    _print_results(options, format_result)


def explain_abstracts(options: Namespace) -> None:
    """Print the prediction and explanations for each abstract of the file in `options`."""
    profile = load_profile(options)
    if not options.methods:
        raise InputError("--methods is empty. Name one or more methods, or use 'classify'.")
    validate_options(
        profile,
        methods=options.methods,
        checks=options.checks,
        target=options.target,
        seed=options.seed,
    )

    def format_result(abstract: api.Abstract, on_progress: ProgressCallback) -> str:
        changed = None
        if options.without:  # first, so that a mistyped word fails before the slow methods run
            original = api.explain(abstract, profile, methods=(), report=on_progress)
            original = original.select_unit(options.unit or original.unit)
            changed = api.what_if(original, options.without, report=on_progress)
        case = explain_abstract(abstract, profile, options, on_progress)
        if options.json:
            what_if = {"what_if": api.case_record(changed)} if changed else {}
            return json.dumps({"id": abstract.id} | api.case_record(case) | what_if)
        sections = [build_what_if_section(case, changed)] if changed else []
        if options.measures and case.agreement():
            sections.append(build_similarity_section(case))
        return format_case(abstract.id, case, sections)

    _print_results(options, format_result)


def _format_abstract_line(abstract: api.Abstract) -> str:
    labels = "".join(f" [{label}]" for label in abstract.true_labels)
    return f"{abstract.id}{labels}: {abstract.text}\n"


def _print_results(options: Namespace, format_result: ResultFormatter) -> None:
    """A rejected abstract does not stop the others, but the command then fails."""
    abstracts, rejected_count = read_input_file(options).abstracts, 0
    is_single = len(abstracts) == 1
    for number, abstract in enumerate(abstracts, start=1):
        try:
            with show_progress("" if is_single else f"{number} of {len(abstracts)}") as on_progress:
                text = format_result(abstract, on_progress)
        except InputError as error:
            if is_single:
                raise
            print_stderr(f"{abstract.id}: {error}")
            rejected_count += 1
        else:
            print_stdout(text if options.json or number == 1 else f"\n{text}")
    if rejected_count:
        raise InputError(
            f"{rejected_count} of {len(abstracts)} abstracts were refused, as listed above."
        )
