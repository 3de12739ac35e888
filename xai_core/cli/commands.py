"""The command tree. A handler's module is imported only when its command runs."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from xai_core.cli import arguments
from xai_core.cli.output import PROGRAM_NAME
from xai_core.cli.parser import ArgumentAdder, CommandParser
lazy from xai_core.cli import (
    abstracts,
    backup,
    mesh,
    report,
    review,
    review_queue,
    risk,
    study,
    workflow,
)
lazy from xai_core.cli.serve import serve_dashboard

type Handler = Callable[[Namespace], None]


@dataclass(frozen=True)
class Command:
    """A command. `get_handler` resolves a lazy reference to the function that runs it."""

    name: str
    summary: str
    get_handler: Callable[[], Handler]
    argument_adders: Sequence[ArgumentAdder] = ()


@dataclass(frozen=True)
class CommandGroup:
    """A command that only selects one of `commands`."""

    name: str
    summary: str
    commands: Sequence[Command]


_STUDY_COMMANDS = (
    Command(
        "run",
        "run or resume a study",
        lambda: study.run_study,
        [arguments.add_file, arguments.add_profile, arguments.add_budget, arguments.add_study_run],
    ),
    Command(
        "show", "print a study's results", lambda: study.show_study, [arguments.add_study_show]
    ),
    Command(
        "policy",
        "accept the safest labels unread, under a certified error bound",
        lambda: workflow.manage_policy,
        [arguments.add_study_name, arguments.add_policy, arguments.add_json],
    ),
    Command(
        "export",
        "write the input's rows with their final labels",
        lambda: workflow.export_labels,
        [arguments.add_study_name, arguments.add_export],
    ),
    Command("list", "list the studies", lambda: study.list_studies),
    Command(
        "delete",
        "delete a study, but no reviewed case",
        lambda: study.delete_study,
        [arguments.add_study_name],
    ),
)
_REVIEW_COMMANDS = (
    Command(
        "list",
        "list the cases to review, the riskiest first",
        lambda: review_queue.list_queue,
        [arguments.add_queue_filters, arguments.add_json],
    ),
    Command(
        "show",
        "print a case, its reasons and its history",
        lambda: review_queue.show_case,
        [arguments.add_review_show],
    ),
    Command(
        "sample",
        "draw a random sample for blind review",
        lambda: workflow.manage_sample,
        [arguments.add_study_name, arguments.add_sample, arguments.add_json],
    ),
    Command(
        "flag",
        "send a case to review",
        lambda: review.flag_case,
        [arguments.add_log_entry, arguments.add_note],
    ),
    Command(
        "decide",
        "record a decision",
        lambda: review.decide_case,
        [arguments.add_log_entry, arguments.add_note, arguments.add_decision],
    ),
    Command(
        "adjudicate",
        "settle a case, whatever its reviewers decided",
        lambda: review.adjudicate_case,
        [arguments.add_log_entry, arguments.add_note, arguments.add_adjudication],
    ),
    Command(
        "undo",
        "withdraw a reviewer's latest entry on a case",
        lambda: review.undo_entry,
        [arguments.add_log_entry],
    ),
    Command(
        "erase",
        "permanently remove a case's text and notes",
        lambda: review.erase_case,
        [arguments.add_log_entry, arguments.add_erasure],
    ),
    Command(
        "export",
        "print the log, as CSV unless --json",
        lambda: review.export_log,
        [arguments.add_json],
    ),
    Command(
        "verify",
        "check that the log has not been altered",
        lambda: review.verify_log,
        [arguments.add_log_head],
    ),
    Command(
        "rules",
        "print each flag's rate and error recall, or set the threshold",
        lambda: review.show_rules,
        [arguments.add_rules],
    ),
)
_RISK_COMMANDS = (
    Command(
        "fit",
        "fit a risk model to a study's labels, and print its cross-validated figures",
        lambda: risk.fit_model,
        [arguments.add_risk_study, arguments.add_risk_fit, arguments.add_json],
    ),
    Command(
        "show",
        "print the risk model that a study uses",
        lambda: risk.show_model,
        [arguments.add_optional_risk_study, arguments.add_json],
    ),
    Command(
        "reset",
        "discard an adopted risk model",
        lambda: risk.reset_model,
        [arguments.add_risk_study],
    ),
)
_MESH_COMMANDS = (
    Command(
        "compile",
        "compile a MeSH release for the concept tagger",
        lambda: mesh.compile_release,
        [arguments.add_mesh_files],
    ),
)
COMMANDS: Sequence[Command | CommandGroup] = (
    Command("serve", "start the dashboard", lambda: _start_dashboard, [arguments.add_serve]),
    Command(
        "read",
        "print the text that would be classified",
        lambda: abstracts.print_abstracts,
        [arguments.add_file, arguments.add_json],
    ),
    Command(
        "classify",
        "print the label, scores and error risk",
        lambda: abstracts.classify_abstracts,
        [arguments.add_file, arguments.add_profile, arguments.add_json],
    ),
    Command(
        "explain",
        "also print explanations and agreement",
        lambda: abstracts.explain_abstracts,
        [arguments.add_explanation, arguments.add_json, arguments.add_measures],
    ),
    CommandGroup("study", "classify and explain many abstracts", _STUDY_COMMANDS),
    CommandGroup("review", "flag cases, and record decisions", _REVIEW_COMMANDS),
    CommandGroup("risk", "inspect or refit the error risk model", _RISK_COMMANDS),
    Command(
        "report",
        "write one HTML file",
        lambda: report.write_report,
        [arguments.add_explanation, arguments.add_report],
    ),
    Command(
        "corpus", "download the public corpus", lambda: study.download_corpus, [arguments.add_split]
    ),
    CommandGroup("mesh", "use another MeSH release", _MESH_COMMANDS),
    Command(
        "backup",
        "copy the database to a file",
        lambda: backup.write_backup,
        [arguments.add_backup_file],
    ),
    Command(
        "restore",
        "restore the database from a backup",
        lambda: backup.restore_backup,
        [arguments.add_backup_file, arguments.add_replace],
    ),
)


def build_parser() -> CommandParser:
    """Build the parser of `xai-audit`. In its result, `get_handler` is the selected command's."""
    return CommandParser(
        [partial(_add_commands, COMMANDS)],
        prog=PROGRAM_NAME,
        description="Classify medical abstracts zero-shot, compare five explanations, and review "
        "doubtful cases. With no command, start the dashboard.",
    )


def _add_commands(commands: Sequence[Command | CommandGroup], parser: CommandParser) -> None:
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in commands:
        add_parser = partial(
            subparsers.add_parser, command.name, help=command.summary, description=command.summary
        )
        if isinstance(command, CommandGroup):
            add_parser(argument_adders=[partial(_add_commands, command.commands)])
        else:
            subparser = add_parser(argument_adders=command.argument_adders)
            subparser.set_defaults(get_handler=command.get_handler)


def _start_dashboard(options: Namespace) -> None:
    serve_dashboard(
        profile=options.profile,
        model=options.model,
        taxonomy=options.taxonomy,
        budget=options.budget,
        precision=options.precision,
        port=options.port,
        address=options.address,
        login_file=options.login,
    )
