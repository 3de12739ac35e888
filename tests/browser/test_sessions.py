"""Several tabs on one server."""

from playwright.sync_api import expect

from tests.support.browser import submit_abstract
from tests.support.files import read_all_bytes
from tests.support.page_actions import HEADLINE, click_button, enter_reviewer_name, get_case_id
from tests.support.texts import ABSTRACT, make_rows
from xai_core import api


def test_concurrent_users_each_get_own_result(context, dashboard):
    # No other test uses these texts, whose finished jobs the shared server keeps in memory.
    texts = [text for _, text, _ in make_rows(3, word_count=30)]
    pages = [context.new_page() for _ in texts]
    for page in pages:
        page.goto(dashboard.url)
        expect(page.get_by_text("An audit aid")).to_be_visible()
    for page, text in zip(pages, texts, strict=True):
        submit_abstract(page, text)
    for page, text in zip(pages, texts, strict=True):
        expect(page.get_by_text(HEADLINE)).to_be_visible()
        expect(page.locator(".panels .text")).to_have_text(text)
        case = api.open_case(get_case_id(page))
        assert case.text == text
        scores = [f"{score:.3f}" for score in case.prediction.scores.values()]
        expect(page.locator(".scores .number")).to_have_text(scores)


def test_erasure_in_second_tab_empties_first_tab_on_rerun(page, context, dashboard):
    page.goto(dashboard.url)
    submit_abstract(page, ABSTRACT)
    expect(page.get_by_text(HEADLINE)).to_be_visible()
    review_page = context.new_page()
    review_page.goto(f"{dashboard.url}/review?case={get_case_id(page)}")
    enter_reviewer_name(review_page, "auditor")
    click_button(review_page, "Erase")
    click_button(review_page, "Erase it")
    expect(review_page.get_by_text("The case is erased.")).to_be_visible()

    page.get_by_role("radio", name="Side by side").click()
    expect(page.get_by_text("has been erased")).to_be_visible()
    expect(page.get_by_role("textbox", name="Abstract")).to_be_empty()
    expect(page.get_by_text("cholangiocarcinoma")).to_have_count(0)
    assert b"cholangiocarcinoma" not in read_all_bytes(dashboard.home)
