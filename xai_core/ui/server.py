"""The dashboard's ASGI configuration: the access gate, and the start-up message."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from xai_core.access.addresses import format_origin, is_loopback
from xai_core.access.gate import AccessGate
from xai_core.access.launch import announce_url
from xai_core.access.login_config import USERS_TABLE, parse_login_config
from xai_core.access.token_policy import TOKEN_PARAMETER, TokenPolicy
from xai_core.access.uploads import disable_upload_spooling
from xai_core.errors import InputError
lazy from xai_core.access.login_policy import LoginPolicy


def create_server_options() -> dict[str, Any]:
    """Return the keyword arguments for `st.App`. Exit with status 2 on invalid login settings."""
    try:
        policy = _create_policy()
    except InputError as error:
        print(f"xai-audit: {error}", file=sys.stderr)
        raise SystemExit(2) from error
    return {
        "middleware": [Middleware(AccessGate, policy=policy, base_path=get_base_path())],
        "lifespan": partial(_run_lifespan, policy),
    }


def get_base_path() -> str:
    """Return the URL prefix of every route: empty, or with a leading slash."""
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".removesuffix("/")


def _create_policy() -> TokenPolicy | LoginPolicy:
    tables = st.secrets.to_dict() if st.secrets.load_if_toml_exists() else {}
    if USERS_TABLE in tables:
        return LoginPolicy(parse_login_config(tables, "secrets.toml"))
    return TokenPolicy()


@asynccontextmanager
async def _run_lifespan(policy: TokenPolicy | LoginPolicy, _app: st.App) -> AsyncIterator[None]:
    disable_upload_spooling()
    if isinstance(policy, TokenPolicy):
        url = f"{_get_local_url()}?{TOKEN_PARAMETER}={policy.token}"
        with announce_url(url, open_browser=not st.get_option("server.headless")):
            yield
    else:
        print(f"\nListed users can log in to xai-audit at:\n\n  {policy.home_url}\n", flush=True)
        yield


def _get_local_url() -> str:
    address = st.get_option("server.address")
    origin = format_origin(
        "https" if st.get_option("server.sslCertFile") else "http",
        address if is_loopback(address) else "127.0.0.1",
        st.get_option("server.port"),
    )
    return f"{origin}{get_base_path()}/"
