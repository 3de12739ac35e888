"""After an erasure, no byte under the home directory holds the text, and nothing restores it."""

import sqlite3
import threading
from contextlib import closing, suppress
from dataclasses import replace

import pytest

from tests.support.files import read_all_bytes
from tests.support.storage import start_python
from tests.support.texts import ABSTRACT, make_abstracts
from tests.support.waiting import wait_until
from xai_core import api
from xai_core.application import Application
from xai_core.jobs.job import JobState
from xai_core.services.requests import create_request
from xai_core.storage.bundled import read_example_texts
from xai_core.storage.disk_cache import DiskCache

MARKER = "zygomycosis"
RECORD_ID = "MRN-4417"
SECRET = api.Abstract(RECORD_ID, f"{ABSTRACT} One patient had {MARKER}.", ("neoplasms",))


@pytest.fixture
def request_(fake_profile):
    return create_request(SECRET.text, fake_profile)


def count_cache_entries(home):
    path = home / "cache" / "results" / "cache.db"
    if not path.exists():
        return 0
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("SELECT count(*) FROM Cache").fetchone()[0]


def assert_erased(home):
    content = read_all_bytes(home)
    assert MARKER.encode() not in content
    assert RECORD_ID.encode() not in content


def create_ward(profile, abstracts, name="ward", **options):
    with api.prepare_study(name, abstracts, api.Design(profile), **options) as study_run:
        return study_run


def test_erase_removes_text_notes_and_cache_under_every_seed(home, fake_profile):
    case = api.explain(SECRET, fake_profile)
    other_seed = api.explain(SECRET, fake_profile, seed=1)
    api.what_if(case, ["tumour"])
    api.decide(case.id, "first", "nervous", f"Probably {MARKER}.")
    assert MARKER.encode() in read_all_bytes(home)
    assert {entry.case_id for entry in api.erase(case.id, "first")} == {case.id, other_seed.id}
    assert_erased(home)
    assert count_cache_entries(home) == 0
    assert api.verify_log().erased_count == 1


@pytest.mark.parametrize("update_count", [5, 9, 20])
def test_erase_during_explain_stops_it_and_stores_nothing(
    home, fake_profile, request_, update_count
):
    updates = []

    def erase_once(progress):
        updates.append(progress)
        if len(updates) == update_count:
            api.erase(request_.case_id, "first")

    with pytest.raises(api.ErasedError):
        api.explain(SECRET, fake_profile, report=erase_once)
    assert_erased(home)
    assert count_cache_entries(home) == 0


def test_erase_between_cache_check_and_write_leaves_no_entry(home, fake_profile, monkeypatch):
    case, set_many = api.explain(SECRET, fake_profile, methods=["occlusion"]), DiskCache.set_many

    def erase_then_write(cache, values):
        with suppress(api.InputError):
            api.erase(case.id, "first")
        set_many(cache, values)

    monkeypatch.setattr(DiskCache, "set_many", erase_then_write)
    with pytest.raises(api.ErasedError):
        api.what_if(case, ["tumour"])
    assert count_cache_entries(home) == 0


def test_erase_during_study_explanation_keeps_text_out(home, fake_profile, request_):
    def erase_while_explaining(progress):
        if progress.activity.startswith("Explaining") and progress.fraction > 0.1:
            with suppress(api.InputError):
                api.erase(request_.case_id, "first")

    design = api.Design(fake_profile, explain=1)
    study = api.run_study("ward", [SECRET], design, report=erase_while_explaining)
    assert study.problems == (("record-1", "Erased."),)
    assert_erased(home)
    assert count_cache_entries(home) == 0


@pytest.mark.parametrize("is_other_process", [False, True])
def test_erase_stops_queued_job(home, application, fake_classifier, request_, is_other_process):
    is_blocked, resume = threading.Event(), threading.Event()

    def block_after_prediction():
        if len(fake_classifier.calls) > 6:
            is_blocked.set()
            assert resume.wait(60)

    fake_classifier.before_batch = block_after_prediction
    queue = application.get_job_queue()
    job = queue.submit_request(request_, SECRET)
    assert is_blocked.wait(60)
    eraser = Application(application.settings) if is_other_process else application
    eraser.erasures.erase_case(request_.case_id, "first")
    resume.set()
    wait_until(lambda: not job.is_active and not queue.is_waiting(job))
    assert job.state is not JobState.DONE
    assert queue.find_job(request_) is None
    with pytest.raises(api.ErasedError):
        queue.submit_request(replace(request_, seed=1), SECRET)
    assert_erased(home)
    assert count_cache_entries(home) == 0


def test_erased_case_held_in_memory_cannot_be_reported_or_reviewed(home, application, fake_profile):
    case = api.explain(SECRET, fake_profile)
    study = api.run_study("ward", [SECRET, *make_abstracts(2)], api.Design(fake_profile))
    item = application.reviews.get_item(case.id)
    api.erase(case.id, "first")
    with pytest.raises(api.ErasedError):
        api.case_report(case)
    with pytest.raises(api.ErasedError):
        application.reviews.record_flag(item, "second")
    assert RECORD_ID not in api.study_report(study)
    assert_erased(home)


