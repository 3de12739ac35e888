import subprocess
import sys

import pytest

from tests.support.fake_classifier import FakeClassifier, make_scorer
from xai_core.domain.profile import Checkpoint
from xai_core.domain.progress import Progress, ignore_progress
from xai_core.errors import ModelError
from xai_core.models import loading
from xai_core.models.loading import ModelCache, find_model_type

FIRST, SECOND, THIRD = (Checkpoint(f"/models/{name}", "0") for name in ("a", "b", "c"))


@pytest.fixture
def loaded_names(monkeypatch):
    """The directory name of each call to `load_classifier`, which returns a fake."""
    names = []

    def load_fake_classifier(model_directory, **_options):
        names.append(model_directory.name)
        return FakeClassifier()

    monkeypatch.setattr(loading, "load_classifier", load_fake_classifier)
    return names


@pytest.mark.parametrize(
    "labels",
    [
        ("LABEL_0", "LABEL_1"),
        ("not_entailment", "neutral"),
        ("entailment", "spam"),
        ("entailment", "ENTAILMENT", "neutral"),
        ("entailment",),
    ],
)
def test_find_model_type_unknown_labels_raises(labels):
    with pytest.raises(ModelError, match=f"labels are {labels[0]}.* needs 'entailment'"):
        find_model_type(dict(enumerate(labels)))


def test_get_classifier_evicts_least_recently_used(loaded_names):
    cache = ModelCache()
    for checkpoint in (FIRST, SECOND, FIRST, THIRD, FIRST, SECOND):
        cache.get_classifier(checkpoint, ignore_progress)
    assert loaded_names == ["a", "b", "c", "b"]


def test_get_classifier_reports_only_first_load(loaded_names):
    cache, updates = ModelCache(), []
    classifier = cache.get_classifier(FIRST, updates.append)
    assert cache.get_classifier(FIRST, updates.append) is classifier
    assert updates == [Progress("Loading the model")]


def test_get_seconds_per_token_never_loads(loaded_names):
    cache = ModelCache()
    assert cache.get_seconds_per_token(FIRST) is None
    assert loaded_names == []
    classifier = cache.get_classifier(FIRST, ignore_progress)
    assert cache.get_seconds_per_token(FIRST) is None
    make_scorer(classifier, "Melanoma").predict_outputs()
    assert cache.get_seconds_per_token(FIRST) == classifier.seconds_per_token > 0


def test_load_randomized_is_not_cached(loaded_names):
    cache = ModelCache()
    randomized = cache.load_randomized(FIRST, 0.5, 0)
    assert cache.load_randomized(FIRST, 0.5, 0) is not randomized
    assert cache.get_classifier(FIRST, ignore_progress) is not randomized
    assert loaded_names == ["a", "a", "a"]


def test_import_loads_no_model_library():
    script = (
        "import sys, xai_core.attribution.registry;"
        "from xai_core.models import checkpoints, classifier, hub, loading, scorer;"
        "print(*sys.modules)"
    )
    modules = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert modules & {"torch", "transformers", "huggingface_hub", "shap", "lime"} == set()
