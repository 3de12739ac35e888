import pytest

from tests.support.factories import make_case
from tests.support.texts import ABSTRACT
from xai_core.errors import InputError
from xai_core.services.profiles import load_profile
from xai_core.services.requests import create_deletion_request, create_request, extend_request


def test_create_request_orders_and_deduplicates_keys():
    request = create_request(
        ABSTRACT, load_profile(), methods=["lime", "shap", "lime"], checks=["flip", "patterns"]
    )
    assert request.step_keys == ("shap", "lime", "patterns", "flip")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["rollout"]}, "no method 'rollout'"),
        ({"target": "general"}, "no score for 'general'"),
        ({"seed": -1}, "seed must be an integer from 0 to 4294967295; got -1"),
        ({"seed": 1.0}, "seed must be"),
        ({"seed": True}, "seed must be"),
        ({"methods": [], "checks": ["flip"]}, "needs one or more of the methods"),
    ],
)
def test_create_request_invalid_option_raises(options, message):
    with pytest.raises(InputError, match=message):
        create_request(ABSTRACT, load_profile(), **options)


def test_extend_request_adds_key_and_keeps_case_id():
    request = create_request(ABSTRACT, load_profile(), methods=["lime"], seed=3)
    extended = extend_request(extend_request(request, "flip"), "shap")
    assert extended.step_keys == ("shap", "lime", "flip")
    assert extended.case_id == request.case_id


def test_create_deletion_request_deletes_every_occurrence_and_records_parent():
    case = make_case()
    request = create_deletion_request(case, ["TUMOUR"])
    assert "tumour" not in request.text.casefold()
    assert case.text_hash in request.erasure_keys
