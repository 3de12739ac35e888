"""The Explain page: one abstract's label, its explanations and their agreement."""

import streamlit as st

from xai_core.ui.components.display import escape_markdown
from xai_core.ui.explain.case_panels import render_case_panels
from xai_core.ui.explain.input_form import open_selected_record, render_input_form
from xai_core.ui.navigation import initialize_page
from xai_core.ui.resources import get_job_queue
from xai_core.ui.session import get_session
from xai_core.views.messages import format_provenance

initialize_page()
session = get_session()
open_selected_record(session)
session.sync_query_params()
st.title("What does the model call this abstract, and why?", anchor=False)

# Fixed containers keep the identity of the elements that follow when a message appears.
with st.container():
    render_input_form(session)

if request := session.request:
    render_case_panels(session, request)
else:
    st.caption("Paste an abstract and press Explain, or pick an example.")

provenance = escape_markdown(format_provenance(session.profile))
st.caption(f"{provenance}. An audit aid, not a diagnostic device.")
get_job_queue().preload_model(session.profile.checkpoint)
