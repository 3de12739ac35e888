"""The entry point, and its exit statuses."""

import sys
from argparse import Namespace
from collections.abc import Sequence

from xai_core.cli.commands import build_parser
from xai_core.cli.output import print_diagnostic
from xai_core.errors import AuditError
lazy from xai_core.cli.log_handler import print_logged_warnings
lazy from xai_core.settings import set_device

EXIT_ERROR = 2
EXIT_INTERRUPTED = 130  # 128 + SIGINT
EXIT_BROKEN_PIPE = 141  # 128 + SIGPIPE


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, by default the process's arguments, and return its exit status."""
    argv = list(sys.argv[1:] if argv is None else argv)
    if not argv or (argv[0].startswith("-") and argv[0] not in ("-h", "--help")):
        argv.insert(0, "serve")
    try:
        arguments = build_parser().parse_args(argv, Namespace(argv=argv, device=None))
        if arguments.device is not None:
            set_device(arguments.device)
        with print_logged_warnings():
            arguments.get_handler()(arguments)
    except BrokenPipeError:
        return EXIT_BROKEN_PIPE
    except (AuditError, OSError) as error:
        print_diagnostic(str(error))
        return EXIT_ERROR
    except KeyboardInterrupt:
        print_diagnostic("stopped. The same command resumes the work.")
        return EXIT_INTERRUPTED
    return 0
