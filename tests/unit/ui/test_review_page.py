import csv
import io
import json
import re
from collections import Counter

import pytest

from tests.support.texts import ABSTRACT
from xai_core import api
from xai_core.access.identity import Identity
from xai_core.domain.user import Role
from xai_core.ui import authentication

NOTE = "=1+1 <b>bold</b> $5 or $6 :red[x]"


@pytest.fixture
def open_review(open_tab):
    def open_as_reviewer(reviewer, **query_params):
        tab = open_tab("review", **query_params)
        tab.set_value("text_input", "Your name", reviewer)
        return tab

    return open_as_reviewer


@pytest.fixture
def queue(study):
    """Three flagged cases of `study`, in the order of its queue."""
    for case in study.cases[:3]:
        api.flag(case.id, "first")
    return [item.case for item in api.review_queue("ward")[:3]]


@pytest.fixture
def disputed_case(study):
    case = study.cases[0]
    api.decide(case.id, "first", "nervous", "About nerves.")
    api.decide(case.id, "second", "digestive", "About the gut.")
    return case


def get_case_id(tab):
    return tab.app.query_params["case"]


def set_role(monkeypatch, role):
    monkeypatch.setattr(authentication, "get_identity", lambda: Identity("user", role))


def download_log_rows(tab):
    content = tab.download_file("Export CSV").removeprefix("\ufeff")
    return list(csv.DictReader(io.StringIO(content)))


def test_decision_records_note_patterns_and_snapshot(open_review, case):
    api.flag(case.id, "first", NOTE)
    tab = open_review("first")
    assert "0 of 1 flagged cases decided" in tab.text
    tab.click_button("Look for failure patterns")
    tab.finish_jobs()
    pattern = api.open_case(case.id).patterns[0]
    tab.app.segmented_control(key=f"{pattern.key}-{case.id}").set_value("Reject")
    tab.get_widget("text_area", "Note").set_value("yes and no")
    tab.click_button("Ambiguous")
    assert "Recorded: Marked ambiguous." in tab.text
    assert "1 of 1 flagged cases decided" in tab.text
    assert tab.get_widget("text_area", "Note").value == ""
    tab.set_containers(review_tab="Log")
    rows = download_log_rows(tab)
    assert [row["action"] for row in rows] == ["flag", "ambiguous"]
    assert [row["note"] for row in rows] == [f"'{NOTE}", "yes and no"]
    decision = json.loads(tab.download_file("Export JSON").splitlines()[1])
    assert decision["seen"]["text"] == ABSTRACT
    assert decision["patterns"] == {pattern.key: False}


def test_decision_without_reviewer_name_is_rejected(open_tab, case):
    tab = open_tab("review", case=case.id)
    tab.click_button("Ambiguous")
    assert "reviewer's name" in tab.text
    assert api.review_log() == []


def test_second_reviewer_with_other_verdict_creates_dispute(open_review, case):
    api.decide(case.id, "first", "ambiguous", "yes and no")
    tab = open_review("second", case=case.id)
    assert "yes and no" in tab.text
    tab.click_button("No category fits")
    assert "Reviewers disagree on it." in tab.text
    tab.set_containers(review_tab="Log")
    rows = download_log_rows(tab)
    assert [row["reviewer"] for row in rows] == ["first", "second"]
    assert [row["action"] for row in rows] == ["ambiguous", "correct"]


def test_verify_log_counts_erased_entries(open_tab, case):
    api.flag(case.id, "first")
    api.decide(case.id, "second", "ambiguous")
    api.erase(case.id, "second")
    tab = open_tab("review")
    tab.set_containers(review_tab="Log")
    tab.click_button("Verify the log")
    assert "Entries: 3; with contents erased: 2" in tab.text


def test_decision_records_whether_true_label_was_shown(open_review, study):
    for case in study.cases[:2]:
        api.flag(case.id, "first")
    tab = open_review("second", study="ward")
    assert "On record:" not in tab.text
    tab.click_button("Confirm")
    tab.click_button("Previous")
    assert "On record:" in tab.text
    tab.click_button("Next")
    assert "On record:" not in tab.text
    tab.click_button("Show the label on record")
    assert "On record:" in tab.text
    tab.click_button("Escalate")
    assert "Recorded: Escalated." in tab.text
    blind_entry, informed_entry = api.review_log()[2:]
    assert {blind_entry.case_id, informed_entry.case_id} == {case.id for case in study.cases[:2]}
    assert blind_entry.action == "confirm"
    assert blind_entry.annotation.saw_true_label is False
    assert informed_entry.annotation.saw_true_label is True


