"""The layout and navigation bar around every page, and the blind review's access check."""

import streamlit as st

from xai_core.errors import StorageError
from xai_core.ui.authentication import (
    get_reviewer_name,
    render_session_monitor,
    require_identity,
    sync_reviewer_cookie,
)
from xai_core.ui.blind_access import get_undoable_entry, is_blinded, record_label_exposure
from xai_core.ui.components.display import display_errors
from xai_core.ui.review.blind_gate import (
    render_assignment_monitor,
    render_blind_notice,
    render_name_prompt,
)
lazy from xai_core.ui.review.blind_panel import render_blind_panel

_LAYOUT_STYLE = """<style>
[data-testid="stMainBlockContainer"] { max-width: 88rem; padding: 3.4rem 2.5rem 3rem; }
/* An animated progress bar takes CPU time from the model. */
[data-testid="stProgress"] * { transition: none !important; }
[class*="st-key-hidden_"] { display: none; }
@media (max-width: 640px) { [data-testid="stMainBlockContainer"] { padding-inline: 1rem; } }
</style>"""

_LOGO_SVG = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 118 24">
<rect y="3" width="9" height="18" rx="2" fill="#d6219c"/>
<rect x="11" y="10" width="9" height="11" rx="2" fill="#1f80e6"/>
<text x="26" y="19" font-family="sans-serif" font-size="19" font-weight="700" fill="#10968e"
 textLength="88" lengthAdjust="spacingAndGlyphs">xai-audit</text></svg>"""


def render_navigation() -> None:
    """Render the navigation bar, and run the selected page."""
    st.set_page_config(page_icon="🔎", layout="wide")
    require_identity()
    st.html(_LAYOUT_STYLE)
    st.logo(_LOGO_SVG)
    pages = [
        st.Page("pages/explain.py", title="Explain", default=True),
        st.Page("pages/studies.py", title="Studies"),
        st.Page("pages/performance.py", title="Performance"),
        st.Page("pages/agreement.py", title="Agreement"),
        st.Page("pages/review.py", title="Review"),
        st.Page("pages/about.py", title="About"),
    ]
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · xai-audit")
    render_session_monitor()
    sync_reviewer_cookie()
    with display_errors():
        _run_permitted_page(page)


def initialize_page() -> None:
    """Stop a page that Streamlit runs as its main script, with no gate. Every page calls this."""
    require_identity()


def _run_permitted_page(page: st.Page) -> None:
    """No page script but About's runs for a blinded visitor, so no page needs its own check."""
    reviewer = get_reviewer_name()
    try:
        has_assignment = page.title != "About" and is_blinded(reviewer)
    except StorageError:  # no stored case can be read either, but Explain needs none
        has_assignment = False
    if has_assignment and not reviewer:
        render_name_prompt()
    elif page.title == "Review" and (has_assignment or get_undoable_entry(reviewer)):
        render_blind_panel(reviewer)
    elif has_assignment:
        render_blind_notice(reviewer)
    else:
        if page.title != "About":
            record_label_exposure()
            render_assignment_monitor()
        page.run()
