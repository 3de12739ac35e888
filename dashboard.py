"""The dashboard's entry point: `streamlit run dashboard.py`."""

import streamlit as st

from xai_core.ui.server import create_server_options
lazy from xai_core.ui.navigation import render_navigation


def render_dashboard() -> None:
    """Render the requested page. Streamlit resolves page paths relative to this function's file."""
    render_navigation()


app = st.App(render_dashboard, **create_server_options())
