import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tests.support.files import write_table
from tests.support.texts import make_rows
from xai_core.settings import load_settings
from xai_core.storage.corpus import SPLIT_SHA256, Corpus


@pytest.fixture
def served_path(tmp_path, monkeypatch):
    """A substitute for the train split on a loopback server, with its hash pinned."""
    (directory := tmp_path / "served").mkdir()
    rows = [(index % 5 + 1, text) for index, (_, text, _) in enumerate(make_rows(10))]
    header = "condition_label", "medical_abstract"
    path = write_table(directory / "medical_tc_train.csv", rows, header)
    monkeypatch.setitem(SPLIT_SHA256, "train", hashlib.sha256(path.read_bytes()).hexdigest())
    handler = partial(SimpleHTTPRequestHandler, directory=directory)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.delenv("XAI_AUDIT_CORPUS", raising=False)
        monkeypatch.setenv("XAI_AUDIT_CORPUS_URL", f"http://127.0.0.1:{server.server_port}")
        yield path
        server.shutdown()


@pytest.mark.usefixtures("fake_classifier")
def test_study_on_corpus_downloads_split_once(served_path, run_cli_json, fake_directory):
    options = "--split", "train", "--per-class", 1, "--model", fake_directory
    (first,) = run_cli_json("study", "run", "corpus", *options, "--name", "a")
    assert [case["id"][:6] for case in first["cases"]] == ["train:"] * 5
    served_path.unlink()
    (second,) = run_cli_json("study", "run", "corpus", *options, "--name", "b")
    assert second["cases"] == first["cases"]


@pytest.mark.parametrize(
    ("damage_file", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "does not match its hash"),
        (lambda path: path.unlink(), "could not be downloaded"),
    ],
)
def test_failed_download_is_reported_and_not_kept(served_path, run_cli, damage_file, cause):
    damage_file(served_path)
    status, _, stderr = run_cli("corpus", "--split", "train")
    assert status == 2
    assert cause in stderr
    assert not Corpus(load_settings()).get_path("train").exists()


@pytest.mark.usefixtures("served_path")
def test_user_directory_is_never_written(run_cli, tmp_path, monkeypatch):
    monkeypatch.setenv("XAI_AUDIT_CORPUS", str(tmp_path))
    status, _, stderr = run_cli("corpus", "--split", "train")
    assert status == 2
    assert "has no medical_tc_train.csv" in stderr
    assert not (tmp_path / "medical_tc_train.csv").exists()


@pytest.mark.usefixtures("corpus")
def test_pinned_hash_matches_test_split():
    content = Corpus(load_settings()).get_path().read_bytes()
    assert hashlib.sha256(content).hexdigest() == SPLIT_SHA256["test"]
