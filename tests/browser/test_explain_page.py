"""The Explain page's charts, HTML components, downloads and browser history."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import submit_abstract
from tests.support.page_actions import (
    HEADLINE,
    click_button,
    download_file,
    get_case_id,
    select_tab,
)
from tests.support.texts import ABSTRACT, OTHER_ABSTRACT
from xai_core import api


@pytest.fixture
def case(page, dashboard):
    """ABSTRACT's case, pasted into `page` and explained."""
    page.goto(dashboard.url)
    submit_abstract(page, ABSTRACT)
    expect(page.get_by_text(HEADLINE)).to_be_visible()
    return api.open_case(get_case_id(page))


def test_word_and_heatmap_clicks_show_values_of_stored_case(page, case):
    label_name = case.profile.taxonomy.get_display_name(case.prediction.displayed_label)
    expect(page.locator(".verdict h2")).to_contain_text(label_name)
    page.get_by_role("radio", name="Side by side").click()
    expect(page.locator(".panels .text")).to_have_text([ABSTRACT] * 5)
    page.locator(".panels .word", has_text="chemotherapy").first.click()
    feature_index = case.features.names.index("chemotherapy")
    ranks = [
        str(explanation.indices_by_magnitude.index(feature_index) + 1)
        for explanation in case.explanations.values()
    ]
    expect(page.locator(".card:visible td:last-child")).to_have_text(ranks)
    page.keyboard.press("Escape")
    expect(page.locator(".card:visible")).to_have_count(0)

    for point_index, title, first_method, second_method in [
        (4, "LIME and Occlusion", "lime", "occlusion"),
        (2, "SHAP and Input × Gradient", "shap", "input_x_gradient"),
    ]:
        cell = page.locator(".scatterlayer .point").nth(point_index)
        cell.hover(force=True)
        expect(page.locator(".hoverlayer").first).to_contain_text(title)
        cell.click(force=True)
        expect(page.get_by_role("heading", name=title)).to_be_visible()
        words = page.locator(".chips.shared .word").all_inner_texts()
        expected_words = {*case.top(first_method)} & {*case.top(second_method)}
        assert {word.casefold() for word in words} == expected_words


def test_back_and_reload_restore_case_and_draft(page, case):
    headline = page.get_by_text(HEADLINE).inner_text()
    click_button(page, "Options")
    page.get_by_role("slider").press("ArrowLeft")
    page.keyboard.press("Escape")
    expect(page.get_by_role("tab", name="Top-19 overlap")).to_be_visible()
    submit_abstract(page, OTHER_ABSTRACT)
    expect(page.get_by_text("Too short to judge")).to_be_visible()
    page.go_back()
    expect(page.locator(".panels .text")).to_have_text(ABSTRACT)
    expect(page.get_by_role("textbox", name="Abstract")).to_have_value(ABSTRACT)
    page.reload()
    expect(page.get_by_text(HEADLINE)).to_have_text(headline)
    expect(page.get_by_role("textbox", name="Abstract")).to_have_value(ABSTRACT)


def test_back_and_reload_restore_unit(page, case):
    page.get_by_role("radio", name="Concepts").press("Enter")
    run_button = page.get_by_role("button", name="Run on concepts")
    expect(run_button).to_be_visible()
    page.locator(".panels .word", has_text="cholangiocarcinoma").click()
    expect(page.locator(".card:visible").get_by_role("link")).to_have_text("Cholangiocarcinoma")
    page.reload()
    expect(run_button).to_be_visible()
    page.go_back()
    expect(page.get_by_role("tab", name="Top-20 overlap")).to_be_visible()


def test_word_deletion_shows_new_scores_in_page_and_report(page, case):
    page.get_by_text("Look deeper").click()
    select_tab(page, "What if")
    page.locator(".deletable-text .word", has_text="Tumour").first.click()
    expect(page.locator(".deleted")).to_have_count(2)
    section = page.locator(".section-content", has_text="With the change, the label").first
    expect(section).to_be_visible()
    expected_score = api.what_if(case, ["tumour"]).prediction.scores["neoplasms"]
    expect(section).to_contain_text(f"{expected_score:.3f}")
    assert "With the change" in download_file(page, "Report")


def test_uploaded_record_with_markup_is_shown_literally(page, dashboard, tmp_path):
    text = "p<0.05, a<b, TERT & <script> $50,000 vs $20,000; HLA-B*57:01; :red[x]"
    (tmp_path / "mine.tsv").write_text(f"id\tabstract\n<i>A</i>\t{text}\n")
    page.goto(dashboard.url)
    click_button(page, "Open a file")
    page.locator("input[type=file]").set_input_files(tmp_path / "mine.tsv")
    click_button(page, "Explain this one")
    expect(page.get_by_text("Too short to judge")).to_be_visible()
    expect(page.get_by_role("button", name="Explain this one")).to_be_hidden()
    expect(page.get_by_text("Record <i>A</i>")).to_be_visible()
    expect(page.locator(".panels .text")).to_have_text(text)
    select_tab(page, "SHAP waterfall")
    expect(page.locator(".ytick", has_text="50,000")).to_be_visible()
    expect(page.locator(".katex, .view i, .view script")).to_have_count(0)
    (tmp_path / "report.html").write_text(download_file(page, "Report"), "utf-8")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".panels .text")).to_have_text([text] * 5)
