import errno
import os
from pathlib import Path

import pytest

from xai_core.errors import ModelError
from xai_core.hashing import compute_digest, hash_text
from xai_core.models.checkpoints import PINNED_REVISIONS, resolve_checkpoint


@pytest.mark.parametrize("model", PINNED_REVISIONS)
def test_resolve_checkpoint_built_in_model_returns_pinned_revision(model):
    checkpoint = resolve_checkpoint(model)
    assert checkpoint.id == model
    assert checkpoint.revision == PINNED_REVISIONS[model]


def test_resolve_checkpoint_directory_revision_is_digest_of_files(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    checkpoint = resolve_checkpoint(str(tmp_path))
    assert checkpoint.is_local
    assert checkpoint.revision == compute_digest([("config.json", hash_text("{}"))])
    (tmp_path / "model.safetensors").write_bytes(b"new weights")
    assert resolve_checkpoint(str(tmp_path)).revision != checkpoint.revision


def test_resolve_checkpoint_directory_without_config_raises(tmp_path):
    with pytest.raises(ModelError, match=r"no config\.json"):
        resolve_checkpoint(str(tmp_path))


def test_resolve_checkpoint_unknown_home_directory_raises():
    with pytest.raises(ModelError, match="~nouser/x names an unknown home directory"):
        resolve_checkpoint("~nouser/x")


def test_resolve_checkpoint_unreadable_file_raises(tmp_path, monkeypatch):
    def deny_access(path, *_):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))

    (tmp_path / "config.json").write_text("{}")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", deny_access)  # file modes do not restrict the root user
        with pytest.raises(ModelError, match=r"config\.json cannot be read: Permission denied"):
            resolve_checkpoint(str(tmp_path))
