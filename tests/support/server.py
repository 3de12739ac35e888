"""A dashboard process on a free loopback port, for browser tests and benchmarks."""

import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

SCRIPTS_DIRECTORY = Path(sys.executable).parent

_START_TIMEOUT_SECONDS = 120


@dataclass(frozen=True, kw_only=True)
class Server:
    """A running dashboard.

    Attributes:
        url: Its origin, without a token or a trailing slash.
        printed_url: The URL that it printed. Visiting it authenticates, except under login.
        home: Its XAI_AUDIT_HOME.
        log_path: Its standard output. Its standard error is inherited.
    """

    url: str
    printed_url: str
    home: Path
    pid: int
    log_path: Path


@contextmanager
def run_server(
    command: Sequence[object], directory: Path, port: int | None = None, **environment: str
) -> Iterator[Server]:
    """Run `command`, whose last argument is its port option, in `directory` until the block ends.

    Its home is `directory / "home"`. `environment` adds to or overrides its variables.
    """
    port = port or find_free_port()
    with TemporaryDirectory() as temporary_directory:
        defaults = {
            "XAI_AUDIT_HOME": str(directory / "home"),
            "STREAMLIT_SERVER_HEADLESS": "true",
            "TMPDIR": temporary_directory,  # a killed server cannot delete its temporary files
        }
        variables = os.environ | defaults | environment
        log_path = Path(temporary_directory) / "stdout.log"
        arguments = [*map(str, command), str(port)]
        with (
            log_path.open("w") as log,
            subprocess.Popen(arguments, cwd=directory, env=variables, stdout=log) as process,
        ):
            try:
                yield Server(
                    url=f"http://127.0.0.1:{port}",
                    printed_url=_wait_for_url(process, log_path),
                    home=Path(variables["XAI_AUDIT_HOME"]),
                    pid=process.pid,
                    log_path=log_path,
                )
            finally:
                process.kill()


def find_free_port() -> int:
    """Return a loopback port that nothing listens on."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _wait_for_url(process: subprocess.Popen[bytes], log_path: Path) -> str:
    """The server prints its URL after it starts to listen."""
    deadline = time.monotonic() + _START_TIMEOUT_SECONDS
    while not (match := re.search(r"(https?://\S+)\n", log_path.read_text())):
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"The dashboard did not start; exit status {process.returncode}.")
        time.sleep(0.05)
    return match[1]
