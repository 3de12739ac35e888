from dataclasses import replace

import pytest
from markupsafe import Markup

from tests.support.factories import make_case
from tests.support.parsed_html import ParsedHtml
from tests.support.synthetic_results import MARKUP
from xai_core.domain.flags import Flag
from xai_core.services.profiles import load_profile
from xai_core.views.figures.waterfall import plot_waterfall
from xai_core.views.html.overlap import render_overlap_html, render_pair_html
from xai_core.views.html.prediction import render_hypotheses_html, render_prediction_html
from xai_core.views.html.saliency import (
    render_deletable_text_html,
    render_saliency_html,
    render_text_html,
)
from xai_core.views.html.sections import render_section_html, render_table_html
from xai_core.views.sections.base import Section, Table

TABLE = Table([MARKUP] * 3, [[MARKUP] * 3], text_column_count=2, row_case_ids=[MARKUP])
RENDERERS = {
    "prediction": lambda case: render_prediction_html(case, [Flag("by_person", MARKUP)], None),
    "hypotheses": render_hypotheses_html,
    "saliency": lambda case: render_saliency_html(case, ["shap", "occlusion"], 20),
    "text": render_text_html,
    "deletable_text": lambda case: render_deletable_text_html(case.features, {0}),
    "overlap": lambda case: render_overlap_html(case, 20),
    "pair": lambda case: render_pair_html(case, "shap", "lime", 20),
    "table": lambda _: render_table_html(TABLE),
    "section": lambda _: render_section_html(
        Section(MARKUP, MARKUP, [TABLE], note=MARKUP, warning=MARKUP)
    ),
}


@pytest.fixture
def case():
    """A case with markup in its text, its class name and its hypothesis."""
    profile = load_profile()
    first_class, *other_classes = profile.taxonomy.classes
    classes = (replace(first_class, name=MARKUP, hypotheses=(MARKUP,)), *other_classes)
    profile = replace(profile, taxonomy=replace(profile.taxonomy, classes=classes))
    return make_case(MARKUP, profile=profile, methods=("shap", "lime"))


@pytest.mark.parametrize("render_html", RENDERERS.values(), ids=RENDERERS)
def test_renderer_escapes_markup(case, render_html):
    html = render_html(case)
    assert isinstance(html, Markup)
    assert MARKUP in ParsedHtml(html).text
    assert {"i", "script"}.isdisjoint(ParsedHtml(html).tags)


def test_render_table_html_escapes_attributes():
    parsed = ParsedHtml(render_table_html(TABLE))
    assert parsed.find_attributes("data-select") == [{"data-select": MARKUP}]
    assert parsed.find_attributes("href") == [{"href": f"?case={MARKUP}"}]


def test_plot_waterfall_escapes_class_name(case):
    parsed = ParsedHtml(plot_waterfall(case, 20).layout.xaxis.title.text)
    assert MARKUP in parsed.text
    assert parsed.tags == []
