"""The checks and the optional methods, which run on request. Each entry of CHECKS gets a tab."""

import streamlit as st

from xai_core.attribution.registry import METHODS
from xai_core.checks.registry import CHECKS, CheckSpec
from xai_core.domain.case import Case
from xai_core.domain.check_results import (
    Counterfactual,
    FaithfulnessResult,
    PatternCheckResult,
    StabilityResult,
)
from xai_core.ui.components.job_status import format_step_cost
from xai_core.ui.components.views import render_section
from xai_core.ui.explain.what_if import render_what_if
from xai_core.ui.session import Session
from xai_core.views.sections.checks import build_check_section
from xai_core.views.units import substitute_unit

_METHODS_TAB = "optional_methods"

# The first tabs, in order. Every other check follows, under its display name.
_TAB_TITLES = {
    FaithfulnessResult.key: "Which method to believe",
    StabilityResult.key: "Noise or disagreement",
    Counterfactual.key: "What if",
    PatternCheckResult.key: "Failure patterns",
    _METHODS_TAB: "More methods",
}


def render_checks_panel(session: Session, case: Case, k: int) -> None:
    """Show the checks of `case`, which is open in `session`, for top-`k` lists."""
    expander = st.expander(
        "Look deeper: which explanation should I believe?", key="is_checks_open", on_change="rerun"
    )
    if not expander.open:
        return
    titles = _TAB_TITLES | {
        key: check.display_name for key, check in CHECKS.items() if key not in _TAB_TITLES
    }
    tabs = expander.tabs(list(titles.values()), key="checks_tab", on_change="rerun")
    for tab, key in zip(tabs, titles, strict=True):
        if not tab.open:
            continue
        with tab:
            if key == Counterfactual.key:
                render_what_if(session, case)
            if key == _METHODS_TAB:
                _render_optional_methods(session, case)
            else:
                _render_check(session, case, CHECKS[key], k)


def _render_check(session: Session, case: Case, check: CheckSpec, k: int) -> None:
    if section := build_check_section(case, check.key, k):
        render_section(section, f"check-{check.key}")
    elif check.requires_top_class and case.request.target:
        st.caption("This check concerns the label. Choose the best class under Options.")
    else:
        st.write(substitute_unit(check.summary, case.unit))
        name = substitute_unit(check.display_name, case.unit).lower()
        _render_run_button(session, case, check.key, f"Check: {name}")


def _render_optional_methods(session: Session, case: Case) -> None:
    for method in METHODS.values():
        if not method.is_optional:
            continue
        if reason := case.unavailable.get(method.key):
            st.text(f"{method.display_name}: {reason}")
        elif case.results.get_result(method.key):
            st.write(
                f"{method.display_name} is among the methods above. "
                "The headline agreement stays that of the standard five."
            )
        else:
            st.write(f"{method.display_name}. {substitute_unit(method.summary, case.unit)}")
            _render_run_button(session, case, method.key, f"Add {method.display_name}")


def _render_run_button(session: Session, case: Case, key: str, label: str) -> None:
    if not case.has_requested_explanations:
        st.caption(f"This needs the run on {case.unit}s to finish first.")
    elif key in case.request.step_keys:
        st.caption("Its progress is shown above.")
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(label, on_click=session.add_step, args=(case, key))
            st.caption(format_step_cost(case.request, [key]))
