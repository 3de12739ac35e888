"""The Studies page, from the empty state to the final labels."""

import csv
import io
from dataclasses import replace

import pytest

from tests.support.texts import make_abstracts
from tests.support.workflows import make_policy, make_sample, make_workflow
from xai_core import api
from xai_core.access.identity import Identity
from xai_core.domain.user import Role, User
from xai_core.ui import authentication
from xai_core.ui.studies import deletion_dialogs, policy_panel, sample_panel
from xai_core.ui.studies.actions import StudyTab

CASE_COUNT, SAMPLE_SIZE = 70, 50


@pytest.fixture
def ward(profile):
    """An unlabeled study with no risk model."""
    abstracts = [replace(abstract, true_labels=()) for abstract in make_abstracts(CASE_COUNT, 12)]
    return api.run_study("ward", abstracts, api.Design(profile))


@pytest.fixture
def assessed_ward(application, ward):
    """`ward` with the bundled risk model."""
    api.adopt_risk_model("ward", application.studies.get_manifest("fast")[0].profile.risk_model)


def confirm_sample(size=SAMPLE_SIZE):
    items = api.draw_sample("ward", size, ["a"])
    for item in items:
        api.decide(item.case.id, "a", item.model_verdict)
    return items


def list_primary_labels(tab):
    return [button.label for button in tab.app.main.button if button.proto.type == "primary"]


def submit_dialog(tab, opening_label, submit_label, values=()):
    """Open a dialog, set its (widget type, label, value) `values`, and click its button."""
    tab.click_button(opening_label)
    for widget_type, label, value in values:
        tab.get_widget(widget_type, label).set_value(value)
    tab.click_button(submit_label)


def test_page_without_own_study_offers_new_study_and_sample_studies(open_tab):
    tab = open_tab("studies")
    assert list_primary_labels(tab) == ["New study"]
    tab.click_button("Sample study: published")
    assert tab.app.query_params["study"] == "paper"
    assert "Records read" in tab.text


def test_draw_sample_assigns_typed_reviewers_and_hides_results(open_tab, ward):
    tab = open_tab("studies")
    tab.app.session_state.reviewer = "auditor"
    assert list_primary_labels(tab) == ["Draw a sample"]
    values = [("number_input", "Abstracts to draw", 12), ("text_input", "Reviewers", "a, *b*,")]
    submit_dialog(tab, "Draw a sample", "Draw and assign", values)
    for item in api.draw_sample("ward", 12, ["a"])[:11]:
        api.decide(item.case.id, "a", "nervous")
        api.decide(item.case.id, "*b*", "nervous")
    tab.run()
    assert "*b*: 11 of 12 decided" in tab.text
    assert list_primary_labels(tab) == ["Review the sample"]
    assert tab.get_widget("button", "Final labels").disabled
    assert "kappa" not in tab.download_file("Report").rpartition("<main")[2]
    submit_dialog(tab, "Cancel the undecided part", "Cancel that part")
    assert "Removed from the sample: 1 abstract." in tab.text
    tab.open_page("studies", view=StudyTab.ACCURACY.value)
    assert "gave the same label to 100% of 11 abstracts" in tab.text


@pytest.mark.parametrize(
    ("count", "reviewers", "expected"),
    [(16, "a", "must be 1 to 15; got 16"), (5, " ", "reviewers must be 1 to 20 names")],
)
def test_draw_sample_with_invalid_value_draws_nothing(open_tab, study, count, reviewers, expected):
    tab = open_tab("studies")
    values = [("number_input", "Abstracts to draw", count), ("text_input", "Reviewers", reviewers)]
    submit_dialog(tab, "Draw a sample", "Draw and assign", values)
    assert expected in tab.text
    assert api.get_workflow("ward").sample.size == 0


def test_draw_sample_under_login_offers_listed_users(open_tab, study, monkeypatch):
    monkeypatch.setattr(sample_panel, "list_reviewer_names", lambda: ["a@x.org", "b@x.org"])
    values = [("multiselect", "Reviewers", ["b@x.org"])]
    submit_dialog(open_tab("studies"), "Draw a sample", "Draw and assign", values)
    assert api.get_workflow("ward").sample.pending_counts == {"b@x.org": 15}


@pytest.mark.parametrize(
    ("size", "additional_count", "expected"),
    [(0, None, 100), (100, None, 50), (100, 35, 35), (110, 35, 25), (100, 500, 100)],
)
def test_suggest_draw_count_follows_policy_up_to_undrawn_count(size, additional_count, expected):
    policy = make_policy(threshold=None, additional_count=additional_count) if size else None
    workflow = make_workflow(status_counts={"open": 200}, sample=make_sample(size), policy=policy)
    assert sample_panel.suggest_draw_count(workflow)[0] == expected


