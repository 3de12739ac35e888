import csv
import io
import os
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from tests.support.files import write_table
from xai_core import api
from xai_core.cli.main import main
from xai_core.cli.output import escape_controls, print_stderr, print_stdout, write_csv

CONTROLS = "\x1b]0;x\x07\x1b[2J\x9b\u202e"
ESCAPED_CONTROLS = r"\x1b]0;x\x07\x1b[2J\x9b\u202e"
NOTE = f"µ {CONTROLS} end"


def assert_no_controls(text):
    assert not set(text) & set("\x1b\x07\x9b\u202e")


def replace_stdout(monkeypatch, encoding="utf-8", *, is_terminal=False):
    """Replace stdout, and return the buffer that receives its bytes."""
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr("sys.stdout", stream)
    return stream.buffer


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CONTROLS, ESCAPED_CONTROLS),
        ("a\rb\x00\x7f\x85\u2066\u200f", r"a\rb\x00\x7f\x85\u2066\u200f"),
        ("5 µg\tβ − “x”\n\\", "5 µg\tβ − “x”\n\\"),
    ],
)
def test_escape_controls_escapes_only_controls(text, expected):
    assert escape_controls(text) == expected


def test_print_stderr_multiline_message_is_one_line(capsys):
    print_stderr("a\nb\rc\u2028d")
    assert capsys.readouterr().err == "a b\\rc\\u2028d\n"


def test_note_is_escaped_in_text_output(run_cli, case_id):
    api.flag(case_id, "first", NOTE)
    stdout = run_cli("review", "show", case_id)[1]
    assert_no_controls(stdout)
    assert ESCAPED_CONTROLS in stdout


def test_note_is_lossless_in_json(run_cli, run_cli_json, case_id):
    api.flag(case_id, "first", f"{NOTE}\x7f")
    assert_no_controls(run_cli("review", "export", "--json")[1])
    assert run_cli_json("review", "export")[0]["note"] == f"{NOTE}\x7f"


def test_note_is_verbatim_utf8_in_redirected_csv(case_id, monkeypatch):
    api.flag(case_id, "first", f"{NOTE}\r\nsecond line")
    buffer = replace_stdout(monkeypatch, "ascii")
    assert main(["review", "export"]) == 0
    [row] = csv.DictReader(io.StringIO(buffer.getvalue().decode("utf-8-sig"), newline=""))
    assert row["note"] == f"{NOTE}\r\nsecond line"


def test_write_csv_on_terminal_escapes_controls(monkeypatch):
    buffer = replace_stdout(monkeypatch, is_terminal=True)
    write_csv(['\ufeff"note"\r\n', f'"{CONTROLS}"\r\n'])
    assert buffer.getvalue().decode() == f'"note"\n"{ESCAPED_CONTROLS}"\n'


@pytest.mark.parametrize(
    "arguments",
    [["read", CONTROLS], ["read", "x", CONTROLS], [CONTROLS], ["study", "show", CONTROLS]],
)
def test_argument_is_escaped_in_error(run_failing_cli, arguments):
    line = run_failing_cli(*arguments)
    assert_no_controls(line)
    assert ESCAPED_CONTROLS in line


def test_label_and_file_name_are_escaped(run_cli, tmp_path, model_options):
    rows = [("a", "Melanoma", f"x{CONTROLS}"), ("b", "Stroke", "")]
    path = write_table(tmp_path / f"{CONTROLS}.csv", rows)
    status, stdout, stderr = run_cli("study", "run", path, "--name", "ward", *model_options)
    assert status == 0
    assert_no_controls(stdout + stderr)


@pytest.mark.parametrize(
    ("encoding", "expected"),
    [("latin-1", b'-0.1 "\xb5" \\u03b2\n'), ("ascii", b'-0.1 "\\xb5" \\u03b2\n')],
)
def test_print_stdout_non_utf8_terminal_substitutes(monkeypatch, encoding, expected):
    buffer = replace_stdout(monkeypatch, encoding, is_terminal=True)
    print_stdout("−0.1 “µ” β")
    assert buffer.getvalue() == expected


def test_print_stdout_in_memory_stream_receives_text():
    with redirect_stdout(io.StringIO()) as stream:
        print_stdout("µ")
    assert stream.getvalue() == "µ\n"


@pytest.mark.parametrize("arguments", [["--help"], ["study", "list"], ["review", "export"]])
def test_full_stdout_exits_2(run_failing_cli, arguments):
    with Path("/dev/full").open("w") as stream, redirect_stdout(stream):
        assert "stdout cannot be written: No space left" in run_failing_cli(*arguments)


def test_broken_pipe_exits_141_silently(capsys):
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    with os.fdopen(write_descriptor, "w") as stream, redirect_stdout(stream):
        assert main(["study", "list"]) == 141
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("setup", "is_unbuffered", "cause"),
    [
        ("exec >/dev/full", False, "No space left on device"),
        ("exec >&-", False, "it is closed"),
        ('ulimit -f 1; exec >"$OUTPUT_PATH"', True, "File too large"),
    ],
)
def test_failing_stdout_in_subprocess_exits_2(run_python, tmp_path, setup, is_unbuffered, cause):
    (tmp_path / "long.txt").write_text("Melanoma recurred. " * 100)
    result = run_python(
        "read",
        tmp_path / "long.txt",
        setup=setup,
        OUTPUT_PATH=str(tmp_path / "output"),
        PYTHONUNBUFFERED="1" if is_unbuffered else "",
    )
    assert result.returncode == 2
    assert result.stderr.splitlines()[1:] == [f"xai-audit: stdout cannot be written: {cause}."]


@pytest.mark.parametrize("setup", ["exec 2>/dev/full", "exec 2>&-"])
def test_failing_stderr_keeps_stdout_and_status(run_python, abstract_file, setup):
    result = run_python("read", abstract_file, setup=setup)
    assert result.returncode == 0
    assert result.stdout.startswith("trial: ")
