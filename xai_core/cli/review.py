"""The `review` commands that write or read the log, and `review rules`."""

import json
from argparse import Namespace
from collections.abc import Container
from contextlib import suppress

from xai_core.application import get_application
from xai_core.cli.output import print_stderr, print_stdout, write_csv, write_stdout
from xai_core.domain.review import is_same_reviewer
from xai_core.errors import AuditError, InputError
from xai_core.export.blinding import mask_record
from xai_core.export.json_records import build_entry_record, iter_json_lines
from xai_core.services.review import validate_reviewer
from xai_core.views.sections.review import format_outcome, format_verification
lazy from xai_core import api
lazy from xai_core.cli.sections import print_sections
lazy from xai_core.export.csv_tables import iter_log_csv
lazy from xai_core.views.sections.flag_coverage import build_flag_coverage_section


def flag_case(options: Namespace) -> None:
    """Send the case in `options` to review."""
    entry = api.flag(options.case, options.reviewer, options.note)
    _print_entry(entry, options, get_application().samples.list_blind_ids())


def decide_case(options: Namespace) -> None:
    """Record the decision in `options`."""
    if conflicts := sorted({*options.confirm} & {*options.reject}):
        raise InputError(f"The pattern '{conflicts[0]}' cannot be both confirmed and rejected.")
    patterns = dict.fromkeys(options.confirm, True) | dict.fromkeys(options.reject, False)
    application = get_application()
    item, reviewer = application.reviews.get_item(options.case), validate_reviewer(options.reviewer)
    # Read first: the last blind decision can be undone, so its acknowledgement is masked too.
    blind_ids = application.samples.list_blind_ids()
    is_assigned = any(is_same_reviewer(reviewer, name) for name in item.blind_decisions)
    entry = application.reviews.record_decision(
        item,
        reviewer,
        options.label,
        note=options.note,
        patterns=patterns,
        is_blind=is_assigned and item.case.id in blind_ids,
    )
    _print_entry(entry, options, blind_ids)


def adjudicate_case(options: Namespace) -> None:
    """Record the adjudication in `options`."""
    entry = api.adjudicate(options.case, options.reviewer, options.label, options.note)
    _print_entry(entry, options)


def undo_entry(options: Namespace) -> None:
    """Withdraw the latest entry of the reviewer in `options` on that case."""
    entry = api.undo_entry(options.case, options.reviewer)
    _print_entry(entry, options, get_application().samples.list_blind_ids())


def erase_case(options: Namespace) -> None:
    """Erase the case in `options`, or with `options.study`, that study's record."""
    text_hash = _find_text_hash(options.case, options.study)
    if options.study is None:
        entries = api.erase(options.case, options.reviewer)
    else:
        entries = api.erase_record(options.study, options.case, options.reviewer)
    for entry in entries:
        _print_entry(entry, options)
    if not entries:
        print_stderr("Erased the record. It had no case, so the log has no entry for it.")
    if text_hash and get_application().erasures.is_bundled_text(text_hash):
        print_stderr(
            "Your notes and results are erased. The text is public and part of a bundled study "
            "or example, so it stays."
        )


def export_log(options: Namespace) -> None:
    """Stream the review log in the format that `options` selects."""
    application = get_application()
    entries, blind_ids = application.reviews.iter_entries(), application.samples.list_blind_ids()
    if options.json:
        records = (mask_record(build_entry_record(entry), blind_ids) for entry in entries)
        write_stdout(iter_json_lines(records))
    else:
        write_csv(iter_log_csv(entries, blind_ids))
    if blind_ids:
        print_stderr(
            "Entries on cases under blind review are masked until all their reviewers decide."
        )


def verify_log(options: Namespace) -> None:
    """Verify the review log, and that it contains `options.head`."""
    print_stdout(format_verification(api.verify_log(options.head)))


def show_rules(options: Namespace) -> None:
    """Print the flag coverage of the study in `options`, after storing any new percentile."""
    application = get_application()
    study = application.studies.get_study(options.study, include_texts=False)
    if options.percentile is not None:
        application.thresholds.set_percentile(options.percentile)
        study = application.studies.get_study(options.study, include_texts=False)
    print_sections([build_flag_coverage_section(study)])


def _find_text_hash(key: str, study_name: str | None) -> str | None:
    """Return None for a missing, unclassified or damaged case: the erasure must still run."""
    with suppress(AuditError):
        if study_name is None:
            return api.open_case(key).text_hash
        cases = get_application().studies.get_study(study_name, include_texts=False).cases
        return next((case.text_hash for case in cases if case.name == key), None)
    return None


def _print_entry(entry: api.LogEntry, options: Namespace, blind_ids: Container[str] = ()) -> None:
    record = mask_record(build_entry_record(entry), blind_ids)
    if options.json:
        print_stdout(json.dumps(record))
    else:
        outcome = "Recorded under blind review" if record["blind"] else format_outcome(entry, {})
        print_stdout(f"Entry {entry.number}, case {entry.case_id}: {outcome}.")
