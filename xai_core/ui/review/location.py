"""The study, the mode and the case: in the URL, and in a cookie for the next visit."""

from urllib.parse import parse_qsl, urlencode

import streamlit as st

from xai_core.application import get_application
from xai_core.errors import AuditError
from xai_core.ui.cookies import read_cookie, write_cookie
from xai_core.ui.review.state import get_review_state

ADJUDICATE_MODE = "adjudicate"

_LOCATION_COOKIE = "xai-audit-review"
_PARAMETERS = ("study", "true", "called", "mode", "case")


def restore_location() -> None:
    """If the URL has no parameters, write those of the last visit that still exist."""
    if st.query_params:
        return
    application, location = get_application(), get_review_state().location
    location = dict(parse_qsl(read_cookie(_LOCATION_COOKIE)) if location is None else location)
    if "study" in location and location["study"] not in application.studies.list_names():
        return
    if "case" in location:
        try:
            application.explanations.get_case(location["case"])
        except AuditError:
            del location["case"]
    if location := {name: location[name] for name in _PARAMETERS if name in location}:
        st.query_params.from_dict(location)


def save_location() -> None:
    """Remember the URL's parameters for `restore_location`."""
    location = {name: st.query_params[name] for name in _PARAMETERS if name in st.query_params}
    get_review_state().location = location
    write_cookie(_LOCATION_COOKIE, urlencode(location))


def select_queue(**parameters: str | None) -> None:
    """Replace the URL's parameters with those of `parameters` that are not None."""
    state = get_review_state()
    state.location = {name: value for name, value in parameters.items() if value}
    state.case_id, state.previous_ids, state.last_entry = None, [], None
    state.is_after_erasure = False
    st.query_params.from_dict(state.location)


def select_case(case_id: str) -> None:
    """Show the case `case_id` on the Case tab. Call this from a callback."""
    state = get_review_state()
    state.set_case(case_id)
    state.last_entry = None
    st.query_params["case"] = case_id
    st.session_state.review_tab = "Case"


def select_previous_case() -> None:
    """Return to the case that was left last, whatever its status."""
    state = get_review_state()
    if state.previous_ids:
        state.case_id = None
        select_case(state.previous_ids.pop())


def deselect_case() -> None:
    """Remove the case from the URL, so that the queue supplies one."""
    st.query_params.pop("case", None)
    get_review_state().location = st.query_params.to_dict()
