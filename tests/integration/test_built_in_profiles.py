"""The built-in profiles on their own checkpoints, and the bundled results of the examples."""

from dataclasses import replace

import pytest

from tests.support.pipelines import create_pipeline
from tests.support.texts import CAKE
from xai_core import api
from xai_core.domain.explanation import DEFAULT_METHODS
from xai_core.models.loading import ModelCache
from xai_core.storage.bundled import read_example_texts


@pytest.mark.checkpoint
def test_classify_out_of_scope_text_returns_no_label():
    prediction = api.classify(CAKE).prediction
    assert prediction.label is None
    assert prediction.taxonomy.get_display_name(prediction.displayed_label) == "No category fits"


@pytest.mark.checkpoint
def test_classify_single_medical_word_returns_label():
    assert api.classify("Melanoma").label == "neoplasms"


@pytest.mark.checkpoint
@pytest.mark.parametrize(
    ("last_word", "expected_ranking"),
    [("melanoma", ["neoplasms", "nervous"]), ("epilepsy", ["nervous", "neoplasms"])],
)
def test_classify_long_text_reads_last_word(last_word, expected_ranking):
    prefix = (
        "The patients were seen at the hospital and their records were then reviewed by staff. "
    ) * 60
    assert len(prefix.split()) == 900
    profile = api.load_profile("fast")
    classes = (profile.taxonomy["neoplasms"], profile.taxonomy["nervous"])
    profile = replace(profile, taxonomy=replace(profile.taxonomy, classes=classes, scope=None))
    case = api.classify(f"{prefix}The diagnosis was {last_word}", profile)
    assert case.prediction.ranking == expected_ranking


@pytest.mark.checkpoint
def test_classify_paper_profile_reproduces_corpus_row_2027(corpus):
    case = api.classify(corpus[2027].text, "paper")
    assert case.label == "neoplasms"
    assert case.prediction.scores["neoplasms"] == pytest.approx(0.821, abs=0.005)


@pytest.mark.parametrize("title", read_example_texts())
def test_explain_example_needs_no_model(title, monkeypatch):
    def reject_load(*_):
        pytest.fail(f"The bundled results of {title!r} are missing or stale. Rebuild the examples.")

    monkeypatch.setattr(ModelCache, "get_classifier", reject_load)
    case = api.explain(read_example_texts()[title])
    assert tuple(case.explanations) == DEFAULT_METHODS
    assert case.is_complete


@pytest.mark.checkpoint
def test_bundled_example_equals_recomputed_results():
    case = api.explain(read_example_texts()["Childhood epilepsy"])
    # The services would return the bundled results, so this runs the pipeline directly.
    expected = create_pipeline().run_request(replace(case.request, methods=("input_x_gradient",)))
    assert case.prediction.outputs == pytest.approx(expected.prediction.outputs, abs=1e-4)
    expected_values = expected.explanations["input_x_gradient"].values
    assert case.explanations["input_x_gradient"].values == pytest.approx(expected_values, abs=1e-3)
