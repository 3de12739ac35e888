import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.support.pipelines import create_pipeline, read_case_rows, record_calls
from tests.support.texts import ABSTRACT, OTHER_ABSTRACT, make_abstracts
from tests.support.waiting import wait_until
from xai_core import api
from xai_core.domain.abstract import Abstract
from xai_core.domain.agreement import AgreementThreshold
from xai_core.domain.progress import ignore_progress
from xai_core.errors import ErasedError, InputError
from xai_core.jobs import job_queue
from xai_core.jobs.job import JobState
from xai_core.jobs.study_job import StudyJob
from xai_core.services.executors import CaseTask
from xai_core.services.requests import create_request
from xai_core.services.thresholds import ThresholdService
from xai_core.storage.case_repository import CaseRepository

SOURCE = Abstract("trial-7", ABSTRACT, ("digestive",))
TIMEOUT_SECONDS = 60


class ModelGate:
    """Blocks `classifier` once it has made `pass_count` passes, until `release` is called."""

    def __init__(self, classifier, pass_count):
        self.classifier, self.pass_count = classifier, pass_count
        self._blocked, self._released = threading.Event(), threading.Event()
        classifier.before_batch = self._block_model

    def wait_until_blocked(self):
        assert self._blocked.wait(TIMEOUT_SECONDS)

    def release(self):
        self._released.set()

    def _block_model(self):
        if self.classifier.pass_count >= self.pass_count:
            self._blocked.set()
            assert self._released.wait(TIMEOUT_SECONDS)


@pytest.fixture
def queue(application):
    return application.get_job_queue()


@pytest.fixture
def case_request(fake_profile):
    return create_request(ABSTRACT, fake_profile)


@pytest.fixture
def other_request(fake_profile):
    return create_request(OTHER_ABSTRACT, fake_profile, methods=())


@pytest.fixture
def gate(fake_classifier):
    """Blocks the first batch of occlusion: after five outputs and one gradient pass."""
    gate = ModelGate(fake_classifier, 6)
    yield gate
    gate.release()


def wait_for_job(job):
    wait_until(lambda: not job.is_active)
    return job


def find_pass_indices(classifier, text):
    token_ids = tuple(classifier.tokenize_texts([text])[0].tolist())
    return [index for index, call in enumerate(classifier.calls) if call[1:-2] == token_ids]


def test_prediction_preempts_running_explanation(
    queue, case_request, other_request, gate, fake_classifier, tmp_path
):
    explanation_job = queue.submit_request(case_request)
    gate.wait_until_blocked()
    prediction_job = queue.submit_request(other_request)
    wait_until(lambda: queue.is_waiting(prediction_job))
    gate.release()
    assert wait_for_job(prediction_job).state is JobState.DONE
    assert wait_for_job(explanation_job).state is JobState.DONE
    # The prediction's passes directly follow the blocked batch, which is part of occlusion.
    batch_size = fake_classifier.batch_token_limit // len(fake_classifier.calls[0])
    assert batch_size < len(case_request.features)
    start = gate.pass_count + batch_size
    assert find_pass_indices(fake_classifier, OTHER_ABSTRACT) == list(range(start, start + 5))
    expected = create_pipeline(tmp_path / "empty").run_request(case_request)
    assert explanation_job.result.results == expected.results


def test_explanation_runs_before_study_task(
    queue, case_request, other_request, gate, fake_classifier
):
    job = queue.submit_request(case_request)
    gate.wait_until_blocked()
    batches = queue.create_executor().run_tasks([CaseTask(other_request)], lambda _: gate.release())
    ((case,),) = batches
    assert case.request == other_request
    assert job.state is JobState.DONE
    indices = find_pass_indices(fake_classifier, OTHER_ABSTRACT)
    assert indices == list(range(fake_classifier.pass_count))[-5:]


def test_explanation_preempts_running_study_task(
    queue, case_request, other_request, gate, fake_classifier
):
    batches = queue.create_executor().run_tasks([CaseTask(case_request)], ignore_progress)
    with ThreadPoolExecutor() as pool:
        future = pool.submit(list, batches)
        gate.wait_until_blocked()
        job = queue.submit_request(other_request)
        wait_until(lambda: queue.is_waiting(job))
        gate.release()
        ((case,),) = future.result()
    assert case.is_explained
    last_index = find_pass_indices(fake_classifier, OTHER_ABSTRACT)[-1]
    assert last_index < len(case.features)


def test_cancel_keeps_finished_results_and_resubmit_completes(
    queue, case_request, other_request, gate
):
    job = queue.submit_request(case_request)
    gate.wait_until_blocked()
    assert queue.submit_request(case_request) is job
    assert queue.find_active_request(case_request.case_id) == case_request
    assert job.progress.seconds_left > 0
    job.cancel()
    gate.release()
    wait_for_job(queue.submit_request(other_request))
    assert job.state is JobState.CANCELLED
    assert list(job.result.explanations) == ["input_x_gradient", "attention_x_gradient"]
    assert wait_for_job(queue.submit_request(case_request)).result.is_explained


