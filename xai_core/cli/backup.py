"""The `backup` and `restore` commands."""

from argparse import Namespace

from xai_core import api
from xai_core.cli.output import print_stderr


def write_backup(options: Namespace) -> None:
    """Copy the database to the file in `options`."""
    api.write_backup(options.file)
    print_stderr(f"Wrote {options.file}.")


def restore_backup(options: Namespace) -> None:
    """Restore the database from the file in `options`."""
    api.restore_backup(options.file, replace=options.replace)
    print_stderr(f"Restored the database from {options.file}.")
