"""The Agreement page: how far the methods agree over a study, and whether that detects errors."""

import streamlit as st

from xai_core import api
from xai_core.ui.components.study_selector import render_study_selector
from xai_core.ui.components.study_status import render_study_status
from xai_core.ui.components.views import render_section, render_sections
from xai_core.ui.navigation import initialize_page
from xai_core.views.sections.agreement import AGREEMENT_TABS, build_overview_section

initialize_page()
st.title("Do the explanations agree, and does it matter?", anchor=False)
summary = render_study_selector()
render_study_status(summary)
study = api.open_study(summary.name)

if not study.case_agreements:
    message = "This study has no explained abstract that is long enough to judge."
    if not study.is_bundled:
        message += " Run it again under the same name, with some abstracts to explain."
    st.info(message)
    st.stop()

render_section(build_overview_section(study), "overview")
tabs = st.tabs(list(AGREEMENT_TABS), key="agreement_tab", on_change="rerun")
for tab, (title, build_sections) in zip(tabs, AGREEMENT_TABS.items(), strict=True):
    if tab.open:
        with tab:
            render_sections(build_sections(study), title)
