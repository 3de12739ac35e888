"""What an assigned reviewer, a visitor with no name and everyone else can reach."""

import json
from pathlib import Path

import pytest
from streamlit.runtime.pages_manager import PagesManager

from tests.support.storage import get_database_path
from xai_core import api
from xai_core.access.identity import Identity
from xai_core.domain.user import PermissionDeniedError, Role
from xai_core.ui import authentication

PAGES = {path.stem for path in (Path(__file__).parents[3] / "pages").glob("*.py")}
NOTE = "an opinion of b"


@pytest.fixture(autouse=True)
def navigation(monkeypatch):
    """Run pages through the navigation, as the server does. AppTest would run them directly."""
    monkeypatch.setattr(PagesManager, "is_pages_directory_enabled", False)


@pytest.fixture
def sample(study):
    """Two cases assigned to `a` and `b`, of which `b` has decided the first."""
    cases = [item.case for item in api.draw_sample("ward", 2, ["a", "b"])]
    api.decide(cases[0].id, "b", "cardiovascular", NOTE)
    return cases


@pytest.fixture
def open_as(open_tab):
    def open_page_as(reviewer, page="review", **query_params):
        tab = open_tab("about")
        tab.app.session_state.reviewer = reviewer
        tab.open_page(page, **query_params)
        return tab

    return open_page_as


def list_button_labels(tab):
    return [button.label for button in (*tab.app.button, *tab.app.get("download_button"))]


@pytest.mark.parametrize("page", sorted(PAGES - {"about", "review"}))
def test_page_shows_assigned_reviewer_only_notice(open_as, sample, page):
    tab = open_as(" A ", page, study="ward", case=sample[0].id)
    assert tab.text.strip().splitlines() == [
        "Finish your blind review first",
        "This page could show labels that you must not see yet. Cases left: 2.",
        "Reviewing as A",
    ]
    assert list_button_labels(tab) == ["Change reviewer"]


@pytest.mark.parametrize("page", sorted(PAGES - {"about"}))
def test_page_asks_visitor_without_name_who_they_are(open_tab, sample, page):
    tab = open_tab(page, study="ward", case=sample[0].id)
    assert tab.app.title[0].value == "Who are you?"
    assert list_button_labels(tab) == ["I am a", "I am b", "Continue"]


def test_name_prompt_leads_to_blind_screen_or_to_page(open_tab, sample):
    tab = open_tab("review", study="ward")
    tab.click_button("I am a")
    assert "Blind review of ward: 0 of 2 decided" in tab.text
    tab.click_button("Change reviewer")
    tab.get_widget("text_input", "Your name").set_value("c")
    tab.click_button("Continue")
    assert tab.get_widget("text_input", "Your name").value == "c"
    assert tab.app.tabs


def test_blind_screen_shows_only_text_and_all_verdicts(open_as, sample):
    tab = open_as("a", study="ward", mode="adjudicate", case=sample[1].id)
    tab.set_containers(review_tab="Log")
    class_names = [category.name for category in sample[0].profile.taxonomy.classes]
    assert sample[0].text in tab.text
    assert [name for name in (*class_names, NOTE, "risk") if name in tab.text] == []
    assert "<span" not in tab.get_component_data("saliency")["html"]
    assert list_button_labels(tab) == [
        *("Change reviewer", *class_names, "No category fits", "Ambiguous", "Escalate"),
        "Cancel the undecided part",
    ]


def test_blind_decision_is_acknowledged_neutrally_and_can_be_undone(application, open_as, sample):
    tab = open_as("a")
    label_name = sample[0].profile.taxonomy.get_display_name(sample[0].label)
    tab.get_widget("text_area", "Note").set_value("mine")
    tab.click_button(label_name)
    assert f"Recorded: {label_name}, for “{sample[0].text[:20]}" in tab.text
    assert "1 of 2 decided" in tab.text
    assert list(application.reviews.iter_entries())[-1].snapshot["blind"] is True
    tab.click_button("Undo")
    assert sample[0].text in tab.text
    assert tab.get_widget("text_area", "Note").value == "mine"


def test_last_blind_decision_is_final_once_any_tab_shows_labels(application, open_as, sample):
    tab = open_as("b")
    tab.click_button("Ambiguous")
    assert "Your blind review is finished" in tab.text
    open_as("B", "performance", study="ward")
    tab.click_button("Undo")
    assert "That decision is final" in tab.text
    assert application.samples.list_assignments("b") == []


def test_blind_decision_from_outdated_tab_is_not_recorded(open_as, sample):
    first_tab, second_tab = open_as("a"), open_as("a")
    first_tab.click_button("Ambiguous")
    second_tab.click_button("Escalate")
    assert [entry.action for entry in api.review_log()[1:]] == ["ambiguous"]


def test_unassigned_visitor_can_neither_decide_nor_read_decisions(open_as, sample):
    tab = open_as("c", study="ward", case=sample[0].id)
    assert "This case is under blind review, and awaits a." in tab.text
    assert tab.list_widgets("button", "Ambiguous") == []
    assert NOTE not in tab.text + tab.download_file("Report")
    tab.set_containers(review_tab="Log")
    assert "Withheld until the blind review ends" in tab.text
    assert NOTE not in tab.text + tab.download_file("Export CSV")
    assert json.loads(tab.download_file("Export JSON"))["label"] is None
    api.decide(sample[0].id, "a", "nervous")
    tab.run()
    assert NOTE in tab.text


@pytest.mark.parametrize("reviewer", ["a", "c"])
def test_page_opened_before_assignment_records_no_decision(open_as, study, reviewer):
    tab = open_as(reviewer, study="ward", case=study.cases[0].id)
    api.draw_sample("ward", len(study.cases), ["a"])
    tab.click_button("Confirm")
    assert api.review_log() == []


@pytest.mark.parametrize("reviewer", ["a", ""])
def test_download_prepared_before_assignment_is_refused(open_as, study, reviewer):
    tab = open_as(reviewer, study="ward", case=study.cases[0].id)
    api.draw_sample("ward", 1, ["a"])
    with pytest.raises(PermissionDeniedError, match="blind review"):
        tab.download_file("Report")


def test_cancelling_sample_requires_manage_study(application, open_tab, sample, monkeypatch):
    def set_role(role):
        monkeypatch.setattr(authentication, "get_identity", lambda: Identity("a", role))

    set_role(Role.ADJUDICATOR)
    tab = open_tab("review")
    set_role(Role.REVIEWER)
    tab.click_button("Cancel the undecided part")
    assert "The adjudicator role is required" in tab.text
    assert tab.list_widgets("button", "Cancel") == []
    set_role(Role.ADJUDICATOR)
    tab.run()
    tab.click_button("Cancel the undecided part")
    assert "Cases removed from the sample of ward: 2." in tab.text
    assert application.samples.list_blind_ids() == set()


def test_explain_page_runs_with_damaged_database(open_tab, study, home):
    get_database_path(home).write_bytes(b"damaged" * 1000)
    assert open_tab("explain").list_widgets("text_area", "Abstract")
