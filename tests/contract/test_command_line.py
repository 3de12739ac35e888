"""The commands, options, environment variables and output keys of release 0.1.0."""

import argparse
import json
from pathlib import Path

import pytest

from tests.contract.frozen import (
    collect_key_paths,
    list_differences,
    load_released,
    remove_invalid_intervals,
)
from tests.formats.write_fixture import CHECKS, INPUT_FILES, METHODS
from xai_core.cli.commands import build_parser
from xai_core.errors import InputError
from xai_core.settings import load_settings

RELEASED_COMMANDS = load_released("interface")["commands"]
RELEASED_OUTPUTS = load_released("outputs")["commands"]


def get_actions(command):
    """Return the argparse actions of `command`, by option string or metavar."""
    parser = build_parser()
    for name in [*command.split(), None]:
        with pytest.raises(InputError):  # parsing adds the parser's arguments
            parser.parse_args(["--no-such-option"])
        if name:
            [subparsers] = (a for a in parser._actions if isinstance(a, argparse._SubParsersAction))
            parser = subparsers.choices[name]
    return {(action.option_strings or [action.metavar])[0]: action for action in parser._actions}


@pytest.fixture
def input_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in INPUT_FILES.items():
        Path(name).write_text(content, "utf-8")


@pytest.mark.parametrize("command", RELEASED_COMMANDS)
def test_command_accepts_released_options(command):
    actions, expected = get_actions(command), RELEASED_COMMANDS[command]
    actual = {
        name: {
            "required": action.required,
            "takes_value": action.nargs != 0,
            "default": action.default,
            "choices": action.choices,
        }
        for name, action in actions.items()
    }
    if command == "serve":  # `serve_dashboard` applies XAI_AUDIT_PROFILE, and then the default
        assert actual["--profile"]["default"] is None
        actual["--profile"]["default"] = "fast"
    assert list_differences(json.loads(json.dumps(actual)), expected) == []
    assert [name for name in actions.keys() - expected if actions[name].required] == []


@pytest.mark.parametrize(
    ("variable", "value", "field", "expected"),
    [
        ("XAI_AUDIT_HOME", "/example", "data_directory", Path("/example/data")),
        ("XAI_AUDIT_HOME", "/example", "cache_directory", Path("/example/cache")),
        ("XAI_AUDIT_CORPUS", "/example", "corpus_directory", Path("/example")),
        ("XAI_AUDIT_CORPUS_URL", "file:///example", "corpus_url", "file:///example"),
        ("XAI_AUDIT_PROFILE", "paper", "profile", "paper"),
        ("XAI_AUDIT_MODEL", "owner/model", "model", "owner/model"),
        ("XAI_AUDIT_TAXONOMY", "news.toml", "taxonomy", "news.toml"),
        ("XAI_AUDIT_BUDGET", "64", "budget", 64),
        ("XAI_AUDIT_PRECISION", "float16", "precision", "float16"),
    ],
)
def test_environment_variable_sets_field(monkeypatch, variable, value, field, expected):
    monkeypatch.setenv(variable, value)
    assert getattr(load_settings(), field) == expected


def test_read_json_matches_release(run_cli_json, input_directory):
    assert list_differences(run_cli_json("read", "ward.csv"), RELEASED_OUTPUTS["read"]) == []


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("classify", ()),
        ("explain", ("--budget", 16, "--methods", METHODS, *CHECKS, "--without", "surgery")),
    ],
)
def test_computed_json_has_released_keys(
    run_cli_json, input_directory, fake_classifier, fake_directory, command, options
):
    records = run_cli_json(command, "standalone.txt", "--model", fake_directory, *options)
    assert collect_key_paths(RELEASED_OUTPUTS[command]) - collect_key_paths(records) == set()


def test_stored_explanation_json_matches_release(run_cli_json, install_database, input_directory):
    install_database("1-checks")
    [expected] = RELEASED_OUTPUTS["explain"]
    options = "--model", expected["model"]["id"], "--budget", 16, "--methods", METHODS, *CHECKS
    [record] = run_cli_json("explain", "standalone.txt", *options)
    stored_part = {key: value for key, value in expected.items() if key != "what_if"}
    assert list_differences(record, stored_part) == []


def test_log_entry_json_matches_release(run_cli_json, install_database):
    *_, case_id = install_database("1-checks")["cases"]
    for action, *options in (
        ("flag", "--note", "µ"),
        ("decide", "--label", "general", "--confirm", "overlap"),
        ("erase",),
    ):
        [entry] = run_cli_json("review", action, case_id, "--reviewer", "fourth", *options)
        [expected] = RELEASED_OUTPUTS[f"review {action}"]
        varying_values = {key: entry[key] for key in ("time", "digest", "chain")}
        assert list_differences(entry, expected | varying_values) == []


@pytest.mark.parametrize("name", ["fast", "paper"])
def test_bundled_study_json_matches_release(run_cli_json, name):
    [record] = run_cli_json("study", "show", name)
    record["cases"] = record["cases"][::50]
    for case in record["cases"]:  # allowed: the flag that the error risk adds
        case["flags"] = [flag for flag in case["flags"] if flag != "high_error_risk"]
    [expected] = RELEASED_OUTPUTS[f"study show {name}"]
    expected = expected | {"command": record["command"]}  # names a script outside the package
    assert list_differences(record, remove_invalid_intervals(expected)) == []
