import sys

from xai_core.cli import progress
from xai_core.cli.output import print_stderr
from xai_core.domain.progress import Progress

CLEAR_LINE = "\r\x1b[K"


def test_show_progress_on_terminal_clears_line_before_message(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with progress.show_progress("1 of 2") as on_progress:
        on_progress(Progress("Running \x1b", 0.5))
        print_stderr("message")
        on_progress(Progress("x" * 500, 1))
    _, first_line, message, long_line, ending = capsys.readouterr().err.split(CLEAR_LINE)
    assert first_line == "1 of 2  50% Running \\x1b"
    assert message == "message\n"
    assert len(long_line) == 79
    assert ending == ""


def test_show_progress_redirected_prints_once_per_interval(capsys, monkeypatch):
    now = 0
    monkeypatch.setattr(progress, "monotonic", lambda: now)
    with progress.show_progress() as on_progress:
        for now in (1, progress.LOG_INTERVAL_SECONDS + 1, progress.LOG_INTERVAL_SECONDS + 2):
            on_progress(Progress(f"at {now}"))
    assert capsys.readouterr().err == f"   0% at {progress.LOG_INTERVAL_SECONDS + 1}\n"
