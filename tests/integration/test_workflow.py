"""From an unlabeled file to final labels: sampling, adjudication, the policy and the export."""

import csv
from dataclasses import replace

import pytest

from tests.support.files import read_all_bytes, write_table
from tests.support.texts import make_abstracts, make_rows
from xai_core import api
from xai_core.domain.query import CaseQuery
from xai_core.domain.review import PENDING_STATUSES
from xai_core.domain.workflow import NextStep

CASE_COUNT, SAMPLE_SIZE = 120, 60
HEADER = ("id", "abstract", "ward")


@pytest.fixture
def ward(fake_profile, tmp_path):
    """An unlabeled file with a column of its own, a record with no abstract and a rejected one."""
    rows = [(name, text, f"bed-{name}") for name, text, _ in make_rows(CASE_COUNT)]
    rows[5:5] = [("empty", "", "bed-empty"), ("dots", "of the", "=1+1")]
    reading = api.read_file(write_table(tmp_path / "ward.csv", rows, HEADER))
    return api.run_study("ward", reading, api.Design(fake_profile))


@pytest.fixture
def assessed_ward(ward):
    """`ward` with the bundled risk model's coefficients."""
    api.adopt_risk_model("ward", api.open_study("fast").profile.risk_model)
    return api.open_study("ward")


def get_other_class(item):
    return "digestive" if item.model_verdict == "nervous" else "nervous"


def review_sample(size=SAMPLE_SIZE, reviewers=("a",)):
    items = api.draw_sample("ward", size, reviewers)
    for item in items:
        for reviewer in item.pending_reviewers:
            api.decide(item.case.id, reviewer, item.model_verdict)
    return items


