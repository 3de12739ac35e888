"""Explanations of concepts and sentences, beside those of words."""

import shutil

import pytest

from tests.support.texts import ABSTRACT
from xai_core import api
from xai_core.attribution.registry import METHODS
from xai_core.checks.registry import CHECKS
from xai_core.text import segmentation


@pytest.mark.parametrize(("unit", "k"), [("concept", 5), ("sentence", 3)])
def test_every_method_and_check_runs_on_unit_and_is_stored(
    home, fake_profile, fake_classifier, unit, k
):
    options = {"methods": METHODS, "checks": CHECKS, "unit": unit}
    words = api.explain(ABSTRACT, fake_profile)
    case = api.explain(ABSTRACT, fake_profile, **options)
    assert case.id == words.id
    assert case.findings.keys() == CHECKS.keys()
    assert {len(explanation.values) for explanation in case.explanations.values()} == {
        len(case.words)
    }
    assert len(case.top("shap")) == k
    stored = api.open_case(case.id)
    assert stored.explanations == words.explanations
    assert stored.select_unit(unit).results == case.results
    shutil.rmtree(home / "cache")
    fake_classifier.calls.clear()
    assert api.explain(ABSTRACT, fake_profile, **options).results == case.results
    assert fake_classifier.calls == []


def test_gradient_on_other_text_goes_to_remainder(fake_profile):
    totals = []
    for unit in ("word", "concept"):
        case = api.explain(ABSTRACT, fake_profile, methods=["input_x_gradient"], unit=unit)
        explanation = case.explanations["input_x_gradient"]
        totals.append(sum(explanation.values) + explanation.remainder)
    assert totals[1] == pytest.approx(totals[0])


def test_changed_segmentation_opens_as_stored_and_is_recomputed(fake_profile, monkeypatch):
    before = api.explain(ABSTRACT, fake_profile, unit="sentence")
    segment_sentences = segmentation.SEGMENTERS["sentence"]
    monkeypatch.setitem(
        segmentation.SEGMENTERS,
        "sentence",
        lambda text: segment_sentences(text.replace(". We", "; we")),
    )
    segmentation.segment_text.cache_clear()
    try:
        assert api.open_case(before.id).select_unit("sentence").results == before.results
        after = api.explain(ABSTRACT, fake_profile, unit="sentence")
    finally:
        segmentation.segment_text.cache_clear()
    assert len(after.explanations["shap"].values) == len(before.words) - 1


@pytest.mark.parametrize(
    ("text", "unit"), [("Whisk gently afterwards.", "concept"), (ABSTRACT, "page")]
)
def test_explain_without_features_of_unit_raises(fake_profile, text, unit):
    with pytest.raises(api.InputError, match=unit):
        api.explain(text, fake_profile, unit=unit)