def test_rejected_text_fails_job_with_reason(queue, fake_profile):
    job = wait_for_job(queue.submit_request(create_request("cancer, " * 1500, fake_profile)))
    assert job.state is JobState.FAILED
    assert "3,000 tokens" in str(job.error)


def test_unexpected_error_fails_job_and_queue_continues(queue, case_request, fake_classifier):
    fake_classifier.before_batch = lambda: 1 / 0
    job = wait_for_job(queue.submit_request(case_request))
    assert "ZeroDivisionError" in str(job.error)
    fake_classifier.before_batch = lambda: None
    assert wait_for_job(queue.submit_request(case_request)).state is JobState.DONE


def test_submit_request_to_full_queue_raises(queue, case_request, other_request, gate, monkeypatch):
    monkeypatch.setattr(job_queue, "MAX_ACTIVE_JOBS", 1)
    job = queue.submit_request(case_request)
    with pytest.raises(InputError, match="waiting"):
        queue.submit_request(other_request)
    gate.release()
    assert wait_for_job(job).state is JobState.DONE


def test_erasure_cancels_job_and_stores_nothing(queue, case_request, other_request, gate, home):
    job = queue.submit_request(case_request, SOURCE)
    gate.wait_until_blocked()
    api.erase(case_request.case_id, "first")
    gate.release()
    wait_for_job(queue.submit_request(other_request))
    assert job.state is JobState.CANCELLED
    assert job.result is None
    assert queue.find_job(case_request) is None
    assert read_case_rows(home) == []
    assert create_pipeline().find_case(case_request) is None
    with pytest.raises(ErasedError):
        queue.submit_request(case_request, SOURCE)


@pytest.mark.parametrize("pass_count", [0, 6], ids=["unclassified", "classified"])
def test_joining_with_source_stores_all_results(queue, case_request, gate, pass_count):
    gate.pass_count = pass_count
    job = queue.submit_request(case_request)
    gate.wait_until_blocked()
    assert queue.submit_request(case_request, SOURCE) is job
    gate.release()
    wait_for_job(job)
    stored = api.open_case(case_request.case_id)
    assert stored.name == SOURCE.id
    assert stored.results == job.result.results


def test_job_and_api_give_same_flags_and_rows(queue, case_request, home, tmp_path, monkeypatch):
    threshold = AgreementThreshold(
        percentile=20, value=1.0, study_name="ward", case_count=20, is_calibrated=True
    )
    monkeypatch.setattr(ThresholdService, "get_threshold", lambda *_: threshold)
    request = replace(case_request, checks=("patterns", "stability"))
    job = wait_for_job(queue.submit_request(request, SOURCE))
    monkeypatch.setenv("XAI_AUDIT_HOME", str(tmp_path / "api"))
    case = api.explain(SOURCE, request.profile, checks=request.checks)
    assert "low_agreement" in [flag.name for flag in job.result.flags]
    assert job.result.flags == case.flags
    assert job.result == case
    assert read_case_rows(home) == read_case_rows(tmp_path / "api")


def test_submit_request_for_stored_case_completes_without_model(queue, fake_profile, gate):
    gate.release()
    case = api.explain(SOURCE, fake_profile)
    gate.classifier.calls.clear()
    job = queue.submit_request(case.request)
    assert job.state is JobState.DONE
    assert job.result == case
    assert not gate.classifier.calls


@pytest.fixture
def study_job(application, queue, fake_profile):
    design = api.Design(fake_profile, explain=2)
    application.studies.create_study("ward", make_abstracts(10), design, source="ward.csv")
    job = StudyJob(application.studies.prepare_run("ward", queue.create_executor()))
    wait_until(lambda: job.is_awaiting_start)
    return job


def test_study_job_writes_each_result_once_in_batches(study_job, monkeypatch):
    assert study_job.estimated_seconds > 0
    assert not api.open_study("ward").cases
    transactions = record_calls(monkeypatch, CaseRepository, "update_cases")
    row_writes = record_calls(monkeypatch, CaseRepository, "_update_row")
    study_job.start()
    assert wait_for_job(study_job).state is JobState.DONE
    assert api.open_study("ward").is_finished
    assert len(row_writes) == 10 + 2
    assert len(transactions) <= 3 + 2  # a model batch holds at least four of these texts


def test_study_job_cancel_stops_run(study_job, gate):
    study_job.start()
    gate.wait_until_blocked()
    study_job.cancel()
    gate.release()
    wait_until(lambda: "xai-audit study" not in [thread.name for thread in threading.enumerate()])
    assert study_job.state is JobState.CANCELLED
    assert not api.open_study("ward").is_finished
