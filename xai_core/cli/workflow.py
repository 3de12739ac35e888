"""The commands that lead to final labels: `review sample`, `study policy` and `study export`."""

import json
from argparse import Namespace
from collections import Counter
from pathlib import Path

from xai_core import api
from xai_core.cli.options import reject_database_path
from xai_core.cli.output import print_stderr, print_stdout, write_stdout
from xai_core.errors import InputError
from xai_core.export.json_records import build_sample_record, iter_json_lines
from xai_core.views.formatting import format_count
lazy from xai_core.cli.review_queue import print_blind_items
lazy from xai_core.cli.sections import print_sections
lazy from xai_core.export.final_labels import validate_suffix
lazy from xai_core.export.workflow_records import build_policy_record
lazy from xai_core.views.sections.policy import build_policy_section
lazy from xai_core.views.sections.workflow import has_blind_review


def manage_sample(options: Namespace) -> None:
    """Draw, extend or cancel the review sample of the study in `options`."""
    if options.cancel:
        if (options.size, options.reviewers, options.seed) != (None, None, None):
            raise InputError("--cancel takes no --size, --reviewers or --seed.")
        dropped_count = api.cancel_sample(options.name)
        print_stderr(f"Dropped {format_count(dropped_count, 'case')} from the sample.")
        return
    if options.size is None or options.reviewers is None:
        raise InputError("--size and --reviewers are required, except with --cancel.")
    items = api.draw_sample(options.name, options.size, options.reviewers, seed=options.seed)
    if options.json:
        write_stdout(iter_json_lines(map(build_sample_record, items)))
    else:
        print_blind_items(items)
    print_stderr(
        f"The sample has {format_count(len(items), 'case')}. "
        "'xai-audit review list --reviewer NAME' lists those that a reviewer has yet to decide."
    )


def manage_policy(options: Namespace) -> None:
    """Set, print or remove the acceptance policy of the study in `options`."""
    if options.remove:
        api.remove_policy(options.name)
        print_stderr(f"The study '{options.name}' has no policy: its flags select what to review.")
        return
    if options.max_error is not None:
        api.set_policy(options.name, options.max_error)
    workflow = api.get_workflow(options.name)
    if options.json:
        print_stdout(json.dumps(build_policy_record(workflow)))
    else:
        print_sections([build_policy_section(workflow.policy, is_blind=has_blind_review(workflow))])


def export_labels(options: Namespace) -> None:
    """Write the input rows and the final labels of the study in `options` to `options.out`."""
    output_path = Path(options.out)
    validate_suffix(output_path.suffix)
    reject_database_path(output_path, "--out")
    api.export_labels(options.name, output_path)
    row_count, unlabeled_counts = 0, Counter[str | None]()
    for row in api.iter_final_labels(options.name):
        row_count += 1
        if row.final_label is None:
            unlabeled_counts[row.review_status] += 1
    summary = "Every row has a final label."
    if unlabeled_counts:
        counts = ", ".join(f"{count:,} {status}" for status, count in unlabeled_counts.items())
        summary = f"Rows with no final label: {unlabeled_counts.total():,} ({counts})."
    print_stderr(f"Wrote {format_count(row_count, 'row')} to {output_path}. {summary}")
