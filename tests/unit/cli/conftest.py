import os
import subprocess
import sys

import pytest

from tests.support.files import write_table
from tests.support.texts import ABSTRACT, make_rows
from xai_core import api

_PROGRAM = "import sys; from xai_core.cli.main import main; sys.exit(main())"


@pytest.fixture
def abstract_file(tmp_path):
    path = tmp_path / "trial.txt"
    path.write_text(ABSTRACT)
    return path


@pytest.fixture
def table_file(tmp_path):
    return write_table(tmp_path / "ward.csv", make_rows(3))


@pytest.fixture
def model_options(fake_classifier, fake_directory):
    return "--model", fake_directory, "--budget", 16


@pytest.fixture
def case_id(run_cli_json, abstract_file, model_options):
    """The ID of the stored case of `abstract_file`."""
    [record] = run_cli_json("explain", abstract_file, *model_options, "--methods", "occlusion")
    return record["case"]


@pytest.fixture
def create_study(run_cli_json, model_options, tmp_path):
    """Run the study "ward" of `row_count` rows with the bundled risk model. Return its cases."""

    def run_study(row_count, *, is_labeled=False):
        rows = [
            (name, text, label if is_labeled else "", f"bed-{name}")
            for name, text, label in make_rows(row_count)
        ]
        path = write_table(tmp_path / "ward.csv", rows, ("id", "abstract", "label", "bed"))
        run_cli_json("study", "run", path, "--name", "ward", *model_options)
        api.adopt_risk_model("ward", api.open_study("fast").profile.risk_model)
        return run_cli_json("study", "show", "ward")[0]["cases"]

    return run_study


@pytest.fixture
def run_python():
    """Run `program` in a subprocess of `sh`, which first runs the shell command `setup`."""

    def run_program(*arguments, program=_PROGRAM, setup=":", stdin="", **environment):
        command = [sys.executable, "-c", program, *map(str, arguments)]
        return subprocess.run(
            ["sh", "-c", f'{setup}; exec "$@"', "sh", *command],
            input=stdin,
            text=True,
            capture_output=True,
            env=os.environ | environment,
            check=False,
        )

    return run_program


@pytest.fixture
def run_failing_cli(run_cli):
    """Run a command that must exit 2 with one line on stderr and no stdout. Return that line."""

    def run_command(*arguments):
        status, stdout, stderr = run_cli(*arguments)
        assert status == 2
        assert stdout == ""
        [line] = stderr.splitlines()
        assert line.startswith("xai-audit: ")
        return line

    return run_command
