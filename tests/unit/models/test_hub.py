"""Downloads through the real hub client, with an in-process mock as its HTTP transport."""

import hashlib
import json
import os
import threading

import httpx2
import huggingface_hub
import pytest
from huggingface_hub import constants

from xai_core.domain.profile import Checkpoint
from xai_core.domain.progress import ignore_progress
from xai_core.errors import ModelError
from xai_core.models.hub import download_checkpoint, is_downloaded, resolve_revision

CHECKPOINT = Checkpoint("example/model", "a" * 40)


class MockHub:
    """Serves `files` as CHECKPOINT, and records `requests`."""

    def __init__(self):
        self.requests = []
        self.status_code = 200
        self.files = {
            "config.json": b"{}",
            "model.safetensors": bytes(3_000_000),
            "pytorch_model.bin": b"pickle",
            "onnx/config.json": b"[]",
            "tokenizer.json": b'{"model": {}}',
        }

    def handle_request(self, request):
        self.requests.append(request)
        path = request.url.path
        if CHECKPOINT.id not in path:
            return httpx2.Response(404, headers={"X-Error-Code": "RepoNotFound"})
        if self.status_code != 200:
            return httpx2.Response(self.status_code)
        if "/tree/" in path:
            entries = [
                {"type": "file", "path": name, "size": len(content), "oid": hash_bytes(content)}
                for name, content in self.files.items()
            ]
            return httpx2.Response(200, json=entries)
        if path.startswith("/api/"):
            return httpx2.Response(200, json={"id": CHECKPOINT.id, "sha": CHECKPOINT.revision})
        content = self.files[path.rpartition("/")[2]]
        headers = {"X-Repo-Commit": CHECKPOINT.revision, "ETag": hash_bytes(content)}
        return httpx2.Response(200, headers=headers, content=content)


def hash_bytes(content):
    return hashlib.sha1(content).hexdigest()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    mock_hub = MockHub()
    monkeypatch.setattr(constants, "HF_HUB_CACHE", os.fspath(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 500_000)
    transport = httpx2.MockTransport(mock_hub.handle_request)
    huggingface_hub.set_client_factory(lambda: httpx2.Client(transport=transport))
    yield mock_hub
    huggingface_hub.set_client_factory(huggingface_hub.utils._http.default_client_factory)


def test_download_checkpoint_fetches_only_top_level_safetensors_and_metadata(hub):
    assert not is_downloaded(CHECKPOINT)
    model_directory = download_checkpoint(CHECKPOINT, ignore_progress)
    filenames = {path.name for path in model_directory.iterdir()}
    assert filenames == {"config.json", "model.safetensors", "tokenizer.json"}
    assert is_downloaded(CHECKPOINT)


def test_download_checkpoint_already_downloaded_sends_no_request(hub):
    model_directory = download_checkpoint(CHECKPOINT, ignore_progress)
    hub.requests.clear()
    updates = []
    assert download_checkpoint(CHECKPOINT, updates.append) == model_directory
    assert hub.requests == []
    assert updates == []


def test_download_checkpoint_shards_report_monotonic_progress_on_calling_thread(hub):
    del hub.files["model.safetensors"]
    weight_map = {"a": "model-1.safetensors", "b": "model-2.safetensors"}
    hub.files |= {
        "model-1.safetensors": b"1" * 2_000_000,
        "model-2.safetensors": b"2" * 1_000_000,
        "model.safetensors.index.json": json.dumps({"weight_map": weight_map}).encode(),
    }
    updates, threads = [], set()

    def record_update(progress):
        updates.append(progress)
        threads.add(threading.current_thread())

    model_directory = download_checkpoint(CHECKPOINT, record_update)
    fractions = [progress.fraction for progress in updates]
    assert fractions == sorted(fractions)
    assert any(0.1 < fraction < 0.9 for fraction in fractions)
    assert fractions[-1] == 1
    assert updates[-1].activity == "Downloading the model, once only (3 of 3 MB)"
    assert threads == {threading.current_thread()}
    (model_directory / "model-2.safetensors").unlink()
    assert not is_downloaded(CHECKPOINT)


def test_download_checkpoint_callback_error_stops_download_and_propagates(hub):
    fractions = []

    def interrupt_download(progress):
        fractions.append(progress.fraction)
        if progress.fraction > 0.3:
            raise LookupError("interrupted")

    with pytest.raises(LookupError, match="interrupted"):
        download_checkpoint(CHECKPOINT, interrupt_download)
    assert max(fractions) < 0.4
    assert not is_downloaded(CHECKPOINT)
    model_directory = download_checkpoint(CHECKPOINT, ignore_progress)
    assert (model_directory / "model.safetensors").read_bytes() == hub.files["model.safetensors"]


def test_download_checkpoint_disables_telemetry_and_xet(hub):
    download_checkpoint(CHECKPOINT, ignore_progress)
    assert not huggingface_hub.utils._runtime.is_xet_available()
    assert hub.requests
    for request in hub.requests:
        assert "torch/" not in request.headers["User-Agent"]
        assert "xet" not in request.headers.get("Accept", "")


def test_download_checkpoint_without_safetensors_raises(hub):
    del hub.files["model.safetensors"]
    with pytest.raises(ModelError, match="lacks a tokenizer or safetensors weights"):
        download_checkpoint(CHECKPOINT, ignore_progress)


def test_download_checkpoint_http_error_raises(hub):
    hub.status_code = 403
    with pytest.raises(ModelError, match="example/model is not on this machine"):
        download_checkpoint(CHECKPOINT, ignore_progress)


def test_resolve_revision_cached_model_sends_no_request(hub):
    assert resolve_revision(CHECKPOINT.id) == CHECKPOINT.revision
    hub.requests.clear()
    assert resolve_revision(CHECKPOINT.id) == CHECKPOINT.revision
    assert hub.requests == []


@pytest.mark.parametrize("model", ["example/absent", "/absent/model/directory"])
def test_resolve_revision_unknown_model_raises(hub, model):
    with pytest.raises(ModelError, match=f"{model} is neither a directory nor a public model"):
        resolve_revision(model)
