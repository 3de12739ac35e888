from dataclasses import replace

from tests.support.factories import make_case
from tests.support.parsed_html import ParsedHtml
from tests.support.synthetic_results import make_checked_case
from xai_core.domain.explanation import Explanation
from xai_core.domain.results import CaseResults
from xai_core.views.html.saliency import render_deletable_text_html, render_saliency_html


def find_word_classes(parsed, css_class):
    return {
        int(word["data-word"]): word["class"]
        for word in parsed.find_attributes("data-word")
        if css_class in word["class"].split()
    }


def test_render_saliency_html_preserves_text_and_marks_top_k_by_sign():
    case = make_case()
    parsed, shap = ParsedHtml(render_saliency_html(case, ["shap"], 10)), case.explanations["shap"]
    assert case.text in parsed.text
    assert find_word_classes(parsed, "top") == {
        index: f"word top {'supports' if shap.values[index] > 0 else 'opposes'}"
        for index in shap.get_top_indices(10)
    }
    assert len(parsed.find_attributes("data-card")) == len(case.features)


def test_render_saliency_html_with_negligible_values_has_no_color():
    case = make_case()
    negligible = Explanation(tuple(1e-6 * index for index in range(len(case.features))))
    case = replace(case, results=CaseResults(explanations={"lime": negligible}))
    parsed = ParsedHtml(render_saliency_html(case, ["lime"], 20))
    assert "No single word matters: the largest effect is" in parsed.text
    assert {word["style"][-6:] for word in parsed.find_attributes("data-word")} == {" 0.00)"}


def test_render_saliency_html_marks_unstable_features():
    case = make_checked_case()
    expected = case.findings["stability"].find_unstable_features(
        "lime", case.explanations["lime"], 10
    )
    parsed = ParsedHtml(render_saliency_html(case, ["lime"], 10))
    assert expected
    assert find_word_classes(parsed, "unstable").keys() == set(expected)


def test_render_saliency_html_labels_provisional_unavailable_and_pending_methods():
    case = make_case()
    results = CaseResults(
        explanations={"shap": Explanation(case.explanations["shap"].values, is_provisional=True)},
        unavailable={"occlusion": "The model has no mask token."},
    )
    html = render_saliency_html(replace(case, results=results), ["shap", "lime", "occlusion"], 20)
    text = ParsedHtml(html).text
    assert "SHAP provisional" in text
    assert "Not computed yet." in text
    assert "The model has no mask token." in text


def test_render_deletable_text_html_marks_every_occurrence():
    features = make_case("Tumour growth, then tumour.", methods=()).features
    parsed = ParsedHtml(render_deletable_text_html(features, {0}))
    assert parsed.text == features.text
    words = parsed.find_attributes("data-select")
    assert [word["data-select"] for word in words] == ["0", "1", "2", "0"]
    assert [word["class"] for word in words] == ["word deleted", "word", "word", "word deleted"]
