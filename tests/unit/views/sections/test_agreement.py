import re
from dataclasses import replace

import pytest

from tests.support.factories import make_case, make_study
from tests.support.synthetic_results import make_separated_study
from xai_core.domain.results import Unsupported
from xai_core.views.sections.agreement import (
    build_agreement_sections,
    build_overview_section,
    build_stop_words_section,
)
from xai_core.views.sections.method_pairs import build_pair_sections
from xai_core.views.terminal import format_section_text


@pytest.mark.parametrize("name", ["fast", "paper"])
def test_agreement_sections_of_bundled_study_have_no_zero_width_interval(application, name):
    sections = build_agreement_sections(application.studies.get_study(name, include_texts=False))
    text = " ".join(" ".join(map(format_section_text, sections)).split())
    intervals = re.findall(r"\((\S+) to ([^\s)]+)\)", text)
    assert intervals
    assert [low for low, high in intervals if low == high] == []


def test_build_agreement_sections_without_explanations_returns_nothing():
    assert build_agreement_sections(make_study([make_case(methods=())])) == []


def test_overview_section_with_small_sample_has_no_interval():
    summary = build_overview_section(make_separated_study(4, 0)).summary
    assert "an adjusted agreement of 1.00 (too few to tell)" in summary


def test_stop_words_section_counts_usable_abstracts(application):
    study = application.studies.get_study("paper", include_texts=False)
    shortest, *_, longest = sorted(
        study.explained_cases, key=lambda case: case.results.feature_count
    )
    section = build_stop_words_section(replace(study, cases=(shortest, longest)))
    assert section.summary.startswith("On the 1 abstract long enough")
    section = build_stop_words_section(replace(study, cases=(shortest,)))
    assert section.summary.startswith("No explained abstract is long enough")


def test_pair_sections_separate_cases_whose_label_has_no_score():
    explained, residual = build_pair_sections(make_study([make_case(), make_case(scores={})]))
    assert explained.tables[0].header == ["Pair", "Neoplasms (n = 1)", "All", "Published"]
    assert residual.tables[0].header == ["Pair", "General (n = 1)", "All"]
    assert "too few to tell" in residual.note


def test_pair_sections_with_method_unavailable_in_one_class_show_missing_value():
    case = make_case(methods=("lime", "occlusion", "input_x_gradient", "attention_x_gradient"))
    case = replace(case, results=case.results.add_result("shap", Unsupported("No mask token.")))
    (section,) = build_pair_sections(make_study([make_case(true_labels=("nervous",)), case]))
    assert section.tables[0].rows[0][:2] == ["SHAP, LIME", "–"]
