import pytest

from xai_core.access.addresses import is_loopback, parse_origin


@pytest.mark.parametrize("host", ["127.0.0.1", "::1", "localhost"])
def test_is_loopback_loopback_host_returns_true(host):
    assert is_loopback(host)


@pytest.mark.parametrize("host", [None, "", "0.0.0.0", "::", "localhost.example.org"])
def test_is_loopback_other_host_returns_false(host):
    assert not is_loopback(host)


@pytest.mark.parametrize(
    ("url", "expected_origin"),
    [
        ("https://Audit.Example.org:443/oauth2callback", "https://audit.example.org"),
        ("http://[::1]:8501/", "http://[::1]:8501"),
        ("http://localhost:port", None),
        ("ftp://example.org", None),
        ("/path", None),
    ],
)
def test_parse_origin_matches_origin_header(url, expected_origin):
    assert parse_origin(url) == expected_origin