def test_most_common_error_is_reviewed_to_its_end(open_tab, study):
    cells = {case.id: (case.true_label, case.label) for case in study.cases}
    error_counts = Counter(cell for cell in cells.values() if cell[0] != cell[1])
    case_count = max(error_counts.values())
    tab = open_tab("performance", study="ward")
    tab.click_button("The commonest error")
    tab.click_button("Review these cases")
    tab.set_value("text_input", "Your name", "auditor")
    for decided_count in range(1, case_count + 1):
        tab.click_button("Ambiguous")
        assert f"{decided_count} of {case_count} cases in this cell" in tab.text
    assert "Nothing more is waiting" in tab.text
    tab.set_containers(review_tab="Log")
    rows = download_log_rows(tab)
    (cell,) = {cells[row["case"]] for row in rows}
    assert error_counts[cell] == case_count
    assert len({row["case"] for row in rows}) == case_count
    assert {row["saw_true_label"] for row in rows} == {"True"}


def test_queue_filters_select_by_status_flag_and_search(open_tab, study):
    api.flag(study.cases[3].id, "first")
    tab = open_tab("review", study="ward")
    tab.set_containers(review_tab="Queue")
    tab.set_value("pills", "Status", [])
    assert "15 listed" in tab.text
    tab.set_value("text_input", "Search", "r7")
    assert "1 listed" in tab.text
    tab.set_value("pills", "Flag", ["by_person"])
    assert "0 listed" in tab.text


def test_flag_rules_preview_percentile_until_saved(open_tab, study):
    tab = open_tab("review", study="ward")
    tab.set_containers(review_tab="Flag rules")
    assert "Uncalibrated" in tab.text
    tab.set_value("slider", "Flag the lowest", 19)
    assert "the lowest 19%" in tab.text
    assert api.agreement_rule(study.profile).percentile == 20
    tab.click_button("Save for all reviewers")
    assert tab.get_widget("button", "Save for all reviewers").disabled
    assert api.agreement_rule(study.profile).percentile == 19


def test_case_in_two_studies_shows_record_of_selected_study(open_tab, profile):
    for name, label in (("first", "nervous"), ("second", "digestive")):
        abstracts = [api.Abstract(f"{name}-1", ABSTRACT, (label,))]
        (case,) = api.run_study(name, abstracts, api.Design(profile)).cases
    tab = open_tab("review", study="second", case=case.id)
    tab.click_button("Show the label on record")
    assert tab.app.subheader[0].value == r"second\-1"
    assert "On record: **Digestive" in tab.text


def test_log_pages_list_newest_entry_first(open_tab, case):
    for number in range(1, 23):
        api.flag(case.id, "first", f"note-{number}")
    tab = open_tab("review")
    tab.set_containers(review_tab="Log")
    assert re.findall(r"note-(\d+)", tab.text) == [str(number) for number in range(22, 2, -1)]
    tab.app.pagination[0].set_value(2)
    tab.run()
    assert re.findall(r"note-(\d+)", tab.text) == ["2", "1"]


def test_decision_names_its_case_opens_next_and_can_be_undone(open_review, queue):
    tab = open_review("second", study="ward")
    tab.get_widget("text_area", "Note").set_value("unsure")
    tab.click_button("Ambiguous")
    assert f"Case {queue[0].name}. Recorded: Marked ambiguous." in tab.text
    assert get_case_id(tab) == queue[1].id
    tab.click_button("Undo")
    assert get_case_id(tab) == queue[0].id
    assert tab.get_widget("text_area", "Note").value == "unsure"
    assert api.review_queue("ward")[0].decisions == {}


def test_previous_returns_to_decided_case_and_keeps_typed_note(open_review, queue):
    tab = open_review("second", study="ward")
    tab.click_button("Ambiguous")
    tab.set_value("text_area", "Note", "draft")
    tab.click_button("Next")
    assert tab.get_widget("text_area", "Note").value == ""
    tab.click_button("Previous")
    assert tab.get_widget("text_area", "Note").value == "draft"
    tab.click_button("Previous")
    assert get_case_id(tab) == queue[0].id
    tab.click_button("Withdraw my decision")
    assert api.review_log()[-1].action == "undo"


