import pytest

from xai_core.access.identity import Identity, decode_identity, encode_identity
from xai_core.domain.user import Role


@pytest.mark.parametrize("user_name", [None, "sub:123", "prüfung@example.org"])
def test_encode_identity_round_trips_as_ascii(user_name):
    header_value = encode_identity(Identity(user_name))
    assert header_value.isascii()
    assert decode_identity(header_value) == Identity(user_name)


@pytest.mark.parametrize("role", Role)
def test_encode_identity_any_role_round_trips(role):
    assert decode_identity(encode_identity(Identity("sub:1", role))).role is role


@pytest.mark.parametrize("header_value", [None, "", ":", "0" * 64 + ":name", "é:name"])
def test_decode_identity_without_process_secret_returns_none(header_value):
    assert decode_identity(header_value) is None
