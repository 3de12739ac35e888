"""The `review list` and `review show` commands."""

from argparse import Namespace
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from itertools import chain

from xai_core.application import get_application
from xai_core.cli.output import print_stderr, print_stdout, write_stdout
from xai_core.cli.sections import format_case, print_sections, print_table
from xai_core.domain.flags import FLAG_NAMES
from xai_core.domain.query import CaseQuery, CaseSource
from xai_core.domain.review import STATUSES, UNREAD_STATUSES, ReviewItem
from xai_core.errors import InputError
from xai_core.export.blinding import mask_record
from xai_core.export.json_records import build_item_record, iter_json_lines
from xai_core.services.requests import select_keys
from xai_core.views.formatting import format_count
from xai_core.views.sections.base import Section, Table
from xai_core.views.sections.case_tables import build_queue_table
from xai_core.views.sections.review import build_log_table, format_disagreement, format_verdict

_DEFAULT_STATUSES = tuple(status for status in STATUSES if status not in UNREAD_STATUSES)


def list_queue(options: Namespace) -> None:
    """Print the review items that pass the filters in `options`.

    A position in risk order would reveal a risk, so cases under blind review come last, by case
    ID. They match no flag.
    """
    if options.reviewer is not None:
        _list_assignments(options)
        return
    statuses = select_keys(
        [options.status] if options.status else _DEFAULT_STATUSES, STATUSES, "status"
    )
    flag_names = select_keys([options.flag] if options.flag else [], FLAG_NAMES, "flag")
    query = CaseQuery(
        source=options.study or CaseSource.ALL, statuses=statuses, flag_names=flag_names
    )
    application = get_application()
    blind_ids = application.samples.list_blind_ids()
    ranked_query = replace(query, excluded_ids=tuple(blind_ids))
    counts = application.listings.count_cases(ranked_query)
    ranked_count = len(range(counts.match_count)[options.offset :][: options.limit])
    ranked_items = application.listings.iter_items(ranked_query, options.offset, options.limit)
    blind_items = [] if flag_names else _load_blind_items(query, blind_ids)
    blind_limit = None if options.limit is None else options.limit - ranked_count
    blind_items = blind_items[max(0, options.offset - counts.match_count) :][:blind_limit]
    if options.json:
        _print_json(chain(ranked_items, blind_items), blind_ids)
    else:
        if ranked_count:
            print_table(build_queue_table(ranked_items, show_case_ids=True))
        if ranked_count and blind_items:
            print_stdout("")
        print_blind_items(blind_items)
    _print_count(ranked_count + len(blind_items), sum(counts.status_counts.values()))


def show_case(options: Namespace) -> None:
    """Print the case in `options` and its review history: under blind review, only its text."""
    item = get_application().reviews.get_item(options.case)
    case = item.case
    sections = [Section("Abstract", case.text)]
    if item.pending_reviewers:
        instructions = (
            f"The case {case.id} awaits a decision by {', '.join(item.pending_reviewers)}. "
            f"Choose from {', '.join(item.allowed_verdicts)}."
        )
        print_sections([Section(f"{case.name}: blind review", instructions), *sections])
        return
    if options.true_label:
        file_labels = () if case.has_reviewed_label else case.true_labels
        sections.append(Section("Label on record", ", ".join(file_labels) or "None"))
    classes = case.profile.taxonomy.classes_by_key
    tables = [build_log_table(item.history, classes)] if item.history else []
    status = format_disagreement(item) if item.status == "disputed" else item.status.capitalize()
    if item.final_label:
        status += f". Final label: {format_verdict(item.final_label, classes)}."
    print_stdout(format_case(case.name, case, [*sections, Section("Review", status, tables)]))


def print_blind_items(items: Sequence[ReviewItem]) -> None:
    """Print a table of the identifiers and the pending reviewers of `items`, if there are any."""
    rows = [[item.case.id, item.case.name, ", ".join(item.pending_reviewers)] for item in items]
    if rows:
        header = ["Case", "Record", "Awaits a blind decision by"]
        print_table(Table(header, rows, text_column_count=len(header)))


def _list_assignments(options: Namespace) -> None:
    if options.status or options.flag:
        raise InputError("--reviewer lists blind cases, so it takes neither --status nor --flag.")
    application = get_application()
    if options.study:
        application.studies.get_manifest(options.study)  # rejects an unknown name
    pairs = dict.fromkeys(application.samples.list_assignments(options.reviewer))
    study_names = dict.fromkeys(name for name, _ in pairs if options.study in (None, name))
    items_by_id = {
        item.case.id: item
        for name in study_names
        for item in application.samples.list_sample(name)
        if (name, item.case.id) in pairs
    }
    items = list(items_by_id.values())[options.offset :][: options.limit]
    if options.json:
        _print_json(items, items_by_id.keys())
    else:
        print_blind_items(items)
    _print_count(len(items), len(items_by_id))


def _load_blind_items(query: CaseQuery, blind_ids: Set[str]) -> list[ReviewItem]:
    if not blind_ids:
        return []
    listings = get_application().listings
    other_ids = {row.case_id for row in listings.list_references(query)}.difference(blind_ids)
    items = listings.iter_items(replace(query, excluded_ids=tuple(other_ids)))
    return sorted(items, key=lambda item: item.case.id)


def _print_json(items: Iterable[ReviewItem], blind_ids: Set[str]) -> None:
    write_stdout(iter_json_lines(mask_record(build_item_record(item), blind_ids) for item in items))


def _print_count(listed_count: int, total_count: int) -> None:
    print_stderr(f"{listed_count:,} of {format_count(total_count, 'case')} listed.")
