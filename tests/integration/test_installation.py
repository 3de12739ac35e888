"""`./run` chooses the right packages, and the lock file is portable."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

FAKE_UV = """#!/bin/sh
[ "$1" = version ] && exit
echo "$@" >>"$CALLS"
mkdir -p "$CHECKOUT/.venv/bin"
printf '#!/bin/sh\\necho started "$@"' >"$CHECKOUT/.venv/bin/xai-audit"
chmod +x "$CHECKOUT/.venv/bin/xai-audit"
[ "$1" != pip ] || exit "$CPU_INDEX_STATUS"
"""


@pytest.fixture
def run_script(tmp_path):
    """Run a copy of `./run` with a fake uv, and return uv's calls so far."""
    for name in ("run", "pyproject.toml", "uv.lock"):
        shutil.copy(ROOT / name, tmp_path)
    (bin_directory := tmp_path / "bin").mkdir()
    programs = {
        "uv": FAKE_UV,
        "uname": "#!/bin/sh\necho Linux",
        "nvidia-smi": '#!/bin/sh\nexit "$GPU_STATUS"',
    }
    for name, script in programs.items():
        (bin_directory / name).write_text(script)
        (bin_directory / name).chmod(0o755)

    def run_with(*, has_gpu=False, has_cpu_index=True):
        environment = os.environ | {
            "PATH": f"{bin_directory}{os.pathsep}{os.environ['PATH']}",
            "CHECKOUT": str(tmp_path),
            "CALLS": str(tmp_path / "calls"),
            "GPU_STATUS": str(int(not has_gpu)),
            "CPU_INDEX_STATUS": str(int(not has_cpu_index)),
        }
        output = subprocess.check_output([tmp_path / "run", "--help"], env=environment, text=True)
        assert output == "started --help\n"
        return (tmp_path / "calls").read_text().splitlines()

    return run_with


def test_run_without_gpu_skips_cuda_packages(run_script):
    sync_call, torch_call = run_script()
    for package in ("torch", "triton", "cuda-toolkit", "nvidia-cublas"):
        assert f"--no-install-package={package}" in sync_call.split()
    assert re.search(r"/whl/cpu torch==\d+\.\d+\.\d+$", torch_call)


def test_run_without_cpu_index_installs_locked_torch(run_script):
    *_, last_call = run_script(has_cpu_index=False)
    assert last_call.startswith("sync")
    assert "--no-install-package" not in last_call


def test_run_with_gpu_installs_everything_once(run_script, tmp_path):
    (call,) = run_script(has_gpu=True)
    assert "--frozen" in call
    assert "--no-install-package" not in call
    assert len(run_script(has_gpu=True)) == 1
    with (tmp_path / "uv.lock").open("a") as lock_file:
        lock_file.write("\n")
    assert len(run_script(has_gpu=True)) == 2


def test_lock_file_names_only_pypi():
    hosts = set(re.findall(r"\w+://([^/\"]*)", (ROOT / "uv.lock").read_text()))
    assert hosts == {"pypi.org", "files.pythonhosted.org"}
