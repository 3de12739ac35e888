"""The Studies page: where an audit stands, from its import to its final labels."""

import streamlit as st

from xai_core.application import get_application
from xai_core.ui.components.display import render_confirmation
from xai_core.ui.components.study_selector import resolve_linked_study
from xai_core.ui.components.study_status import render_missing_corpus
from xai_core.ui.components.views import render_html
from xai_core.ui.navigation import initialize_page
from xai_core.ui.studies.details import render_details
from xai_core.ui.studies.header import render_empty_state, render_header
from xai_core.ui.studies.next_step import render_next_step
from xai_core.views.html.flow import render_flow_html

initialize_page()
st.title("Where does my audit stand?", anchor=False)
render_confirmation()
studies = get_application().studies
with st.container():
    linked_name = resolve_linked_study(studies.list_names())
if linked_name or studies.list_names(include_bundled=False):
    workflow = render_header()
    render_html(render_flow_html(workflow), "flow")
    render_next_step(workflow)
    with st.container():
        render_missing_corpus(workflow.summary)
    render_details(workflow)
else:
    render_empty_state()
