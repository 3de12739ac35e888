"""The Review page's shortcuts, downloads and report, and a restart of the server."""

import csv
import io
import json
import re
import shutil
from dataclasses import replace

from playwright.sync_api import expect

from tests.support.browser import submit_abstract
from tests.support.page_actions import (
    HEADLINE,
    click_button,
    click_link,
    download_file,
    enter_reviewer_name,
    select_tab,
)
from tests.support.texts import ABSTRACT, make_abstracts
from xai_core import api

NOTE = "=1+1 <b>bold</b> $5 or $6 :red[x]"
# All keys are dispatched in one task, so that no rerun can finish between them.
PRESS_KEYS = """(keys) => [...keys].forEach(
    (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true})))"""


def press_shortcut(page, key):
    expect(page.locator("body")).to_have_attribute("data-review-state", "ready")
    page.keyboard.press(key)


def expect_case(page, case):
    expect(page.get_by_text(f"Case {case.id}")).to_be_visible()


def test_pasted_case_is_flagged_decided_by_shortcut_and_exported(page, dashboard):
    page.goto(dashboard.url)
    submit_abstract(page, ABSTRACT)
    expect(page.get_by_text(HEADLINE)).to_be_visible()
    click_button(page, "Flag for review")
    enter_reviewer_name(page, "first")
    page.get_by_role("textbox", name="What is doubtful?").fill(NOTE)
    click_button(page, "Flag it")
    expect(page.locator(".verdict")).to_contain_text(f"Flagged by first: {NOTE}")

    click_link(page, "Review")
    expect(page.get_by_text("0 of 1 flagged cases decided")).to_be_visible()
    expect(page.locator(".panels .text")).to_have_text(ABSTRACT)
    note_field = page.get_by_role("textbox", name="Note")
    note_field.press_sequentially("yes and no")  # y, e, a and n are also shortcuts
    note_field.press("Escape")
    expect(note_field).not_to_be_focused()
    press_shortcut(page, "a")
    expect(page.get_by_text("Recorded: Marked ambiguous.")).to_be_visible()
    expect(note_field).to_be_empty()

    select_tab(page, "Log")
    rows = list(csv.DictReader(io.StringIO(download_file(page, "Export CSV"))))
    assert [row["action"] for row in rows] == ["flag", "ambiguous"]
    assert [row["note"] for row in rows] == [f"'{NOTE}", "yes and no"]
    decision = json.loads(download_file(page, "Export JSON").splitlines()[1])
    assert decision["seen"]["text"] == ABSTRACT


def test_shortcuts_decide_only_displayed_case_and_reload_keeps_location(
    page, dashboard, tiny_profile
):
    study = api.run_study("ward", make_abstracts(3), api.Design(tiny_profile))
    for case in study.cases:
        api.flag(case.id, "first")
    first_case, second_case, third_case = (item.case for item in api.review_queue("ward"))
    page.set_viewport_size({"width": 1366, "height": 768})
    page.goto(f"{dashboard.url}/review?study=ward")
    enter_reviewer_name(page, "second")
    select_tab(page, "Queue")
    page.locator("tr[data-select]").last.click()
    expect_case(page, third_case)
    expect(page.locator(".review-text")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("textbox", name="Note")).to_be_in_viewport(ratio=1)

    expect(page.locator("body")).to_have_attribute("data-review-state", "ready")
    page.evaluate(PRESS_KEYS, "n3")
    expect(page.get_by_text("The key 3 came before the case was open")).to_be_visible()
    expect_case(page, first_case)
    expect(page.locator("body")).to_have_attribute("data-review-state", "ready")
    page.evaluate(PRESS_KEYS, "aa")
    expect_case(page, second_case)

    page.reload()
    expect_case(page, second_case)
    page.goto(f"{dashboard.url}/review")
    expect_case(page, second_case)
    assert "second" not in page.url
    press_shortcut(page, "e")
    expect(page.get_by_text(f"Case {second_case.name}. Recorded: Escalated.")).to_be_visible()
    select_tab(page, "Log")
    page.get_by_role("row", name="Marked ambiguous").click()
    expect_case(page, first_case)
    entries = api.review_log()[3:]
    assert [entry.case_id for entry in entries] == [first_case.id, second_case.id]
    assert [entry.reviewer for entry in entries] == ["second", "second"]


def test_open_tab_is_blinded_on_focus_and_cookie_keeps_reviewer(page, dashboard, tiny_profile):
    study = api.run_study("ward", make_abstracts(2), api.Design(tiny_profile))
    page.goto(f"{dashboard.url}/review?study=ward&case={study.cases[0].id}")
    expect(page.locator("body")).to_have_attribute("data-review-state", "ready")
    api.draw_sample("ward", 2, ["Zoë; x=1"])
    page.evaluate("window.dispatchEvent(new Event('focus'))")
    expect(page.get_by_role("heading", name="Who are you?")).to_be_visible()
    page.evaluate("delete document.body.dataset.reviewState")  # left by the previous key handler
    click_button(page, "I am Zoë; x=1")
    expect(page.get_by_text("0 of 2 decided")).to_be_visible()
    press_shortcut(page, "3")
    expect(page.get_by_text("1 of 2 decided")).to_be_visible()
    page.reload()
    press_shortcut(page, "u")
    expect(page.get_by_text("0 of 2 decided")).to_be_visible()
    assert [entry.reviewer for entry in api.review_log()] == ["Zoë; x=1"] * 2


def test_new_server_without_cache_shows_history_and_report_works_offline(
    page, start_server, xsmall_profile, fast_lime, home, tmp_path
):
    case = api.explain(ABSTRACT, replace(xsmall_profile, budget=16))
    api.flag(case.id, "first", NOTE)
    shutil.rmtree(home / "cache")
    report_path = tmp_path / "report.html"
    with start_server() as server:
        page.goto(f"{server.url}/review?case={case.id}")
        expect(page.locator(".verdict h2")).to_contain_text("Neoplasms")
        expect(page.get_by_role("cell", name=NOTE)).to_be_visible()
        report_path.write_text(download_file(page, "Report"), "utf-8")
        enter_reviewer_name(page, "second")
        click_button(page, "Ambiguous")
        expect(page.get_by_text("Recorded: Marked ambiguous.")).to_be_visible()
        page.goto("about:blank")
    assert api.review_log()[-1].action == "ambiguous"  # the server has been killed

    page.context.set_offline(True)
    page.goto(report_path.as_uri())
    expect(page.locator(".js-plotly-plot .main-svg .xtick").first).to_be_visible()
    page.locator(".panels .word").first.click()
    expect(page.locator(".card:visible")).to_contain_text("Tumour")
    page.emulate_media(media="print")
    expect(page.locator(".panels .text:visible")).to_have_text([ABSTRACT] * 5)
    expect(page.get_by_role("cell", name=NOTE)).to_be_visible()
    pdf = page.pdf(outline=True, tagged=True)
    headings = set(re.findall(rb"/Title \(([^)]*)\)", pdf))
    assert headings >= {b"Decisions", b"SHAP", b"LIME", b"Occlusion", b"Do the methods agree?"}
