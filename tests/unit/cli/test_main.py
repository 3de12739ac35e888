import json

import pytest

from tests.support.texts import ABSTRACT
from xai_core.storage.bundled import read_example_texts

INVALID_UTF8 = "a\udcff"  # how Python decodes the argument b"a\xff"
SLOW_MODULES = {"torch", "transformers", "streamlit", "plotly", "huggingface_hub"}
LIST_IMPORTS = """
import contextlib, json, sys
from xai_core.cli.main import main
for argv in json.loads(sys.argv[1]):
    with contextlib.suppress(SystemExit):
        assert main(argv) == 0, argv
print(json.dumps(list(sys.modules)))
"""


@pytest.fixture
def list_imports(run_python, tmp_path):
    """Run `commands` in one offline subprocess, and return the modules that it imported."""

    def run_commands(commands, stdin=""):
        result = run_python(
            json.dumps(commands),
            program=LIST_IMPORTS,
            stdin=stdin,
            HF_HUB_OFFLINE="1",
            HF_HUB_CACHE=str(tmp_path),
        )
        assert result.returncode == 0, result.stderr
        return set(json.loads(result.stdout.splitlines()[-1]))

    return run_commands


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["classify", "missing.txt"], "missing.txt cannot be read"),
        (["classify"], "FILE"),
        (["study"], "COMMAND"),
        (["classify", "{}", "--profile", "slow"], "slow"),
        (["classify", "{}", "--taxonomy", "nope"], "nope"),
        (["classify", "{}", "--model", "./no/such/directory"], "./no/such/directory"),
        (["explain", "{}", "--methods", "shap,magic"], "magic"),
        (["explain", "{}", "--methods", ""], "--methods is empty"),
        (["explain", "{}", "--checks", "magic"], "no check 'magic'"),
        (["explain", "{}", "--target", "general"], "no score for 'general'"),
        (["explain", "{}", "--budget", "0"], "must be 16 to"),
        (["explain", "{}", "--seed", "-1"], "seed"),
        (["explain", "{}", "--no-store", "--restore-erased"], "not allowed with"),
        (["--port", "70000"], "port"),
        (["review", "list", "--status", "closed"], "no status 'closed'"),
        (["review", "list", "--flag", "red"], "no flag 'red'"),
        (["review", "rules", "--percentile", "51"], "got 51"),
        (["study", "show", "absent"], "no study 'absent'"),
        (["study", "delete", "fast"], "bundled"),
        (["study", "run", "{}", "--name", "fast"], "reserved"),
        (["study", "run", "{}", "--name", "a", "--map-label", "x"], "LABEL=CLASS"),
        (["study", "run", "{}", "--name", "a", "--map-label", "x=renal"], "'renal'"),
        (["review", "show", INVALID_UTF8], "CASE: 'a\\udcff' is not valid UTF-8"),
        (["study", "show", INVALID_UTF8], "not valid UTF-8"),
        (["review", "verify", "--head", INVALID_UTF8], "not valid UTF-8"),
        (["explain", "{}", "--without", INVALID_UTF8], "not valid UTF-8"),
        (["classify", "{}", "--model", INVALID_UTF8], "not valid UTF-8"),
        (["read", INVALID_UTF8], "cannot be read"),
        ([INVALID_UTF8], "invalid choice"),
        (["read", "~nouser/x"], "~nouser/x"),
        (["classify", "{}", "--model", "~nouser/x"], "~nouser/x"),
        (["classify", "{}", "--taxonomy", "~nouser/x"], "~nouser/x"),
        (["report", "fast", "--out", "~nouser/x.html"], "~nouser/x.html"),
        (["restore", "~nouser/x"], "~nouser/x"),
    ],
)
def test_main_bad_input_exits_2_with_one_line(run_failing_cli, abstract_file, arguments, cause):
    assert cause in run_failing_cli(*(argument.format(abstract_file) for argument in arguments))


@pytest.mark.parametrize("variable", ["XAI_AUDIT_HOME", "XAI_AUDIT_CORPUS"])
def test_main_unknown_home_directory_names_variable(run_failing_cli, monkeypatch, variable):
    monkeypatch.setenv(variable, "~nouser/x")
    assert variable in run_failing_cli("study", "list")


def test_main_closed_stdin_exits_2(run_failing_cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    assert "stdin cannot be read" in run_failing_cli("read", "-")


def test_main_file_name_with_invalid_utf8_is_read(run_cli_json, tmp_path):
    path = tmp_path / f"{INVALID_UTF8}.txt"
    path.write_text(ABSTRACT)
    assert run_cli_json("read", path)[0]["text"] == ABSTRACT


def test_main_keyboard_interrupt_exits_130(run_cli, abstract_file, model_options, fake_classifier):
    def interrupt_batch():
        raise KeyboardInterrupt

    fake_classifier.before_batch = interrupt_batch
    status, _, stderr = run_cli("explain", abstract_file, *model_options)
    assert status == 130
    assert "stopped" in stderr


def test_main_offline_without_model_exits_2_with_one_line(run_python, tmp_path):
    result = run_python(
        "classify", "-", stdin=ABSTRACT, HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path)
    )
    assert result.returncode == 2
    [line] = result.stderr.splitlines()
    assert "could not be downloaded" in line


def test_main_help_imports_no_numpy(list_imports):
    modules = list_imports([["--help"], ["study", "--help"], ["review", "--help"]])
    assert not modules & {"numpy", "xai_core.api", *SLOW_MODULES}


def test_main_stored_results_import_no_slow_module(list_imports, case_id, tmp_path):
    commands = [
        ["explain", "-", "--measures"],
        ["study", "list"],
        ["study", "show", "paper"],
        ["study", "show", "paper", "--json"],
        ["study", "show", "paper", "--compare", "fast"],
        ["review", "show", case_id],
        ["review", "flag", case_id, "--reviewer", "first"],
        ["review", "list"],
        ["review", "export"],
        ["review", "verify"],
        ["review", "rules"],
        ["backup", str(tmp_path / "backup.sqlite3")],
    ]
    example_text = next(iter(read_example_texts().values()))
    assert not list_imports(commands, example_text) & SLOW_MODULES


def test_main_stored_report_imports_only_plotly(list_imports, tmp_path):
    modules = list_imports([["report", "paper", "--out", str(tmp_path / "report.html")]])
    assert modules & SLOW_MODULES == {"plotly"}
