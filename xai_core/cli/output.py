"""All output of the command line. Control characters are escaped here, and nowhere else."""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from xai_core.errors import StorageError

PROGRAM_NAME = "xai-audit"

# C0 except tab and newline, DEL, C1, line and paragraph separators, and bidirectional controls.
_CONTROL_CHARACTER = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]"
)
_ASCII_PUNCTUATION = str.maketrans("−–—\u2018’“”×", "---''\"\"x")
_CLEAR_LINE = "\r\x1b[K"
_DEFAULT_COLUMN_COUNT = 80

_has_transient_line = False


def escape_controls(text: str) -> str:
    """Replace each character of `text` that a terminal would interpret by its escape sequence."""
    return _CONTROL_CHARACTER.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def print_stdout(text: str) -> None:
    """Write `text` and a newline to stdout."""
    write_stdout([text, "\n"])


def write_stdout(chunks: Iterable[str]) -> None:
    """Write `chunks` to stdout. JSON is unchanged, because `json.dumps` returns printable ASCII.

    Raises:
        BrokenPipeError: The reader has closed the pipe.
        StorageError: The write failed for another reason.
    """
    _write_stdout(map(escape_controls, chunks))


def write_csv(rows: Iterable[str]) -> None:
    """Write the CSV `rows` to stdout: escaped on a terminal, and otherwise verbatim in UTF-8."""
    if is_terminal(sys.stdout):
        write_stdout(row.removeprefix("\ufeff").replace("\r\n", "\n") for row in rows)
    else:
        _write_stdout(rows, "utf-8")


def print_stderr(message: str) -> None:
    """Write `message` to stderr as one line."""
    clear_transient_line()
    _write_stderr(f"{_format_line(message)}\n")


def print_diagnostic(message: str) -> None:
    """Write the error or warning `message` to stderr as one line, after the program's name."""
    print_stderr(f"{PROGRAM_NAME}: {message}")


def print_transient_line(message: str) -> None:
    """Write `message` to stderr, which must be a terminal, until the next line replaces it."""
    global _has_transient_line
    _has_transient_line = True
    column_count = 0
    with suppress(OSError, ValueError):
        column_count = os.get_terminal_size(sys.stderr.fileno()).columns
    # A wrapped line cannot be cleared by a carriage return.
    max_length = (column_count or _DEFAULT_COLUMN_COUNT) - 1
    _write_stderr(_CLEAR_LINE + _format_line(message)[:max_length])


def clear_transient_line() -> None:
    """Remove the line that `print_transient_line` wrote, if there is one."""
    global _has_transient_line
    if _has_transient_line:
        _has_transient_line = False
        _write_stderr(_CLEAR_LINE)


def is_terminal(stream: TextIO | None) -> bool:
    """Return whether `stream` is a terminal. A standard stream that was closed is None."""
    return stream is not None and stream.isatty()


def _format_line(message: str) -> str:
    return escape_controls(message.replace("\n", " "))


def _write_stdout(chunks: Iterable[str], encoding: str | None = None) -> None:
    if (stream := sys.stdout) is None:
        raise StorageError("stdout cannot be written: it is closed.")
    try:
        _write_stream(stream, chunks, encoding)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise StorageError(f"stdout cannot be written: {error.strerror or error}.") from error


def _write_stderr(text: str) -> None:
    """A failing stderr does not stop the work: there is no stream left to report it on."""
    if (stream := sys.stderr) is not None:
        with suppress(OSError):
            _write_stream(stream, [text])


def _write_stream(stream: TextIO, chunks: Iterable[str], encoding: str | None = None) -> None:
    if not hasattr(stream, "buffer"):  # an in-memory stream
        stream.writelines(chunks)
        return
    try:
        stream.flush()
        for chunk in chunks:
            # With PYTHONUNBUFFERED, `buffer` is a raw file, which may write only a prefix.
            pending = memoryview(_encode_text(chunk, encoding or stream.encoding))
            while pending:
                pending = pending[stream.buffer.write(pending) :]
        stream.flush()
    except OSError:
        _discard_stream(stream)
        raise


def _encode_text(text: str, encoding: str) -> bytes:
    try:
        return text.encode(encoding)
    except UnicodeEncodeError:
        return text.translate(_ASCII_PUNCTUATION).encode(encoding, "backslashreplace")


def _discard_stream(stream: TextIO) -> None:
    """Redirect `stream` to the null device, or the interpreter's flush at exit would fail again."""
    with suppress(OSError), Path(os.devnull).open("wb") as null_device:
        os.dup2(null_device.fileno(), stream.fileno())
