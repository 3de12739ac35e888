"""The Performance page: where the model is right and wrong over a study."""

import streamlit as st

from xai_core import api
from xai_core.ui.blind_access import guard_download
from xai_core.ui.components.downloads import render_download_button
from xai_core.ui.components.study_selector import render_study_selector
from xai_core.ui.components.study_status import render_study_status
from xai_core.ui.components.views import render_section, render_sections
from xai_core.ui.navigation import initialize_page
from xai_core.ui.performance.case_list import render_case_list
from xai_core.ui.performance.comparison import render_comparison
from xai_core.ui.performance.confusion_panel import render_confusion_panel
from xai_core.views.sections.accuracy import (
    build_accuracy_section,
    build_excluded_sections,
    build_labels_section,
)
from xai_core.views.sections.cells import build_patterns_section
from xai_core.views.sections.error_risk import build_risk_sections
from xai_core.views.sections.further_labels import build_further_labels_sections

initialize_page()
st.title("Where does the model go wrong?", anchor=False)
with st.container(horizontal=True, vertical_alignment="bottom"):
    study = render_study_selector()
    st.page_link(
        "pages/studies.py",
        label="Manage studies",
        icon=":material/folder_open:",
        query_params={"study": study.name},
    )
    st.space("stretch")
    generate_report = guard_download(lambda: api.study_report(api.open_study(study.name)))
    render_download_button("Report", generate_report, f"study-{study.name}.html")
render_study_status(study)

if study.labeled_count:
    render_confusion_panel(study)
elif study.classified_count:
    render_section(build_labels_section(study), "labels")

cases_tab, accuracy_tab, risk_tab, patterns_tab, comparison_tab = st.tabs(
    ["Cases", "Accuracy", "Error risk", "Failure patterns", "Compare"],
    key="performance_tab",
    on_change="rerun",
)
if cases_tab.open:
    with cases_tab:
        with st.container():
            render_case_list(study)
        render_sections(build_excluded_sections(study), "excluded")
if accuracy_tab.open:
    with accuracy_tab:
        render_section(build_accuracy_section(study), "accuracy")
        render_sections(build_further_labels_sections(api.open_study(study.name)), "further_labels")
if risk_tab.open:
    with risk_tab:
        render_sections(build_risk_sections(api.open_study(study.name)), "risk")
if patterns_tab.open:
    with patterns_tab:
        render_section(build_patterns_section(api.open_study(study.name)), "patterns")
if comparison_tab.open:
    with comparison_tab:
        render_comparison(study.name)