def read_export(path):
    api.export_labels("ward", path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_export_returns_every_input_row_in_order(ward, tmp_path):
    api.decide(ward.cases[0].id, "a", "nervous")
    api.decide(ward.cases[1].id, "a", "ambiguous")
    api.decide(ward.cases[2].id, "a", "nervous")
    api.decide(ward.cases[2].id, "b", "general")
    rows = read_export(tmp_path / "labels.csv")
    assert len(rows) == CASE_COUNT + 2
    assert [row["id"] for row in rows[4:8]] == ["r4", "empty", "dots", "r5"]
    assert [row["ward"] for row in rows[4:7]] == ["bed-r4", "bed-empty", "'=1+1"]
    assert [row["final_label"] for row in rows[:3]] == ["nervous", "ambiguous", ""]
    assert [row["decided_by"] for row in rows[:3]] == ["a", "a", ""]
    assert rows[2]["review_status"] == "disputed"
    assert "no abstract" in rows[5]["left_out_reason"]
    assert "stop words" in rows[6]["left_out_reason"]
    for row in rows[7:]:
        expected = row["model_label"] if row["review_status"] == "not flagged" else ""
        assert row["final_label"] == expected


def test_export_lists_rows_that_per_class_sampling_skipped(fake_profile, tmp_path):
    reading = api.read_file(write_table(tmp_path / "ward.csv", make_rows(10)))
    api.run_study("ward", reading, api.Design(fake_profile, per_class=1))
    rows = list(api.iter_final_labels("ward"))
    assert [row.id for row in rows] == [f"r{index}" for index in range(10)]
    assert sum("did not draw" in (row.reason or "") for row in rows) == 5


def test_export_without_file_returns_abstracts_and_labels(fake_profile):
    abstracts = make_abstracts(2)
    api.run_study("ward", abstracts, api.Design(fake_profile))
    expected = [(abstract.text, abstract.true_labels[0]) for abstract in abstracts]
    assert [row.values for row in api.iter_final_labels("ward")] == expected


def test_erasure_removes_extra_columns(home, ward, tmp_path):
    api.draw_sample("ward", CASE_COUNT, ["a"])
    api.erase(ward.cases[100].id, "a")
    api.erase_record("ward", "empty", "a")
    content = read_all_bytes(home)
    assert b"bed-r100" not in content
    assert b"bed-empty" not in content
    assert b"bed-r101" in content
    rows = read_export(tmp_path / "labels.csv")
    assert [row["id"] for row in rows if row["left_out_reason"] == "Erased."] == [
        "record-6",
        "record-103",
    ]
    api.run_study("again", api.read_file(tmp_path / "ward.csv"), api.Design(ward.profile))
    assert b"bed-r100" not in read_all_bytes(home)


def test_sample_is_seeded_nested_and_assigned(application, ward):
    first_ids = [item.case.id for item in api.draw_sample("ward", 5, ["a", "B", "b"])]
    assert [item.case.id for item in api.draw_sample("ward", 5, ["a", "b"])] == first_ids
    assert [item.case.id for item in api.draw_sample("ward", 9, ["c"])][:5] == first_ids
    assert application.samples.list_assignments("A") == [("ward", case_id) for case_id in first_ids]
    assert first_ids != [case.id for case in ward.cases[:5]]
    with pytest.raises(api.InputError, match="already has a sample of 9"):
        api.draw_sample("ward", 9, ["d"])
    assert api.cancel_sample("ward") == 9
    assert [item.case.id for item in api.draw_sample("ward", 5, ["a"], seed=1)] != first_ids


@pytest.mark.parametrize(
    ("size", "reviewers"), [(0, ["a"]), (CASE_COUNT + 1, ["a"]), (5, []), (5, [" "])]
)
def test_draw_sample_rejects_invalid_arguments(ward, size, reviewers):
    with pytest.raises(api.InputError):
        api.draw_sample("ward", size, reviewers)
    assert api.get_workflow("ward").sample.size == 0


def test_double_review_stays_open_until_both_decide_and_adjudication_settles(application, ward):
    (item,) = api.draw_sample("ward", 1, ["a", "b"])
    case_id = item.case.id
    api.decide(case_id, "A", "nervous")
    assert application.reviews.get_item(case_id).status == "open"
    assert (
        next(row for row in api.iter_final_labels("ward") if row.case == case_id).model_label
        is None
    )
    with pytest.raises(api.InputError, match="blind decision by b"):
        api.adjudicate(case_id, "c", "nervous")
    api.decide(case_id, "b", "general")
    api.flag(case_id, "b")
    assert application.reviews.get_item(case_id).status == "disputed"
    assert api.get_workflow("ward").next_step is NextStep.ADJUDICATE
    api.adjudicate(case_id, "c", "digestive")
    api.decide(case_id, "a", "general")
    row = next(row for row in api.iter_final_labels("ward") if row.case == case_id)
    assert row.final_label == "digestive"
    assert row.decided_by == "c"


def test_undo_withdraws_only_latest_own_entry(application, ward):
    case_id = ward.cases[0].id
    api.decide(case_id, "a", "nervous")
    api.decide(case_id, "A", "general")
    assert application.reviews.get_item(case_id).final_label == "general"
    with pytest.raises(api.InputError, match="no entry"):
        api.undo_entry(case_id, "b")
    api.undo_entry(case_id, "a")
    assert application.reviews.get_item(case_id).final_label == "nervous"
    assert api.verify_log().entry_count == 3


def test_decision_with_is_once_is_recorded_once(application, ward):
    item = application.reviews.get_item(ward.cases[0].id)
    entries = [
        application.reviews.record_decision(item, "a", "nervous", is_once=True) for _ in range(2)
    ]
    assert entries[0] == entries[1]
    assert len(api.review_log()) == 1


def test_only_random_sample_feeds_matrix_and_accuracy(ward):
    items = api.draw_sample("ward", 20, ["a", "b"])
    for index, item in enumerate(items):
        verdict = get_other_class(item) if index < 5 else item.model_verdict
        api.decide(item.case.id, "a", verdict)
        api.decide(item.case.id, "b", verdict if index else "ambiguous")
    sampled_ids = {item.case.id for item in items}
    for case in [case for case in ward.cases if case.id not in sampled_ids][:10]:
        api.decide(case.id, "a", "ambiguous" if case.label == "nervous" else "nervous")
    workflow, study = api.get_workflow("ward"), api.open_study("ward")
    assert workflow.model_accuracy.sample_size == 19
    assert workflow.model_accuracy.value == pytest.approx(15 / 19)
    assert workflow.kappa.observed_agreement == pytest.approx(19 / 20)
    assert workflow.sample.unresolved_count == 1
    assert {case.id for case in study.labeled_cases} == sampled_ids - {items[0].case.id}
    assert study.summary == workflow.summary


def test_policy_accepts_safest_labels_and_queues_riskiest_first(application, assessed_ward):
    assert api.get_workflow("ward").next_step is NextStep.DRAW_SAMPLE
    assert api.set_policy("ward", 0.2).threshold is None
    review_sample()
    assert api.get_workflow("ward").next_step is NextStep.SET_POLICY
    policy = api.set_policy("ward", 0.2)
    assert policy.sample_size == SAMPLE_SIZE
    assert policy.error_upper_bound <= 0.2
    items = api.review_queue("ward")
    assert sum(item.case.error_risk <= policy.threshold for item in items) == policy.accepted_count
    risks = [item.case.error_risk for item in items]
    assert risks == sorted(risks, reverse=True)
    accepted = [item for item in items if item.status == "accepted"]
    assert accepted
    assert all(item.final_label == item.model_verdict for item in accepted)
    counts = application.listings.count_cases(CaseQuery(source="ward")).status_counts
    assert counts["accepted"] == len(accepted)
    assert application.reviews.get_item(accepted[0].case.id).status == "accepted"
    assert api.get_workflow("ward").final_accuracy.value == 1


@pytest.mark.parametrize("change", ["risk model", "erasure", "sample decision", "queue decision"])
def test_policy_lapses_when_its_evidence_changes(assessed_ward, change):
    (first, *others) = review_sample()
    sampled_ids = {item.case.id for item in (first, *others)}
    unsampled = next(case for case in assessed_ward.cases if case.id not in sampled_ids)
    api.set_policy("ward", 0.2)
    {
        "risk model": lambda: api.adopt_risk_model("ward", api.fit_risk_model("ward")),
        "erasure": lambda: api.erase(unsampled.id, "a"),
        "sample decision": lambda: api.adjudicate(first.case.id, "c", get_other_class(first)),
        "queue decision": lambda: api.decide(unsampled.id, "a", "ambiguous"),
    }[change]()
    workflow = api.get_workflow("ward")
    assert workflow.policy.is_lapsed is (change != "queue decision")
    assert bool(workflow.status_counts.get("accepted")) is not workflow.policy.is_lapsed


def test_policy_ignores_cases_that_risk_model_was_fitted_on(ward):
    with pytest.raises(api.InputError, match="no risk model"):
        api.set_policy("ward", 0.2)
    with pytest.raises(api.InputError, match="50"):
        api.fit_risk_model("ward")
    review_sample()
    model = api.fit_risk_model("ward")
    assert api.open_study("ward").cases[0].error_risk is None
    api.adopt_risk_model("ward", model)
    assert 0 < api.open_study("ward").cases[0].error_risk < 1
    assert api.set_policy("ward", 0.2).sample_size == 0
    review_sample(SAMPLE_SIZE + 10)
    assert api.set_policy("ward", 0.2).sample_size == 10


def test_policy_uses_sample_only_up_to_first_pending_case(assessed_ward):
    items = api.draw_sample("ward", 10, ["a"])
    for item in items[:3] + items[4:]:
        api.decide(item.case.id, "a", item.model_verdict)
    assert api.set_policy("ward", 0.2).sample_size == 3


def test_bundled_study_has_policy_from_its_labels(application):
    policy = api.set_policy("fast", 0.45)
    assert policy.uses_file_labels
    assert policy.accepted_count > 0
    assert api.get_workflow("fast").status_counts["accepted"] == policy.accepted_count


def test_two_reviewers_are_not_handed_one_case(application, assessed_ward):
    reviews, query = application.reviews, CaseQuery(source="ward", statuses=PENDING_STATUSES)
    first_id, second_id, third_id = (
        item.case.id for item in application.listings.iter_items(query, 0, 3)
    )
    assert reviews.claim_next_case(query, "a") == first_id
    assert reviews.claim_next_case(query, "b") == second_id
    assert reviews.claim_next_case(query, "a", first_id) == third_id
    assert reviews.claim_next_case(query, "c") == first_id


def test_changed_mesh_prefixes_keep_case_ids_and_apply_to_stored_cases(ward):
    taxonomy = ward.profile.taxonomy.attach_prefixes({"nervous": ["C04"]})
    study = api.run_study(
        "second", make_abstracts(1), api.Design(replace(ward.profile, taxonomy=taxonomy))
    )
    assert study.cases[0].id == ward.cases[0].id
    assert api.open_case(ward.cases[9].id).profile.taxonomy.mesh_prefixes == {"nervous": ("C04",)}
