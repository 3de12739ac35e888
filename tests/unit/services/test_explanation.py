import shutil
from dataclasses import replace

import pytest

from tests.support.files import read_all_bytes
from tests.support.pipelines import create_application, read_case_rows, record_calls
from tests.support.texts import ABSTRACT
from xai_core.attribution.registry import METHODS
from xai_core.checks.registry import CHECKS
from xai_core.domain.abstract import Abstract
from xai_core.domain.explanation import DEFAULT_METHODS, Explanation
from xai_core.errors import ErasedError
from xai_core.models.classifier import Capability
from xai_core.services import steps
from xai_core.services.profiles import load_profile
from xai_core.services.requests import create_request
from xai_core.storage.bundled import read_example_texts
from xai_core.storage.database import Database

SOURCE = Abstract("trial-7", ABSTRACT, ("digestive",))


@pytest.fixture
def service(application):
    return application.explanations


@pytest.fixture
def case_request(fake_profile):
    return create_request(ABSTRACT, fake_profile, checks=["patterns"])


@pytest.fixture
def stored_case(service, case_request):
    return service.explain_request(case_request, source=SOURCE)


def test_opening_stored_case_needs_no_cache_write_or_model(
    service, stored_case, fake_classifier, home, monkeypatch
):
    shutil.rmtree(home / "cache")
    fake_classifier.calls.clear()
    writes = record_calls(monkeypatch, Database, "begin_write")
    assert service.get_case(stored_case.id).results == stored_case.results
    assert service.find_case(stored_case.request) == stored_case
    assert service.explain_request(stored_case.request) == stored_case
    assert not writes
    assert not fake_classifier.calls
    assert not (home / "cache").exists()


@pytest.mark.usefixtures("fake_classifier")
def test_opening_bundled_example_creates_no_file(service, home):
    request = create_request(next(iter(read_example_texts().values())), load_profile())
    assert service.explain_request(request).is_explained
    assert service.get_case(request.case_id).is_explained
    assert not home.exists()


def test_iter_steps_writes_once_for_each_step_with_final_result(service, case_request, monkeypatch):
    writes = record_calls(monkeypatch, Database, "begin_write")
    write_counts = [
        len(writes) for _ in service.iter_steps(case_request, source=SOURCE, include_previews=True)
    ]
    # Prediction, both gradient methods, occlusion, two previews, SHAP, LIME, the check.
    assert write_counts == [1, 2, 3, 3, 3, 4, 5, 6]


def test_narrower_request_or_other_target_leaves_stored_results_unchanged(service, stored_case):
    request = replace(stored_case.request, methods=("occlusion",))
    service.explain_request(request, source=SOURCE)
    target = stored_case.prediction.ranking[1]
    service.explain_request(replace(request, target=target, checks=()), source=SOURCE)
    assert service.get_case(stored_case.id).results == stored_case.results


def test_classification_and_unstored_explanation_store_no_text(service, case_request, home):
    service.explain_request(replace(case_request, methods=(), checks=()), source=SOURCE)
    service.explain_request(case_request, source=SOURCE, store=False)
    assert b"cholangiocarcinoma" not in read_all_bytes(home)
    assert not (home / "data").exists()


@pytest.mark.usefixtures("stored_case")
def test_database_file_is_private(home):
    assert (home / "data" / "audit.sqlite3").stat().st_mode & 0o077 == 0


def test_case_stored_by_another_caller_gains_later_results(service, case_request):
    cases = service.iter_steps(case_request)
    next(cases)
    next(service.iter_steps(case_request, source=SOURCE))
    *_, case = cases
    assert service.get_case(case.id).results == case.results


def test_check_unsupported_for_fewer_methods_runs_for_more(service, fake_profile, fake_classifier):
    fake_classifier.capabilities -= {Capability.MASK_TOKEN}
    request = create_request(
        ABSTRACT, fake_profile, methods=["shap", "input_x_gradient"], checks=["stability"]
    )
    narrow = service.explain_request(request, source=SOURCE)
    assert narrow.unavailable.keys() == {"shap", "stability"}
    case = service.explain_request(replace(request, methods=DEFAULT_METHODS), source=SOURCE)
    assert case.findings["stability"].methods == ("lime",)
    assert service.get_case(case.id).unavailable.keys() == {"shap", "occlusion"}


def test_erasure_between_steps_raises(application, service, case_request, home):
    cases = service.iter_steps(case_request, source=SOURCE)
    application.erasures.erase_case(next(cases).id, "first")
    with pytest.raises(ErasedError):
        next(cases)
    assert read_case_rows(home) == []


@pytest.fixture(params=["lime", "patterns", "engine"])
def upgraded_key(request, stored_case, fake_classifier, monkeypatch):
    """The algorithm whose version is raised to 99, and whose results change, after storing."""
    if request.param == "engine":
        monkeypatch.setattr(steps, "ENGINE_VERSION", 99)
        fake_classifier._table = fake_classifier._table[::-1]
    elif request.param == "lime":
        explanation = Explanation((0.5,) * len(stored_case.features))
        spec = replace(METHODS["lime"], version=99, compute_attribution=lambda *_: explanation)
        monkeypatch.setitem(METHODS, "lime", spec)
    else:
        monkeypatch.setitem(CHECKS, "patterns", replace(CHECKS["patterns"], version=99))
    return request.param


def test_raised_version_stale_results_are_not_reused(stored_case, upgraded_key):
    service = create_application().explanations
    known = service.find_case(stored_case.request)
    assert known is None or known.results.get_result(upgraded_key) is None
    assert (known is None) == (upgraded_key == "engine")
    assert service.get_case(stored_case.id).results == stored_case.results


@pytest.mark.usefixtures("upgraded_key")
def test_raised_version_incomplete_results_do_not_replace_stored(stored_case, home):
    service, rows = create_application().explanations, read_case_rows(home)
    service.explain_request(replace(stored_case.request, methods=("lime",)), source=SOURCE)
    assert read_case_rows(home) == rows


def test_raised_version_complete_results_replace_stored(
    stored_case, upgraded_key, monkeypatch, tmp_path
):
    service = create_application().explanations
    case = service.explain_request(stored_case.request, source=SOURCE)
    reopened = service.get_case(case.id)
    monkeypatch.setenv("XAI_AUDIT_HOME", str(tmp_path / "empty"))
    expected = create_application().explanations.explain_request(stored_case.request)
    assert expected.results.versions[upgraded_key] == 99
    for actual in (case, reopened):
        assert actual.prediction == expected.prediction
        assert actual.results == expected.results
