import pytest

from xai_core.attribution.registry import METHODS
from xai_core.checks.registry import CHECKS
from xai_core.cli import commands
from xai_core.cli.main import main
from xai_core.domain.flags import FLAG_NAMES
from xai_core.domain.patterns import PATTERN_NAMES
from xai_core.domain.review import STATUSES

SERVE_PARAMETERS = (
    *("profile", "model", "taxonomy", "budget", "precision"),
    *("port", "address", "login_file"),
)


@pytest.fixture
def serve_calls(monkeypatch):
    calls = []
    monkeypatch.setattr(commands, "serve_dashboard", lambda **options: calls.append(options))
    return calls


@pytest.mark.parametrize(
    ("command", "expected_names"),
    [
        ("explain", [*METHODS, *CHECKS]),
        ("study run", CHECKS),
        ("review list", [*STATUSES, *FLAG_NAMES]),
        ("review decide", PATTERN_NAMES),
    ],
)
def test_help_lists_registered_names(capsys, monkeypatch, command, expected_names):
    monkeypatch.setenv("COLUMNS", "500")
    with pytest.raises(SystemExit, match="0"):
        main([*command.split(), "--help"])
    help_text = capsys.readouterr().out
    assert [name for name in expected_names if name not in help_text] == []


def test_serve_without_arguments_passes_none(serve_calls):
    assert main([]) == 0
    assert serve_calls == [dict.fromkeys(SERVE_PARAMETERS)]


def test_serve_options_without_command_are_passed(serve_calls):
    options = (
        "--profile paper --model m --taxonomy t --budget 16 --precision float16 "
        "--port 9000 --address localhost --login login.toml"
    )
    values = "paper", "m", "t", 16, "float16", 9000, "localhost", "login.toml"
    assert main(options.split()) == 0
    assert serve_calls == [dict(zip(SERVE_PARAMETERS, values, strict=True))]
