"""The Studies page's dialogs, and the Performance page's chart, case list and downloads."""

import csv
import io

import pytest
from playwright.sync_api import expect

from tests.support.files import write_table
from tests.support.page_actions import click_button, download_file
from tests.support.texts import make_abstracts, make_rows
from xai_core import api
from xai_core.analysis.accuracy import compute_study_confusion_matrix

CASE_ROWS = "tr[data-select]"


@pytest.fixture
def study(page, dashboard, tiny_directory):
    """A classified study, open in `page`."""
    design = api.Design(api.load_profile(model=tiny_directory, budget=16))
    study = api.run_study("ward", make_abstracts(15), design)
    page.goto(f"{dashboard.url}/performance")
    expect(page.locator(CASE_ROWS)).to_have_count(15)
    return study


def download_record_ids(page):
    content = download_file(page, "These cases as CSV")
    return [row["id"] for row in csv.DictReader(io.StringIO(content))]


def test_new_study_keeps_typed_name_and_runs_uploaded_file(page, dashboard, tmp_path):
    page.goto(f"{dashboard.url}/studies")
    click_button(page, "New study")
    name_field = page.get_by_role("textbox", name="Name")
    name_field.fill("spring audit")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("dialog").get_by_text("Upload", exact=True).first.click()
    chooser.value.set_files(write_table(tmp_path / "ward.csv", make_rows(5)))
    expect(page.get_by_text("Records with a label: 5 of 5.")).to_be_visible()
    expect(name_field).to_have_value("spring audit")
    click_button(page, "Estimate the time")
    page.get_by_role("button", name="Start").press("Enter")
    expect(page.get_by_role("button", name="Fit a risk model")).to_be_visible()
    assert api.open_study("spring audit").is_finished
    page.reload()
    click_button(page, "Final labels")
    rows = csv.DictReader(io.StringIO(download_file(page, "CSV")))
    assert [row["id"] for row in rows] == [row[0] for row in make_rows(5)]


def test_matrix_cell_click_filters_list_and_csv_after_reload(page, study):
    matrix = compute_study_confusion_matrix(study.summary)
    cell = matrix.most_common_error
    columns = [*matrix.class_keys, None]
    point_index = len(columns) * columns.index(cell[0]) + columns.index(cell[1])
    expected_cases = [case for case in study.cases if (case.true_label, case.label) == cell]
    point = page.locator(".scatterlayer .point").nth(point_index)
    point.hover(force=True)
    expect(page.locator(".hoverlayer").first).to_contain_text("called")
    point.click(force=True)
    expect(page.get_by_role("button", name="Review these cases")).to_be_visible()
    page.reload()
    expect(page.locator(CASE_ROWS)).to_have_count(len(expected_cases))
    assert download_record_ids(page) == [case.name for case in expected_cases]

    page.locator(CASE_ROWS).first.click()
    expect(page.get_by_text(f"Record {expected_cases[0].name}", exact=True)).to_be_visible()
    expect(page.get_by_role("button", name="Explain this case")).to_be_visible()
    expect(page.locator(".panels .plain-text")).to_have_text(expected_cases[0].text)


def test_csv_applies_search_that_is_typed_but_not_committed(page, study):
    for case in study.cases[2:4]:
        page.get_by_role("textbox", name="Search").fill(case.id)
        assert download_record_ids(page) == [case.name]
        expect(page.locator(f"{CASE_ROWS} a")).to_have_text([case.name])
