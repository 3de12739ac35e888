"""API calls from the options that several commands share."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from xai_core import api
from xai_core.cli.output import print_stderr
from xai_core.domain.progress import ProgressCallback
from xai_core.errors import ErasedError, InputError
from xai_core.settings import load_settings
from xai_core.storage.database import DATABASE_NAME
from xai_core.text.segmentation import DEFAULT_UNIT


def load_profile(options: Namespace) -> api.Profile:
    """Return the profile that `options` selects."""
    return api.load_profile(
        options.profile,
        model=options.model,
        taxonomy=options.taxonomy,
        budget=options.budget,
        precision=options.precision,
    )


def read_input_file(options: Namespace, *, always_summarize: bool = False) -> api.Reading:
    """Read the file in `options`, and print its summary to stderr.

    Without `always_summarize`, a single record with no warning has no summary.
    """
    columns = api.Columns(
        abstract=options.abstract_column,
        title=options.title_column,
        id=options.id_column,
        label=options.label_column,
    )
    reading = api.read_file(options.file, columns)
    record_count = len(reading.abstracts) + len(reading.without_abstract)
    if always_summarize or record_count > 1 or reading.warnings:
        print_stderr(reading.summary)
    return reading


def explain_abstract(
    abstract: api.Abstract, profile: api.Profile, options: Namespace, on_progress: ProgressCallback
) -> api.Case:
    """Explain `abstract` under `profile` as `options` asks, reporting to `on_progress`."""
    with suggest_restore_option():
        return api.explain(
            abstract,
            profile,
            methods=options.methods,
            checks=options.checks,
            target=options.target,
            seed=options.seed,
            unit=options.unit or DEFAULT_UNIT,
            store=not options.no_store,
            restore_erased=options.restore_erased,
            report=on_progress,
        )


def reject_database_path(path: Path, parameter_name: str) -> None:
    """Raise InputError if the output `path`, given as `parameter_name`, is a database file."""
    data_directory = load_settings().data_directory
    # The pattern also matches SQLite's write-ahead log.
    if path.exists() and any(map(path.samefile, data_directory.glob(f"{DATABASE_NAME}*"))):
        raise InputError(f"{parameter_name} must not be the database; got {path}.")


@contextmanager
def suggest_restore_option() -> Iterator[None]:
    """Name `--restore-erased` in any ErasedError that the block raises."""
    try:
        yield
    except ErasedError as error:
        raise ErasedError(f"{error} To store it again, use --restore-erased.") from error
