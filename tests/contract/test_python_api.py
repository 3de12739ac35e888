"""Every call that release 0.1.0 accepted is still accepted, with the same defaults."""

import inspect
from operator import attrgetter

import pytest

from tests.contract.frozen import load_released
from tests.support.factories import make_case
from xai_core import api

RELEASED = load_released("interface")
CASE_ATTRIBUTES = (
    *("id", "label", "prediction", "prediction.scores", "flags", "target", "words"),
    *("explanations", "findings", "patterns", "unavailable", "request", "top", "agreement"),
)
# In the `__all__` of release 0.1.0, but not in its documentation.
RENAMED_TYPES = {"Entry": "LogEntry", "Item": "ReviewItem"}


def describe_parameter(parameter):
    description = {
        "name": parameter.name,
        "kind": parameter.kind.name,
        "required": parameter.default is parameter.empty,
    }
    default = parameter.default
    return description | {"default": list(default) if isinstance(default, tuple) else default}


def test_api_exports_released_names():
    expected_names = {RENAMED_TYPES.get(name, name) for name in RELEASED["names"]}
    assert expected_names <= set(api.__all__)
    assert set(api.__all__) <= set(dir(api))


@pytest.mark.parametrize("name", RELEASED["signatures"])
def test_signature_accepts_released_calls(name):
    parameters = inspect.signature(attrgetter(name)(api)).parameters
    actual = {key: describe_parameter(parameter) for key, parameter in parameters.items()}
    for index, expected in enumerate(RELEASED["signatures"][name]):
        if expected["kind"] != "KEYWORD_ONLY":
            assert list(parameters)[index] == expected["name"]
        description = actual.pop(expected["name"])
        if name in ("Case.top", "Case.agreement") and expected["name"] == "k":
            assert description["default"] is None  # allowed: None is the released 20 for words
            description["default"] = make_case().results.default_k
        assert {key: description[key] for key in expected} == expected
    assert [key for key, added in actual.items() if added["required"]] == []


def test_default_k_of_word_case_is_released_value():
    case = make_case()
    assert case.top("shap") == case.top("shap", 20)
    assert case.agreement() == case.agreement(20)


@pytest.mark.parametrize("name", CASE_ATTRIBUTES)
def test_case_has_released_attribute(name):
    owner_path, _, attribute = name.rpartition(".")
    case = make_case()
    assert hasattr(attrgetter(owner_path)(case) if owner_path else case, attribute)


def test_case_is_frozen():
    with pytest.raises(AttributeError):
        make_case().id = "0" * 16


@pytest.mark.parametrize("error_type", [api.InputError, api.ModelError, api.StorageError])
def test_error_is_audit_error(error_type):
    assert issubclass(error_type, api.AuditError)


def test_prepare_study_value_estimates_and_runs(fake_profile):
    abstracts = [api.Abstract("a", "Melanoma", ("neoplasms",))]
    with api.prepare_study("ward", abstracts, api.Design(fake_profile)) as study_run:
        assert study_run.estimate() >= 0
        assert isinstance(study_run.run(), api.Study)
