from tests.support.factories import make_case
from tests.support.parsed_html import ParsedHtml
from xai_core.views.html.overlap import render_overlap_html, render_pair_html


def list_indices(parsed, attribute):
    return [int(element[attribute]) for element in parsed.find_attributes(attribute)]


def test_render_overlap_html_sorts_words_by_method_count():
    case = make_case()
    top_sets = [explanation.get_top_indices() for explanation in case.explanations.values()]
    indices = list_indices(ParsedHtml(render_overlap_html(case, 20)), "data-word")
    method_counts = [sum(index in top_set for top_set in top_sets) for index in indices]
    assert method_counts == sorted(method_counts, reverse=True)
    assert sum(method_counts) == 100


def test_render_pair_html_lists_union_once_with_cards():
    case = make_case()
    parsed = ParsedHtml(render_pair_html(case, "shap", "lime", 10))
    union = {
        *case.explanations["shap"].get_top_indices(10),
        *case.explanations["lime"].get_top_indices(10),
    }
    assert sorted(list_indices(parsed, "data-word")) == sorted(union)
    assert list_indices(parsed, "data-card") == sorted(union)
    assert f"Jaccard {case.agreement(10).pairs['shap', 'lime']:.2f}:" in parsed.text
