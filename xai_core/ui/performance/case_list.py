"""A study's cases, filtered by cell, search query and state."""

import streamlit as st

from xai_core.application import get_application
from xai_core.domain.case import Case
from xai_core.domain.flags import FLAG_NAMES
from xai_core.domain.query import CaseOrder, CaseQuery
from xai_core.domain.study import StudySummary
from xai_core.export.csv_tables import format_cases_csv
from xai_core.ui.components.display import escape_markdown
from xai_core.ui.components.downloads import DOWNLOAD_ICON, start_download
from xai_core.ui.components.study_selector import get_selected_cell, select_study
from xai_core.ui.components.views import render_paginated_table
from xai_core.views.formatting import format_count
from xai_core.views.risk_messages import format_agreement_worth
from xai_core.views.sections.base import Table
from xai_core.views.sections.case_tables import build_cases_table
from xai_core.views.study_messages import format_cell_name

_WRONG, _EXPLAINED, _MULTI_LABEL, _FLAGGED = _FILTERS = (
    "Wrong",
    "Explained",
    "Several labels",
    "Flagged",
)


def render_case_list(study: StudySummary) -> None:
    """Show the filters and the matching cases of `study`. The CSV holds exactly those cases."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        search = st.text_input(
            "Search",
            placeholder="Words of the abstract, or an id",
            width=320,
            key="study_search",
            persist_state="session",
        )
        filter_names = st.pills(
            "Only",
            list(_FILTERS),
            selection_mode="multi",
            key="study_filters",
            persist_state="session",
        )
        st.space("stretch")
        is_download_requested = st.button("These cases as CSV", icon=DOWNLOAD_ICON)
    cell = get_selected_cell(study.profile.taxonomy)
    query = CaseQuery(
        source=study.name,
        order=CaseOrder.EXPLAINED_FIRST,
        cell=cell,
        search=search,
        only_misclassified=_WRONG in filter_names,
        only_explained=_EXPLAINED in filter_names,
        only_multi_label=_MULTI_LABEL in filter_names,
        flag_names=tuple(FLAG_NAMES) if _FLAGGED in filter_names else (),
    )
    listings = get_application().listings
    case_count = listings.count_cases(query).match_count
    scope = f" with {format_cell_name(study.profile.taxonomy, cell)}" if cell else ""
    hint = " Click one for its explanations; those explained come first." if case_count else ""
    st.caption(escape_markdown(f"{format_count(case_count, 'case')}{scope}.{hint}"))

    page_cases: list[Case] = []

    def build_page(offset: int, limit: int) -> Table:
        page_cases.extend(item.case for item in listings.iter_items(query, offset, limit))
        return build_cases_table(page_cases)

    if case_count and (case_id := render_paginated_table(case_count, build_page, "cases")):
        st.switch_page("pages/explain.py", query_params={"case": case_id})
    if any(flag.name == "low_agreement" for case in page_cases for flag in case.flags):
        evaluation_study = get_application().studies.find_evaluation_study(study.profile)
        st.caption(escape_markdown(format_agreement_worth(evaluation_study)))
    if is_download_requested:
        cases = (item.case for item in listings.iter_items(query))
        start_download(format_cases_csv(study.profile.taxonomy, cases), f"{study.name}.csv")


def clear_case_filters(study_name: str) -> None:
    """List every case of the study `study_name`: clear the cell, the query and the filters."""
    select_study(study_name)
    st.session_state.update(study_search="", study_filters=[])
