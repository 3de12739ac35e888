"""The `report` command."""

import re
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from xai_core import api
from xai_core.application import get_application
from xai_core.cli.options import (
    explain_abstract,
    load_profile,
    read_input_file,
    suggest_restore_option,
)
from xai_core.cli.output import print_stderr
from xai_core.cli.progress import show_progress
from xai_core.domain.progress import ProgressCallback
from xai_core.errors import InputError, StorageError
from xai_core.services.requests import create_request
from xai_core.storage.files import write_private_file

_CASE_KEY = re.compile(r"[0-9a-f]{16}|test:\d+")


def write_report(options: Namespace) -> None:
    """Write the report of the file, case or study in `options`. A file takes precedence."""
    subject, output_path = options.file, Path(options.out)
    if output_path.suffix.lower() not in (".html", ".htm") or not output_path.parent.is_dir():
        raise InputError(
            f"--out must be an .html file in an existing directory; got {output_path}."
        )
    is_file = subject == "-" or Path(subject).is_file()
    if not is_file and subject in get_application().studies.list_names():
        html = api.study_report(api.open_study(subject))
    else:
        is_stored = not is_file and _CASE_KEY.fullmatch(subject)
        with show_progress() as on_progress:
            case = (_open_stored_case if is_stored else _explain_file)(options, on_progress)
            words = options.without
            changed = api.what_if(case, words, report=on_progress) if words else None
        with suggest_restore_option():
            html = api.case_report(case, changed)
    write_private_file(output_path, html.encode())
    print_stderr(f"Wrote {output_path}.")


def _open_stored_case(options: Namespace, on_progress: ProgressCallback) -> api.Case:
    """Return the case as stored, under its own profile, with any further results in `options`.

    Without `--unit`, the results are those for words, or else for any unit that has some.
    """
    stored = api.open_case(options.file)
    _reject_blind_case(stored.id)
    stored_units = [] if stored.explanations else list(stored.results.other_units)
    case = stored.select_unit(options.unit or next(iter(stored_units), stored.unit))
    request = case.request
    has_new_steps = options.checks or options.target or {*options.methods} - {*request.methods}
    if not has_new_steps and (case.explanations or not options.unit):
        return case
    stored_methods = request.methods if case.explanations or not options.unit else ()
    stored_checks = () if options.target else request.checks
    return api.explain(
        api.Abstract(case.name, case.text),
        case.profile,
        methods=(*stored_methods, *options.methods),
        checks=(*options.checks, *stored_checks),
        target=options.target,
        seed=case.seed,
        unit=case.unit,
        store=False,
        report=on_progress,
    )


def _reject_blind_case(case_id: str) -> None:
    if case_id in get_application().samples.list_blind_ids():
        raise InputError(
            f"The case {case_id} awaits a blind decision, and a report would reveal its label. "
            f"'xai-audit review show {case_id}' prints its text."
        )


def _explain_file(options: Namespace, on_progress: ProgressCallback) -> api.Case:
    profile, abstracts = load_profile(options), read_input_file(options).abstracts
    if len(abstracts) > 1:
        raise InputError(
            f"{options.file} holds {len(abstracts):,} abstracts, and a report is of one. "
            "Make it a study with 'xai-audit study run', and report that by its name."
        )
    with suppress(StorageError):  # without a usable database, the report has no decisions
        _reject_blind_case(create_request(abstracts[0].text, profile, seed=options.seed).case_id)
    return explain_abstract(abstracts[0], profile, options, on_progress)
