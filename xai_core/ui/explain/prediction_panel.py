"""The label and the scores of the open case, and the actions on it."""

from functools import partial

import streamlit as st

from xai_core import api
from xai_core.application import get_application
from xai_core.domain.case import Case
from xai_core.domain.review import ReviewItem
from xai_core.ui.authentication import get_reviewer_name, render_reviewer_field
from xai_core.ui.blind_access import guard_download
from xai_core.ui.components.case_view import render_prediction
from xai_core.ui.components.display import display_errors, escape_markdown
from xai_core.ui.components.downloads import render_download_button
from xai_core.ui.components.views import render_html
from xai_core.ui.explain.what_if import find_edited_case
from xai_core.ui.session import Session
from xai_core.views.html.prediction import render_hypotheses_html


def render_prediction_panel(session: Session, case: Case, summary_case: Case) -> None:
    """Show the prediction of `case`, which is open in `session`, with Flag, Review and Report.

    `summary_case` is the same case in the unit that supplies the deciding concepts. It is also the
    one reported while `case` is unexplained.
    """
    item = get_application().reviews.get_item_for_case(summary_case)
    reported_case = case if case.has_requested_explanations else summary_case
    with st.container(border=True, gap="xsmall"):
        render_prediction(summary_case, item.flags)
        with st.container(horizontal=True, vertical_alignment="center"):
            _render_flag_menu(item)
            is_undecided = item.status in ("open", "not flagged")
            st.page_link(
                "pages/review.py",
                label="Review it" if is_undecided else f"Review: {item.status}",
                icon=":material/rate_review:",
                query_params={"case": case.id},
            )
            generate_report = guard_download(
                partial(api.case_report, reported_case, find_edited_case(session, case))
            )
            render_download_button("Report", generate_report, f"case-{case.id}.html")
            if not session.example_title:
                st.caption(f"Record {escape_markdown(item.case.name)}", width="content")
            st.space("stretch")
            menu = st.popover("The hypotheses behind these scores", type="tertiary")
            with menu, st.container(width=680):
                render_html(render_hypotheses_html(case), "hypotheses")


def _render_flag_menu(item: ReviewItem) -> None:
    # A new log entry changes the widget keys, which empties the form and closes the menu.
    key_suffix = f"{item.case.id}-{len(item.history)}"
    menu = st.popover("Flag for review", icon=":material/flag:", key=f"flag-menu-{key_suffix}")
    with menu, st.container(width=380):
        render_reviewer_field()
        with st.form("flag", border=False):
            note = st.text_area("What is doubtful?", key=f"flag-note-{key_suffix}")
            if st.form_submit_button("Flag it", type="primary"):
                with display_errors():
                    get_application().reviews.record_flag(item, get_reviewer_name(), note)
                    st.rerun()
