"""Atomic, owner-only file output."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkstemp

from xai_core.errors import StorageError

TEMPORARY_PREFIX = ".xai-audit-"


@contextmanager
def create_temporary_file(directory: Path) -> Iterator[Path]:
    """Yield the path of a new empty file of mode 0600 in `directory`, and delete it afterwards."""
    descriptor, name = mkstemp(dir=directory, prefix=TEMPORARY_PREFIX, suffix=".tmp")
    os.close(descriptor)
    try:
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary file of mode 0600 that replaces `path` if the block succeeds.

    Raises:
        StorageError: The file cannot be written. An existing `path` is unchanged.
    """
    try:
        with create_temporary_file(path.parent) as temporary_path:
            yield temporary_path
            with temporary_path.open("r+b") as file:
                os.fsync(file.fileno())
            temporary_path.replace(path)
    except OSError as error:
        raise StorageError(f"{path} cannot be written: {error.strerror}.") from error


def write_private_file(path: Path, content: bytes) -> None:
    """Replace `path` atomically with a file of mode 0600 that holds `content`."""
    with replace_atomically(path) as temporary_path:
        temporary_path.write_bytes(content)
