import os
import socket
from pathlib import Path

import pytest

from tests.support.access import LOGIN_FILE_TEMPLATE
from tests.support.server import find_free_port

LOGIN_TEXT = LOGIN_FILE_TEMPLATE.format(
    url="https://audit.example.org", provider_url="https://login.example.org"
)


@pytest.fixture(autouse=True)
def executed_command(monkeypatch, tmp_path):
    """The arguments of the `os.execv` call, which is not made."""
    command = []
    monkeypatch.setattr(os, "execv", lambda _path, arguments: command.extend(arguments))
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.chdir(tmp_path)
    return command


def assert_one_line_error(result, expected_message):
    status, _, stderr = result
    assert status == 2
    assert expected_message in stderr
    assert stderr.count("\n") == 1


def test_serve_passes_settings_to_streamlit(run_cli, executed_command, tmp_path):
    Path("login.toml").write_text(LOGIN_TEXT)
    port = str(find_free_port())
    run_cli("serve", "--budget", 32, "--port", port, "--login", "login.toml")
    script_path, *options = executed_command[executed_command.index("run") + 1 :]
    assert Path(script_path).is_file()
    assert options == ["--secrets.files", str(tmp_path / "login.toml"), "--server.port", port]
    assert os.environ["XAI_AUDIT_BUDGET"] == "32"
    assert "XAI_AUDIT_MODEL" not in os.environ


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["--address", "0.0.0.0"], "requires --login"),
        (["--port", 0], "1 to 65535"),
        (["--port", 65536], "1 to 65535"),
        (["--budget", 1], "budget"),
        (["--login", "missing.toml"], "missing.toml cannot be read"),
    ],
)
def test_serve_invalid_argument_exits_2(run_cli, executed_command, arguments, expected_message):
    assert_one_line_error(run_cli(*arguments), expected_message)
    assert executed_command == []


def test_serve_invalid_environment_setting_exits_2(run_cli):
    os.environ["XAI_AUDIT_PRECISION"] = "float8"
    assert_one_line_error(run_cli("serve"), "float8")


def test_serve_busy_port_exits_2(run_cli):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        assert_one_line_error(run_cli("--port", port), f"--port {port}: Address already in use")


@pytest.mark.parametrize(
    ("file_name", "text", "expected_message"),
    [
        ("login.toml", "a = " + "[" * 5000, "cannot be read"),
        ("login.toml", "[auth]", "redirect_uri"),
        ("login.txt", LOGIN_TEXT, "must end in .toml"),
    ],
    ids=["nested", "incomplete", "suffix"],
)
def test_serve_invalid_login_file_exits_2(run_cli, file_name, text, expected_message):
    Path(file_name).write_text(text)
    assert_one_line_error(run_cli("--login", file_name), expected_message)
