"""The arguments of each command."""

from argparse import ArgumentTypeError

from xai_core.cli.parser import CommandParser, parse_list
lazy from xai_core.attribution.registry import METHODS
lazy from xai_core.calibration.agreement_threshold import PERCENTILE_RANGE
lazy from xai_core.checks.registry import CHECKS
lazy from xai_core.domain.explanation import DEFAULT_METHODS
lazy from xai_core.domain.flags import FLAG_NAMES
lazy from xai_core.domain.patterns import PATTERN_NAMES
lazy from xai_core.domain.profile import BUILT_IN_PROFILES, DEFAULT_PROFILE, PRECISIONS
lazy from xai_core.domain.review import STATUSES
lazy from xai_core.domain.taxonomy import AMBIGUOUS, NO_LABEL, RESERVED_CLASS_KEYS
lazy from xai_core.export.final_labels import FINAL_LABEL_SUFFIXES
lazy from xai_core.services.study_design import DEFAULT_CHECKS
lazy from xai_core.text.segmentation import DEFAULT_UNIT, SEGMENTERS

CORPUS_ARGUMENT = "corpus"  # in place of a study's FILE

_DEFAULT_HELP = "default: %(default)s"


def add_json(parser: CommandParser) -> None:
    """Add `--json` to `parser`."""
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def add_file(parser: CommandParser) -> None:
    """Add the input file and its column names to `parser`."""
    parser.add_argument(
        "file",
        type=str,
        metavar="FILE",
        help="a table, a database export or plain text; - is standard input",
    )
    for part in ("abstract", "title", "id", "label"):
        parser.add_argument(
            f"--{part}-column", metavar="NAME", help="default: found by its usual names"
        )


def add_profile(parser: CommandParser) -> None:
    """Add the profile and its overrides, except the budget, to `parser`."""
    add = parser.add_argument
    add(
        "--profile",
        choices=BUILT_IN_PROFILES,
        default=DEFAULT_PROFILE,
        help=f"default: {DEFAULT_PROFILE}",
    )
    add("--model", metavar="ID", help="an NLI model: a Hugging Face ID or a directory")
    add("--taxonomy", metavar="NAME|FILE", help="a built-in name or a TOML file")
    add("--precision", choices=PRECISIONS, help=f"default: {PRECISIONS[0]}")
    add("--device", help="auto (default), cpu, cuda, cuda:N or mps")
    parser.set_defaults(budget=None)


def add_budget(parser: CommandParser) -> None:
    """Add `--budget` to `parser`."""
    parser.add_argument("--budget", type=int, metavar="N", help="texts for SHAP and LIME to score")


def add_split(parser: CommandParser) -> None:
    """Add the corpus's `--split` to `parser`."""
    parser.add_argument("--split", choices=("test", "train"), default="test", help=_DEFAULT_HELP)


def add_serve(parser: CommandParser) -> None:
    """Add the arguments of `serve` to `parser`."""
    add_profile(parser)
    add_budget(parser)
    parser.set_defaults(profile=None)  # so that XAI_AUDIT_PROFILE applies
    add = parser.add_argument
    add("--port", type=int, metavar="N", help="default: 8501, or the next free port")
    add("--address", metavar="IP", help="default: 127.0.0.1; others need --login")
    add("--login", type=str, metavar="FILE", help="OIDC settings and allowed users, as TOML")


def add_explanation(parser: CommandParser) -> None:
    """Add the arguments that `explain` and `report` share to `parser`."""
    add_file(parser)
    add_profile(parser)
    add_budget(parser)
    add = parser.add_argument
    add(
        "--methods",
        type=parse_list,
        default=DEFAULT_METHODS,
        metavar="A,B",
        help=f"{', '.join(METHODS)}; default: the first {len(DEFAULT_METHODS)}",
    )
    add("--checks", type=parse_list, default=(), metavar="A,B", help=", ".join(CHECKS))
    add(
        "--unit",
        choices=tuple(SEGMENTERS),
        help=f"what is perturbed and ranked; default: {DEFAULT_UNIT}",
    )
    add("--without", type=parse_list, metavar="A,B", help="also classify with these words deleted")
    add("--seed", type=int, default=0, metavar="N", help=_DEFAULT_HELP)
    add("--target", metavar="CLASS", help="the class to explain; default: the top-scoring one")
    add_storage_option = parser.add_mutually_exclusive_group().add_argument
    add_storage_option("--no-store", action="store_true", help="keep the text out of the database")
    add_storage_option("--restore-erased", action="store_true", help="store an erased text again")


