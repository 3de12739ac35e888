"""The Review page: the queue of doubtful cases, a decision on each, and the log.

For a reviewer with a blind assignment, the navigation runs `render_blind_panel` in its place.
"""

import streamlit as st

from xai_core.ui.components.display import display_errors, render_confirmation
from xai_core.ui.navigation import initialize_page
from xai_core.ui.review.case_panel import render_case_panel
from xai_core.ui.review.flag_rules import render_flag_rules
from xai_core.ui.review.layout import render_page_style
from xai_core.ui.review.location import restore_location, save_location
from xai_core.ui.review.log_panel import render_log_panel
from xai_core.ui.review.queue import render_queue_controls, render_queue_table

initialize_page()
render_page_style()
restore_location()
queue = render_queue_controls()
render_confirmation()
case_tab, queue_tab, rules_tab, log_tab = st.tabs(
    ["Case", "Queue", "Flag rules", "Log"], key="review_tab", on_change="rerun"
)
if case_tab.open:
    with case_tab, display_errors():
        render_case_panel(queue)
if queue_tab.open:
    with queue_tab:
        render_queue_table(queue)
if rules_tab.open:
    with rules_tab:
        render_flag_rules(queue.study_name)
if log_tab.open:
    with log_tab:
        render_log_panel()
save_location()