def test_button_of_case_already_left_records_nothing(open_review, queue):
    tab = open_review("second", study="ward")
    tab.app.session_state.review_state.set_case(queue[1].id)  # Next has run, but is not displayed
    tab.click_button("Ambiguous")
    assert f"Nothing was recorded: you had left the case {queue[0].name}." in tab.text
    assert len(api.review_log()) == len(queue)


def test_repeated_verdict_on_last_case_is_recorded_once(open_review, case):
    tab = open_review("first", case=case.id)
    tab.click_button(case.profile.taxonomy.get_display_name(case.label))
    tab.click_button("Confirm")
    assert [entry.action for entry in api.review_log()] == ["confirm"]


def test_two_reviewers_get_different_cases_and_link_reports_claim(open_review, queue):
    assert get_case_id(open_review("a", study="ward")) == queue[0].id
    second_tab = open_review("b", study="ward")
    assert get_case_id(second_tab) == queue[1].id
    assert "Another reviewer" not in second_tab.text
    second_tab.open_page("review", study="ward", case=queue[0].id)
    assert "Another reviewer has this case open." in second_tab.text


def test_case_claimed_before_name_is_entered_is_replaced(application, open_tab, queue):
    tab = open_tab("review", study="ward")
    application.reviews.claim_case("a", queue[0].id)
    tab.set_value("text_input", "Your name", "b")
    assert get_case_id(tab) == queue[1].id


def test_page_without_parameters_restores_study_and_existing_case(open_review, queue):
    tab = open_review("second", study="ward", case=queue[2].id)
    tab.open_page("review")
    assert tab.app.query_params == {"study": "ward", "case": queue[2].id}
    api.erase(queue[2].id, "first")
    tab.open_page("review")
    assert tab.app.query_params == {"study": "ward", "case": queue[0].id}


def test_erasure_opens_next_case_only_on_request(open_review, queue):
    tab = open_review("second", study="ward")
    tab.click_button("Erase")
    tab.click_button("Erase it")
    assert "The case is erased." in tab.text
    assert tab.list_widgets("button", "Erase") == []
    tab.click_button("Open the next case")
    assert get_case_id(tab) == queue[1].id


def test_adjudication_shows_opinions_and_sets_final_label(application, open_review, disputed_case):
    tab = open_review("third", study="ward", case=disputed_case.id)
    tab.click_button("Adjudicate this case")
    cells = re.findall(r"<t[dh]>([^<]*)", tab.get_component_data("opinions")["html"])
    assert cells == [
        *("Reviewer", "first", "second"),
        *("Opinion", "Nervous system", "Digestive"),
        *("Note", "About nerves.", "About the gut."),
    ]
    assert tab.list_widgets("button", "Escalate") == []
    tab.click_button("General")
    assert "Recorded: Adjudicated as General." in tab.text
    assert application.reviews.get_item(disputed_case.id).final_label == "general"
    tab.click_button("Undo")
    assert application.reviews.get_item(disputed_case.id).status == "disputed"


@pytest.mark.parametrize(
    ("role", "expected"),
    [
        (Role.REVIEWER, []),
        (Role.ADJUDICATOR, ["Adjudicating", "Save for all reviewers"]),
        (Role.ADMINISTRATOR, ["Adjudicating", "Erase", "Save for all reviewers"]),
    ],
)
def test_page_offers_only_buttons_of_role(open_tab, disputed_case, monkeypatch, role, expected):
    set_role(monkeypatch, role)
    tab = open_tab("review", study="ward", mode="adjudicate", case=disputed_case.id)
    labels = {button.label for button in tab.app.button}
    tab.set_containers(review_tab="Flag rules")
    labels |= {button.label for button in tab.app.button}
    restricted = {"Adjudicating", "Adjudicate this case", "Erase", "Save for all reviewers"}
    assert sorted(labels & restricted) == expected


def test_callbacks_reject_user_without_permission(open_tab, study, disputed_case, monkeypatch):
    set_role(monkeypatch, Role.ADJUDICATOR)
    case_tab = open_tab("review", study="ward", mode="adjudicate")
    rules_tab = open_tab("review", study="ward")
    rules_tab.set_containers(review_tab="Flag rules")
    rules_tab.set_value("slider", "Flag the lowest", 19)
    set_role(monkeypatch, Role.REVIEWER)
    case_tab.click_button("General")
    rules_tab.click_button("Save for all reviewers")
    assert "The adjudicator role is required to adjudicate;" in case_tab.text
    assert api.review_log()[-1].action != "adjudicate"
    assert api.agreement_rule(study.profile).percentile == 20
