import re
import tomllib
from types import SimpleNamespace

import pytest
import streamlit as st
from starlette.applications import Starlette
from starlette.formparsers import MultiPartParser
from starlette.testclient import TestClient

from tests.support.access import LOGIN_FILE_TEMPLATE
from xai_core.ui.server import create_server_options

LOGIN_TEXT = LOGIN_FILE_TEMPLATE.format(
    url="https://audit.example.org", provider_url="https://login.example.org"
)


@pytest.fixture(autouse=True)
def streamlit_options(monkeypatch):
    options = {
        "server.address": "127.0.0.1",
        "server.port": 8501,
        "server.baseUrlPath": "",
        "server.sslCertFile": None,
        "server.headless": True,
    }
    monkeypatch.setattr(st, "get_option", options.__getitem__)
    monkeypatch.setattr(MultiPartParser, "spool_max_size", 2**20)
    return options


def set_secrets(monkeypatch, text):
    secrets = SimpleNamespace(load_if_toml_exists=lambda: True, to_dict=lambda: tomllib.loads(text))
    monkeypatch.setattr(st, "secrets", secrets)


@pytest.mark.parametrize(
    ("overrides", "expected_url"),
    [
        ({}, "http://127.0.0.1:8501/"),
        ({"server.address": "::1"}, "http://[::1]:8501/"),
        ({"server.address": None}, "http://127.0.0.1:8501/"),
        ({"server.baseUrlPath": "/audit/"}, "http://127.0.0.1:8501/audit/"),
        ({"server.sslCertFile": "server.pem"}, "https://127.0.0.1:8501/"),
    ],
)
def test_startup_prints_token_url(streamlit_options, monkeypatch, capfd, overrides, expected_url):
    streamlit_options.update(overrides)
    set_secrets(monkeypatch, "")
    with TestClient(Starlette(**create_server_options())):
        assert re.search(rf"{re.escape(expected_url)}\?token=\w{{48}}\n", capfd.readouterr().out)


def test_startup_with_login_secrets_has_no_token_and_no_spooling(monkeypatch, capfd):
    set_secrets(monkeypatch, LOGIN_TEXT)
    with TestClient(Starlette(**create_server_options())) as client:
        assert "Log in to xai-audit" in client.get("/").text
        assert "token" not in capfd.readouterr().out
        assert MultiPartParser.spool_max_size == 0


def test_create_server_options_invalid_secrets_exits_2(monkeypatch, capsys):
    set_secrets(monkeypatch, "[xai_audit]\nallowed_users = 3")
    with pytest.raises(SystemExit) as exit_info:
        create_server_options()
    assert exit_info.value.code == 2
    assert "allowed_users" in capsys.readouterr().err