def add_measures(parser: CommandParser) -> None:
    """Add `--measures` to `parser`."""
    parser.add_argument("--measures", action="store_true", help="print five measures of agreement")


def add_report(parser: CommandParser) -> None:
    """Add the output file of `report` to `parser`."""
    parser.description = "FILE holds one abstract. It may also be a case's ID or a study's name."
    parser.add_argument("--out", type=str, required=True, metavar="FILE.html")


def add_study_run(parser: CommandParser) -> None:
    """Add the name, design and execution options of `study run` to `parser`."""
    parser.description = f"In place of FILE, '{CORPUS_ARGUMENT}' selects the public corpus."
    add_split(parser)
    add = parser.add_argument
    add("--name", required=True)
    add("--per-class", type=int, metavar="N", help="draw N abstracts of each true class")
    add("--explain", type=int, default=0, metavar="N", help="explain N in all, balanced by class")
    add(
        "--checks",
        type=parse_list,
        default=",".join(DEFAULT_CHECKS),
        metavar="A,B",
        help=f"{', '.join(CHECKS)}; {_DEFAULT_HELP}",
    )
    add("--seed", type=int, default=0, metavar="N", help=_DEFAULT_HELP)
    add(
        "--map-label",
        action="append",
        default=[],
        metavar="TEXT=CLASS",
        help="read the file's label TEXT as CLASS; repeatable",
    )
    add("--restore-erased", action="store_true", help="store erased texts again")
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler to run on")
    add("--estimate", action="store_true", help="print the estimated duration, and stop")
    add_json(parser)


def add_study_name(parser: CommandParser) -> None:
    """Add a study's name to `parser`."""
    parser.add_argument("name", metavar="NAME")


def add_study_show(parser: CommandParser) -> None:
    """Add the arguments of `study show` to `parser`."""
    add_study_name(parser)
    add_json(parser)
    parser.add_argument("--csv", action="store_true", help="print its cases as CSV")
    parser.add_argument("--compare", metavar="NAME", help="compare it with another study")


def add_policy(parser: CommandParser) -> None:
    """Add the actions of `study policy` to `parser`."""
    parser.description = "With neither --max-error nor --remove, print the stored policy."
    add_action = parser.add_mutually_exclusive_group().add_argument
    add_action(
        "--max-error",
        type=float,
        metavar="P",
        help="the highest tolerable error rate among the accepted labels, such as 0.1",
    )
    add_action("--remove", action="store_true", help="let the flags select the cases to review")


def add_export(parser: CommandParser) -> None:
    """Add the output file of `study export` to `parser`."""
    parser.add_argument(
        "--out", type=str, required=True, metavar="FILE", help=", ".join(FINAL_LABEL_SUFFIXES)
    )


def add_sample(parser: CommandParser) -> None:
    """Add the size, the reviewers and the seed of `review sample` to `parser`."""
    add = parser.add_argument
    add("--size", type=int, metavar="N", help="cases in all; a larger N extends the sample")
    add("--reviewers", type=parse_list, metavar="A,B", help="each decides every new case")
    add("--seed", type=int, metavar="N", help="default: the study's")
    add("--cancel", action="store_true", help="drop the sample from its first undecided case on")


