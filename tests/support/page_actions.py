"""User actions on a Playwright page."""

HEADLINE = "adjusted agreement of"  # appears once all five methods have finished


def click_button(page, name):
    page.get_by_role("button", name=name).last.click()


def select_tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()


def click_link(page, name):
    page.get_by_role("link", name=name).first.click()


def download_file(page, button_name):
    """Click the button `button_name`, and return the text of the file that it downloads."""
    with page.expect_download() as download:
        click_button(page, button_name)
    return download.value.path().read_text("utf-8-sig")


def enter_reviewer_name(page, name):
    field = page.get_by_role("textbox", name="Your name")
    field.fill(name)
    field.blur()


def get_case_id(page):
    """Return the case ID at the end of `page`'s URL."""
    return page.url.rpartition("case=")[2]
