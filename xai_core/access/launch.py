"""Printing and opening a secret URL without exposing it to other accounts."""

import os
import stat
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from markupsafe import Markup

from xai_core.storage.files import write_private_file

_MESSAGE = """
Open xai-audit at this address, and keep it secret:

  {url}

Press Ctrl+C to stop.
"""
_REDIRECT_PAGE = Markup(
    '<!doctype html><meta http-equiv="refresh" content="0; url={url}">'
    '<title>xai-audit</title><a href="{url}">Open xai-audit</a>'
)


@contextmanager
def announce_url(url: str, *, open_browser: bool) -> Iterator[None]:
    """Print the secret `url`, and open it in the default browser if `open_browser` is set.

    Every account can read a browser's command line, so the browser gets the path of an owner-only
    file that redirects to `url`. The file is deleted when the block ends.
    """
    with TemporaryDirectory(prefix="xai-audit-") as directory:
        redirect_path = Path(directory) / "open.html"
        write_private_file(redirect_path, _REDIRECT_PAGE.format(url=url).encode())
        try:
            _write_private_stdout(_MESSAGE.format(url=url))
        except OSError:
            print(f"xai-audit: stdout cannot take the URL; open {redirect_path}.", file=sys.stderr)
        if open_browser:  # in a thread, because `open` blocks for a browser named in $BROWSER
            arguments = [redirect_path.as_uri()]
            threading.Thread(target=webbrowser.open, args=arguments, daemon=True).start()
        yield


def _write_private_stdout(text: str) -> None:
    """If stdout is a regular file, remove other accounts' permissions before writing `text`."""
    if sys.stdout is None:
        raise OSError("stdout is closed")
    descriptor = sys.stdout.fileno()
    mode = os.fstat(descriptor).st_mode
    if stat.S_ISREG(mode) and mode & 0o077:
        os.fchmod(descriptor, mode & 0o700)
    os.write(descriptor, text.encode())