def add_queue_filters(parser: CommandParser) -> None:
    """Add the filters of `review list` to `parser`."""
    add = parser.add_argument
    add("--study", metavar="NAME", help="default: all your cases and studies")
    add("--status", help=", ".join(map(repr, STATUSES)))
    add("--flag", metavar="NAME", help=", ".join(FLAG_NAMES))
    add("--reviewer", metavar="NAME", help="list the cases that NAME has yet to decide blind")
    add("--limit", type=_parse_count, metavar="N", help="list at most N cases; default: all")
    add("--offset", type=_parse_count, metavar="N", default=0, help="skip the first N cases")


def _parse_count(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**63):
        raise ArgumentTypeError(f"must be a non-negative integer; got '{text}'")
    return int(text)


def add_review_show(parser: CommandParser) -> None:
    """Add the arguments of `review show` to `parser`."""
    parser.add_argument("case", metavar="CASE")
    parser.add_argument("--true-label", action="store_true", help="also print the label on record")


def add_log_entry(parser: CommandParser) -> None:
    """Add the arguments of every command that appends to the review log to `parser`."""
    parser.add_argument("case", metavar="CASE")
    parser.add_argument("--reviewer", required=True, metavar="NAME")
    add_json(parser)


def add_note(parser: CommandParser) -> None:
    """Add `--note` to `parser`."""
    parser.add_argument("--note", default="", metavar="TEXT")


def add_decision(parser: CommandParser) -> None:
    """Add the verdict and the failure patterns of `review decide` to `parser`."""
    add = parser.add_argument
    verdicts = f"a class, or one of {', '.join(RESERVED_CLASS_KEYS)}"
    add("--label", required=True, metavar="CLASS", help=verdicts)
    patterns = f"failure patterns: {', '.join(PATTERN_NAMES)}"
    for option in ("--confirm", "--reject"):
        add(option, type=parse_list, default=(), metavar="A,B", help=patterns)


def add_adjudication(parser: CommandParser) -> None:
    """Add the verdict of `review adjudicate` to `parser`."""
    verdicts = f"a class, {NO_LABEL} or {AMBIGUOUS}"
    parser.add_argument("--label", required=True, metavar="CLASS", help=verdicts)


def add_erasure(parser: CommandParser) -> None:
    """Add the `--study` of `review erase` to `parser`."""
    parser.add_argument("--study", metavar="NAME", help="CASE is the ID of a record in this study")


def add_log_head(parser: CommandParser) -> None:
    """Add `--head` to `parser`."""
    parser.add_argument("--head", metavar="DIGEST", help="the head that an earlier check printed")


def add_rules(parser: CommandParser) -> None:
    """Add the arguments of `review rules` to `parser`."""
    add = parser.add_argument
    add("--study", default=DEFAULT_PROFILE, metavar="NAME", help=_DEFAULT_HELP)
    add("--percentile", type=int, metavar="N", help=f"set it: 0 (off) to {PERCENTILE_RANGE[-1]}")


def add_risk_fit(parser: CommandParser) -> None:
    """Add `--adopt` to `parser`."""
    parser.add_argument(
        "--adopt",
        action="store_true",
        help="use the result for every case with the study's model and taxonomy",
    )


def add_risk_study(parser: CommandParser) -> None:
    """Add the study of a `risk` command to `parser`."""
    parser.add_argument("name", metavar="STUDY")


def add_optional_risk_study(parser: CommandParser) -> None:
    """Add the optional study of `risk show` to `parser`."""
    parser.add_argument(
        "name", nargs="?", default=DEFAULT_PROFILE, metavar="STUDY", help=_DEFAULT_HELP
    )


def add_mesh_files(parser: CommandParser) -> None:
    """Add the source and the output of `mesh compile` to `parser`."""
    add = parser.add_argument
    add("source", type=str, metavar="SOURCE", help="NLM's descriptor XML, or a TSV table")
    add("output", type=str, metavar="OUTPUT", help="the file to write, for XAI_AUDIT_MESH")


def add_backup_file(parser: CommandParser) -> None:
    """Add the path of a backup to `parser`."""
    parser.add_argument("file", type=str, metavar="FILE")


def add_replace(parser: CommandParser) -> None:
    """Add `--replace` to `parser`."""
    parser.add_argument("--replace", action="store_true", help="discard the current database")
