"""Shared fixtures. Slow imports are local: pytest would resolve a `lazy` one at collection."""

import json
from functools import cache

import pytest

from tests.support.fake_classifier import FakeClassifier
from xai_core.application import get_application
from xai_core.domain.progress import ignore_progress
from xai_core.models import loading
from xai_core.models.checkpoints import XSMALL_MODEL, resolve_checkpoint
from xai_core.models.hub import download_checkpoint
from xai_core.services.profiles import load_profile
from xai_core.settings import load_settings
from xai_core.storage.corpus import Corpus

_load_classifier = loading.load_classifier
_load_classifier_once = cache(_load_classifier)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty cache and database for each test. Unmodified models are loaded once a process."""

    def load_classifier(model_directory, device="auto", **options):
        load = _load_classifier if options else _load_classifier_once
        return load(model_directory, device=device, **options)

    monkeypatch.setenv("XAI_AUDIT_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(loading, "load_classifier", load_classifier)
    return tmp_path / "home"


@pytest.fixture
def application(home):
    return get_application()


@pytest.fixture
def fast_lime(monkeypatch):
    """Shrink LIME's surrogate fit, which otherwise takes a second whatever the budget."""
    monkeypatch.setattr("xai_core.attribution.lime.SURROGATE_SAMPLE_COUNT", 500)
    monkeypatch.setattr("xai_core.attribution.interpolator.TUNING_STEP_COUNT", 2)


@pytest.fixture(scope="session")
def fake_directory(tmp_path_factory):
    """A model directory for `--model`. It loads only under the `fake_classifier` fixture."""
    directory = tmp_path_factory.mktemp("fake-model")
    (directory / "config.json").write_text("{}")
    return directory


@pytest.fixture
def fake_classifier(home, monkeypatch, fast_lime):
    """The classifier that every checkpoint loads as. A randomized copy has other weights."""
    classifier = FakeClassifier()

    def load_classifier(_model_directory, device="auto", modify_model=None):
        return FakeClassifier(seed=1) if modify_model else classifier

    monkeypatch.setattr(loading, "load_classifier", load_classifier)
    return classifier


@pytest.fixture
def fake_profile(fake_classifier, fake_directory):
    return load_profile(model=fake_directory, budget=48)


@pytest.fixture(scope="session")
def xsmall_directory():
    return download_checkpoint(resolve_checkpoint(XSMALL_MODEL), ignore_progress)


@pytest.fixture(scope="session")
def xsmall_profile():
    return load_profile(model=XSMALL_MODEL, budget=40)


@pytest.fixture(scope="session")
def make_model(tmp_path_factory):
    """Save a small random classifier with DeBERTa-v3's tokenizer, and return its directory."""
    from tests.support.models import save_random_model

    def save_model(config_class, *arguments, **settings):
        directory = tmp_path_factory.mktemp("model")
        return save_random_model(directory, config_class, *arguments, **settings)

    return save_model


@pytest.fixture(scope="session")
def tiny_directory(make_model):
    from transformers import DebertaV2Config

    from tests.support.models import TINY_DEBERTA

    return make_model(DebertaV2Config, **TINY_DEBERTA)


@pytest.fixture(scope="session")
def tiny_profile(tiny_directory):
    return load_profile(model=tiny_directory, budget=100)


@pytest.fixture(scope="session")
def corpus():
    settings = load_settings()
    if not (settings.corpus_directory and Corpus(settings).get_version()):
        pytest.skip("XAI_AUDIT_CORPUS does not name a directory with the corpus")
    return Corpus(settings).read_split()


@pytest.fixture
def run_cli(capsys):
    """Run the command line in this process, and return (exit status, stdout, stderr)."""
    from xai_core.cli.main import main

    def run_command(*arguments):
        status = main(list(map(str, arguments)))
        return status, *capsys.readouterr()

    return run_command


@pytest.fixture
def run_cli_json(run_cli):
    """Run a command that must succeed with `--json`, and return the objects that it prints."""

    def run_command(*arguments):
        status, stdout, stderr = run_cli(*arguments, "--json")
        assert status == 0, stderr
        return [json.loads(line) for line in stdout.splitlines()]

    return run_command
