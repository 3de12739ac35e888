import re

import pytest

from tests.support.concept_cases import CARDIAC_ABSTRACT
from tests.support.parsed_html import ParsedHtml
from tests.support.synthetic_results import make_checked_case
from xai_core import api
from xai_core.analysis.concepts import sum_word_explanations
from xai_core.checks.registry import CHECKS
from xai_core.text.concepts.vocabulary import get_mesh_credit
from xai_core.text.segmentation import segment_text
from xai_core.views import report_document
from xai_core.views.figures.waterfall import plot_waterfall
from xai_core.views.sections.checks import build_check_section
from xai_core.views.terminal import format_case_text
from xai_core.views.units import get_short_names, substitute_unit


def test_substitute_unit_keeps_case_and_number():
    message = "Words: a word’s wording"
    assert substitute_unit(message, "concept") == "Concepts: a concept’s wording"


def test_get_short_names_numbers_and_truncates_sentences():
    names = get_short_names(segment_text(CARDIAC_ABSTRACT, "sentence"))
    assert names[1:3] == ["(2) We followed 200 patients with…", "(3) No stroke occurred."]


@pytest.mark.parametrize(
    ("text", "unit", "heading"),
    [
        (CARDIAC_ABSTRACT, "concept", "Top 5 concepts for"),
        (CARDIAC_ABSTRACT, "sentence", "Top 3 sentences for"),
        ("A stroke happened yesterday.", "concept", "Top 1 concept for"),
        ("A stroke happened. It was mild.", "sentence", "Top 2 sentences for"),
    ],
    ids=["concepts", "sentences", "one_concept", "two_sentences"],
)
def test_terminal_text_and_report_use_noun_of_unit(fake_profile, monkeypatch, text, unit, heading):
    monkeypatch.setattr(report_document, "get_plotlyjs", str)
    case = api.explain(text, fake_profile, unit=unit, checks=CHECKS)
    terminal_text = format_case_text("r1", case)
    report = re.sub(
        r"(?s)<(style|script type=\"module\").*?</(style|script)>", "", api.case_report(case)
    )
    report_text = ParsedHtml(report).text
    assert heading in terminal_text
    assert re.findall(r".*\b(?:[Ww]ords?|Top-20|nan)\b.*", terminal_text + report_text) == []
    assert get_mesh_credit() in report_text


def test_plot_waterfall_of_summed_concepts_ends_at_total_of_words():
    case = make_checked_case(text=CARDIAC_ABSTRACT)
    figure, shap = plot_waterfall(sum_word_explanations(case), 5), case.explanations["shap"]
    assert figure.data[0].x[-1] == pytest.approx(shap.base + sum(shap.values))
    assert figure.layout.yaxis.ticktext[-2] == "All other text"


def test_patterns_section_names_concepts_of_its_words():
    section = build_check_section(make_checked_case(text=CARDIAC_ABSTRACT), "patterns")
    assert section.tables[0].rows[0][1].endswith("The concepts involved: Aspirin.")
