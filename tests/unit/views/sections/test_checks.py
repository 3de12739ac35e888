from dataclasses import replace

import pytest

from tests.support.factories import make_case
from tests.support.synthetic_results import PluginResult, add_check_results, make_checked_case
from tests.support.texts import OTHER_ABSTRACT
from xai_core.checks.registry import CHECKS
from xai_core.domain.results import Unsupported
from xai_core.views.sections.checks import build_check_section, build_check_sections


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("patterns", "Suggested: lexical hypersensitivity"),
        ("flip", "Delete 2 words, “Tumour” and “growth”, and the label is Digestive."),
        ("stability", "Top-20 Jaccard, where each sampled method was run again"),
        (
            "faithfulness",
            "The model bears out LIME best here, and also SHAP. The consensus does no better.",
        ),
        ("sanity", "LIME changed little on a random model"),
    ],
)
def test_build_check_section_states_conclusion(key, expected):
    assert build_check_section(make_checked_case(), key).summary.startswith(expected)


def test_build_check_section_without_result_returns_none():
    assert build_check_section(make_case(), "flip") is None


def test_build_check_section_of_unsupported_check_states_reason():
    case = make_case()
    case = replace(case, results=case.results.add_result("sanity", Unsupported("No layers.")))
    assert build_check_section(case, "sanity").summary == "No layers."


def test_build_check_section_of_short_text_has_no_stability_table():
    section = build_check_section(make_checked_case(text=OTHER_ABSTRACT), "stability")
    assert section.summary.startswith("Too short to judge")
    assert not section.tables


def test_build_check_sections_without_dedicated_builder_shows_result_fields(monkeypatch):
    spec = replace(CHECKS["flip"], result_type=PluginResult, display_name="Plugin", summary="Test.")
    monkeypatch.setitem(CHECKS, spec.key, spec)
    case = add_check_results(make_case(), PluginResult(("shap",), "stable", {"shap": 0.5}))
    (section,) = build_check_sections(case)
    assert section.title == "Plugin"
    assert section.summary == "Test."
    assert dict(section.tables[0].rows) == {
        "methods": '["shap"]',
        "outcome": "stable",
        "distances": '{"shap": 0.5}',
    }