def test_resubmitted_text_is_stored_only_on_request(home, fake_profile):
    case = api.explain(SECRET, fake_profile)
    api.erase(case.id, "first")
    with pytest.raises(api.ErasedError):
        api.explain(SECRET, fake_profile, seed=1)
    assert api.explain(SECRET, fake_profile, store=False).explanations == case.explanations
    study = api.run_study("again", [*make_abstracts(1), SECRET], api.Design(fake_profile))
    assert study.problems == (("record-2", "Erased."),)
    assert_erased(home)
    api.explain(SECRET, fake_profile, restore_erased=True)
    assert api.open_case(case.id).name == RECORD_ID


def test_study_with_restore_erased_stores_text_again(fake_profile):
    api.erase(api.explain(SECRET, fake_profile).id, "first")
    study = api.run_study("again", [SECRET], api.Design(fake_profile), restore_erased=True)
    assert [case.text for case in study.cases] == [SECRET.text]


def test_erase_unclassified_case(home, fake_profile, request_):
    create_ward(fake_profile, [*make_abstracts(2), SECRET])
    assert len(api.erase(request_.case_id, "first")) == 1
    assert_erased(home)


@pytest.mark.parametrize("text", [SECRET.text, "..."], ids=["unclassified", "rejected"])
def test_erase_record_by_id(home, fake_profile, text):
    create_ward(fake_profile, [*make_abstracts(2), replace(SECRET, text=text)])
    api.erase_record("ward", RECORD_ID, "first")
    assert api.open_study("ward").problems == (("record-3", "Erased."),)
    assert_erased(home)
    with pytest.raises(api.InputError, match="has no record"):
        api.erase_record("ward", RECORD_ID, "first")


@pytest.mark.parametrize("name", ["ward", RECORD_ID])
def test_erase_redacts_source_command_and_study_name(home, fake_profile, request_, name):
    provenance = {"source": f"{RECORD_ID}.txt", "command": f"xai-audit study run {RECORD_ID}.txt"}
    create_ward(fake_profile, [SECRET], name, **provenance).run()
    api.erase(request_.case_id, "first")
    assert_erased(home)
    create_ward(fake_profile, [SECRET], name, **provenance).run()  # the same command again
    assert_erased(home)


def test_delete_study_removes_its_texts_and_cache(home, application, fake_profile):
    kept, *others = make_abstracts(3)
    study = api.run_study("ward", [kept, SECRET, *others], api.Design(fake_profile, explain=4))
    api.flag(study.cases[0].id, "first")
    application.studies.delete_study("ward")
    assert_erased(home)
    assert count_cache_entries(home) == 0
    assert api.open_case(study.cases[0].id).is_explained


def test_erase_with_damaged_cache_deletes_its_files(home, fake_profile):
    case = api.explain(SECRET, fake_profile)
    application = Application(api.get_application().settings)
    for path in (home / "cache" / "results").iterdir():
        path.unlink()
    (home / "cache" / "results" / "cache.db").write_text(MARKER * 1000)
    application.erasures.erase_case(case.id, "first")
    assert_erased(home)


def test_killed_erasure_is_finished_at_next_start(home, application, fake_profile, request_):
    abstracts = [
        replace(abstract, text=abstract.text * (1 + index % 7))
        for index, abstract in enumerate(make_abstracts(600))
    ]
    create_ward(fake_profile, [*abstracts[:300], SECRET, *abstracts[300:]])
    api.classify(SECRET.text, fake_profile)
    program = """
import os, sys
from xai_core import api
from xai_core.storage.disk_cache import DiskCache
DiskCache.clear_entries = lambda _: os.kill(os.getpid(), 9)
api.erase(sys.argv[1], "first")
"""
    with start_python(program, request_.case_id) as process:
        assert process.wait() == -9
    assert count_cache_entries(home) > 0
    Application(application.settings)
    assert_erased(home)
    assert count_cache_entries(home) == 0


def test_failed_purge_reports_logged_erasure_and_retries(home, fake_profile, monkeypatch):
    def fail_with_full_disk(_cache):
        raise OSError(28, "No space left on device")

    case = api.explain(SECRET, fake_profile)
    with monkeypatch.context() as patch:
        patch.setattr(DiskCache, "clear_entries", fail_with_full_disk)
        with pytest.raises(api.StorageError, match=r"is recorded.*No space"):
            api.erase(case.id, "first")
    with pytest.raises(api.InputError, match="may have been erased"):
        api.erase(case.id, "first")
    assert count_cache_entries(home) == 0
    assert_erased(home)


def test_erase_bundled_case_removes_user_data_under_every_seed(home, application, fake_classifier):
    text = next(iter(read_example_texts().values()))
    bundled_id = create_request(text, api.load_profile()).case_id
    copy = api.explain(text, seed=1)
    api.flag(copy.id, "first", MARKER)
    assert [entry.case_id for entry in api.erase(bundled_id, "first")] == [copy.id]
    assert_erased(home)
    assert api.decide(bundled_id, "first", "nervous").action == "correct"
    assert application.reviews.get_item(bundled_id).status == "decided"
