"""SQL counts, filters and pages agree with the same computed in Python from every case."""

from collections import Counter
from dataclasses import replace

import pytest

from tests.support.texts import ABSTRACT, make_abstracts
from xai_core import api
from xai_core.analysis.search import filter_cases
from xai_core.domain.flags import FLAG_NAMES
from xai_core.domain.query import CaseOrder, CaseQuery, CaseSource
from xai_core.domain.review import PENDING_STATUSES, STATUSES
from xai_core.storage import study_repository

GERMAN = api.Abstract(
    "de", "Bei den Patienten mit einem Tumor wurde die Leber nach der Operation nicht untersucht."
)


@pytest.fixture
def ward(fake_profile, tmp_path_factory):
    backup_path = tmp_path_factory.getbasetemp() / "listing-ward.sqlite3"
    if backup_path.exists():
        api.restore_backup(backup_path)
    else:
        store_reviewed_study(fake_profile)
        api.write_backup(backup_path)
    return api.open_study("ward")


def store_reviewed_study(fake_profile):
    abstracts = make_abstracts(40)
    abstracts += [replace(abstracts[0], id="copy", true_labels=("nervous",)), GERMAN]
    study = api.run_study("ward", abstracts, api.Design(fake_profile, explain=25, checks=()))
    first, second, third, fourth = (case.id for case in study.cases[:4])
    api.flag(first, "a")
    api.decide(second, "a", "nervous")
    api.decide(third, "a", "nervous")
    api.decide(third, "b", "general")
    api.decide(fourth, "a", "escalate")


def list_names(application, query, *page):
    return [item.case.name for item in application.listings.iter_items(query, *page)]


def build_expected_queue(application, study):
    cases = reversed({case.id: case for case in reversed(study.cases)}.values())
    cases = sorted(cases, key=study.cases.index)
    items = [replace(application.reviews.get_item(case.id), case=case) for case in cases]
    return sorted(items, key=lambda item: (-item.priority, item.case.prediction.margin))


def test_queue_order_filters_and_counts_match_python(application, ward):
    for percentile in (20, 0, 50):
        application.thresholds.set_percentile(percentile)
        items = build_expected_queue(application, api.open_study("ward"))
        query = CaseQuery(source="ward")
        assert list_names(application, query) == [item.case.name for item in items]
        assert list_names(application, query, 5, 7) == [item.case.name for item in items[5:12]]
        counts = application.listings.count_cases(replace(query, statuses=PENDING_STATUSES))
        assert counts.status_counts == Counter(item.status for item in items)
        assert counts.match_count == sum(item.status in PENDING_STATUSES for item in items)
        for status in STATUSES:
            expected = [item.case.name for item in items if item.status == status]
            assert list_names(application, replace(query, statuses=(status,))) == expected
        for name in FLAG_NAMES:
            expected = [
                item.case.name for item in items if name in {flag.name for flag in item.flags}
            ]
            assert list_names(application, replace(query, flag_names=(name,))) == expected
    assert counts.status_counts.keys() == set(STATUSES) - {"accepted"}  # it needs a policy
    assert list_names(application, replace(query, flag_names=("low_agreement",)))
    assert list_names(application, replace(query, flag_names=("not_english",))) == ["de"]


@pytest.mark.parametrize("name", ["ward", "fast"])
def test_record_filters_match_python(application, ward, name):
    study = api.open_study(name)
    cell = study.cases[0].true_label, study.cases[0].label
    flagged_ids = {item.case.id for item in api.review_queue(name) if item.flags}
    expected_cases = [
        ({}, study.cases),
        ({"cell": cell}, filter_cases(study.cases, cell=cell)),
        ({"only_misclassified": True}, [case for case in study.cases if case.is_misclassified]),
        ({"only_explained": True}, [case for case in study.cases if case.is_explained]),
        ({"only_multi_label": True}, [case for case in study.cases if len(case.listed_labels) > 1]),
        (
            {"flag_names": tuple(FLAG_NAMES)},
            [case for case in study.cases if case.id in flagged_ids],
        ),
        *(
            ({"search": search}, filter_cases(study.cases, search=search))
            for search in ("LUNGS bones", "r1", "test:1", study.cases[7].id, "%", "' OR 1")
        ),
    ]
    for conditions, cases in expected_cases:
        query = CaseQuery(source=name, order=CaseOrder.SOURCE, **conditions)
        assert list_names(application, query) == [case.name for case in cases], conditions
    explained_first = sorted(study.cases, key=lambda case: not case.is_explained)
    query = CaseQuery(source=name, order=CaseOrder.EXPLAINED_FIRST)
    assert list_names(application, query) == [case.name for case in explained_first]


def test_find_neighbor_wraps_and_starts_from_unlisted_case(application, ward):
    query = CaseQuery(source="ward", statuses=PENDING_STATUSES)
    items = build_expected_queue(application, ward)
    for index, item in enumerate(items):
        others = items[index + 1 :] + items[:index]
        listed_ids = [other.case.id for other in others if other.status in PENDING_STATUSES]
        assert application.listings.find_neighbor(query, item.case.id, 1) == listed_ids[0]
        assert application.listings.find_neighbor(query, item.case.id, -1) == listed_ids[-1]


def test_all_sources_list_each_case_once(application, ward, fake_profile):
    api.run_study("second", make_abstracts(41), api.Design(fake_profile))
    pasted = api.explain(ABSTRACT, fake_profile)
    case_ids = [
        item.case.id for item in application.listings.iter_items(CaseQuery(source=CaseSource.ALL))
    ]
    assert len(case_ids) == len(set(case_ids)) == 43
    standalone_ids = {item.case.id for item in api.review_queue()}
    assert standalone_ids == {pasted.id, *(case.id for case in ward.cases[:4])}
    application.studies.delete_study("ward")
    assert application.listings.count_cases(CaseQuery(source=CaseSource.ALL)).match_count == 42


def test_summary_and_page_decode_only_listed_cases(application, ward, monkeypatch):
    decoded_rows, decode_case = [], study_repository.decode_case

    def record_decode(row, *arguments):
        decoded_rows.append(row)
        return decode_case(row, *arguments)

    monkeypatch.setattr(study_repository, "decode_case", record_decode)
    assert application.studies.get_summary("ward") == ward.summary
    assert decoded_rows == []
    assert len(list_names(application, CaseQuery(source="ward"), 10, 5)) == 5
    assert len(decoded_rows) == 5


def test_review_list_limit_and_offset_select_one_page(ward, run_cli, run_cli_json):
    queue = run_cli_json("review", "list")
    assert run_cli_json("review", "list", "--offset", 2, "--limit", 3) == queue[2:5]
    assert run_cli("review", "list", "--limit", 3)[2].startswith("3 of 41 cases")
    assert run_cli("review", "list", "--limit", "-1")[0] == 2


def test_case_id_filter_returns_record_of_that_study(application, ward):
    assert list_names(application, CaseQuery(source="ward", case_id=ward.cases[0].id)) == ["r0"]