def test_dispute_button_opens_adjudication(open_tab, study):
    api.decide(study.cases[0].id, "a", "nervous")
    api.decide(study.cases[0].id, "b", "general")
    tab = open_tab("studies")
    assert list_primary_labels(tab) == ["Settle the disputes"]
    tab.click_button("Settle the disputes")
    assert tab.app.query_params["mode"] == "adjudicate"
    assert tab.app.query_params["study"] == "ward"


def test_policy_is_validated_set_shown_as_lapsed_and_removed(open_tab, assessed_ward):
    first, *_ = confirm_sample()
    tab = open_tab("studies")
    submit_dialog(tab, "Set the policy", "Apply", [("number_input", "Highest", 100.0)])
    assert "below 100%; got 100%" in tab.text
    submit_dialog(tab, "Set the policy", "Apply", [("number_input", "Highest", 20.0)])
    policy = api.get_workflow("ward").policy
    assert policy.max_error == 0.2
    assert f"The policy accepts {policy.accepted_count} of {CASE_COUNT} labels" in tab.text
    assert "Certified bound" in tab.app.get("plotly_chart")[0].proto.spec
    api.adjudicate(first.case.id, "c", "ambiguous")
    tab.run()
    assert "has lapsed" in tab.text
    assert list_primary_labels(tab) == ["Set the policy again"]
    tab.click_button("Remove the policy")
    assert api.get_workflow("ward").policy is None


def test_fit_with_too_few_labels_gives_number_needed(open_tab, study):
    tab = open_tab("studies")
    tab.click_button("Fit a risk model")
    assert "Label 35 more." in tab.text
    assert not tab.list_widgets("button", "Adopt")


def test_fitted_model_is_used_only_between_adopt_and_return_to_default(open_tab, profile):
    api.run_study("ward", make_abstracts(SAMPLE_SIZE, 12), api.Design(profile))
    tab = open_tab("studies")
    tab.click_button("Fit a risk model")
    assert f"It was tested on {SAMPLE_SIZE} abstracts" in tab.text
    assert api.open_study("ward").profile.risk_model is None
    tab.click_button("Adopt")
    assert api.open_study("ward").profile.risk_model.row_count == SAMPLE_SIZE
    tab.run()
    submit_dialog(tab, "Return to the default", "Discard the refitted model")
    assert api.open_study("ward").profile.risk_model is None


def test_download_counts_unfinished_rows_and_is_generated_on_click(open_tab, profile):
    abstracts = [*make_abstracts(2), api.Abstract("stop", "the of and")]
    first, second = api.run_study("ward", abstracts, api.Design(profile)).cases
    api.flag(first.id, "a")
    api.decide(second.id, "a", "general")
    tab = open_tab("studies")
    tab.click_button("Final labels")
    assert "Without a final label: 2 of 3 rows (1 to review and 1 left out" in tab.text
    api.decide(first.id, "a", "nervous")
    rows = csv.DictReader(io.StringIO(tab.download_file("CSV").decode("utf-8-sig")))
    assert [row["final_label"] for row in rows] == ["nervous", "general", ""]
    assert tab.download_file("Excel").startswith(b"PK")
    assert tab.download_file("JSON Lines").count(b"\n") == 3
    assert b"KW  - nervous" in tab.download_file("RIS")


@pytest.mark.parametrize(
    ("role", "is_disabled"), [(Role.REVIEWER, True), (Role.ADJUDICATOR, False)]
)
def test_role_without_permission_has_disabled_buttons(
    open_tab, study, monkeypatch, role, is_disabled
):
    monkeypatch.setattr(authentication, "get_identity", lambda: Identity(None, role))
    tab = open_tab("studies")
    assert tab.get_widget("button", "Draw a sample").disabled is is_disabled
    assert tab.get_widget("button", "Fit a risk model").disabled is is_disabled
    tab.open_page("studies", view=StudyTab.RECORDS.value)
    assert tab.get_widget("button", "Delete the study").disabled
    assert tab.get_widget("button", "Erase a record").disabled


@pytest.mark.parametrize(
    ("module", "view", "labels"),
    [
        (sample_panel, StudyTab.SAMPLE, ("Draw a sample", "Draw and assign")),
        (policy_panel, StudyTab.POLICY, ("Set the policy", "Apply")),
        (deletion_dialogs, StudyTab.RECORDS, ("Delete the study", "Delete it")),
        (deletion_dialogs, StudyTab.RECORDS, ("Erase a record", "Erase it")),
    ],
)
def test_action_in_open_dialog_requires_permission(
    open_tab, application, study, monkeypatch, module, view, labels
):
    api.adopt_risk_model("ward", application.studies.get_manifest("fast")[0].profile.risk_model)
    monkeypatch.setattr(module, "get_user", lambda: User("a", Role.REVIEWER))
    expected = api.get_workflow("ward")
    tab = open_tab("studies", view=view.value)
    submit_dialog(tab, *labels)
    assert "'a' has the reviewer role" in tab.text
    assert api.get_workflow("ward") == expected
