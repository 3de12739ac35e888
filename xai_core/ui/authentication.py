"""The visitor's identity within a page script, and the name that goes into the review log."""

import streamlit as st
from markupsafe import Markup

from xai_core.access.identity import IDENTITY_HEADER, Identity, decode_identity
from xai_core.access.login_config import USERS_TABLE, parse_login_config
from xai_core.domain.review import MAX_REVIEWER_LENGTH
from xai_core.domain.user import Role, User
from xai_core.text.normalization import normalize_text
from xai_core.ui.cookies import read_cookie, write_cookie
from xai_core.ui.server import get_base_path
lazy from xai_core.access.login_policy import LOGOUT_PATH

_REVIEWER_COOKIE = "xai-audit-reviewer"

_LOGOUT_FORM = Markup("""<form method="post" action="{action}">
<button style="all: unset; outline: revert; cursor: pointer; text-decoration: underline"
>Log out</button></form>""")

# The gate closes the WebSocket when a session ends, but the tab would keep displaying its data.
_SESSION_MONITOR = Markup("""<script>
if (!window.xaiAuditSessionMonitor) {{
  let isLoggingOut = false;
  document.addEventListener("submit", (event) => {{
    isLoggingOut ||= event.target.action.endsWith("{logout_path}");
  }});
  window.xaiAuditSessionMonitor = setInterval(async () => {{
    const response = await fetch("{probe_path}").catch(() => null);
    if (response?.status === 401 && !isLoggingOut) location.reload();
  }}, 2000);
}}
</script>""")


def get_identity() -> Identity | None:
    """Return the visitor whom the gate authenticated, or None on a server without the gate."""
    return decode_identity(st.context.headers.get(IDENTITY_HEADER))


def require_identity() -> None:
    """Stop the script unless the gate authenticated this visitor."""
    if (identity := get_identity()) is None:
        st.title("This page cannot run alone", anchor=False)
        st.error("Start the dashboard with `xai-audit` or `streamlit run dashboard.py`.")
        st.stop()
    st.session_state.login_name = identity.user_name


def render_session_monitor() -> None:
    """Under login, make the tab reload into the login page when its session ends."""
    if is_logged_in():
        probe_path = f"{get_base_path()}/_stcore/host-config"
        script = _SESSION_MONITOR.format(logout_path=LOGOUT_PATH, probe_path=probe_path)
        st.html(str(script), unsafe_allow_javascript=True)


def get_reviewer_name() -> str:
    """Return the login name, or else the name typed in the reviewer field, which may be empty."""
    state = st.session_state
    return normalize_text(state.get("login_name") or state.get("reviewer", ""))


def set_reviewer_name(name: str) -> None:
    """Put `name` in the reviewer field. Call this from a callback."""
    st.session_state.reviewer = name


def sync_reviewer_cookie() -> None:
    """Without a login, fill a new tab's reviewer field from a cookie, and store its changes."""
    if is_logged_in():
        return
    if "reviewer" not in st.session_state:
        set_reviewer_name(read_cookie(_REVIEWER_COOKIE)[:MAX_REVIEWER_LENGTH])
    write_cookie(_REVIEWER_COOKIE, get_reviewer_name())


def is_logged_in() -> bool:
    """Return whether the visitor's name comes from a login."""
    return bool(st.session_state.get("login_name"))


def get_user_role() -> Role:
    """Return the visitor's role. A visitor whom the gate did not authenticate has the lowest."""
    identity = get_identity()
    return identity.role if identity else Role.REVIEWER


def get_user() -> User:
    """Return the visitor's name for the log, which may be empty, and their role."""
    return User(get_reviewer_name(), get_user_role())


def list_reviewer_names() -> list[str]:
    """Return the log's name for every user in the login settings; none under token access."""
    if not is_logged_in():
        return []
    tables = st.secrets.to_dict() if st.secrets.load_if_toml_exists() else {}
    if USERS_TABLE not in tables:
        return []
    return parse_login_config(tables, "secrets.toml").list_user_names()


def render_reviewer_field(*, is_compact: bool = False) -> None:
    """Render the login name and a logout button, or else a text field for the name.

    With `is_compact`, the field's label is its placeholder.
    """
    if login_name := st.session_state.get("login_name"):
        with st.container(horizontal=True, vertical_alignment="center", width="content"):
            st.text(f"Reviewing as {login_name}")
            st.html(str(_LOGOUT_FORM.format(action=get_base_path() + LOGOUT_PATH)), width="content")
    else:
        st.text_input(
            "Your name",
            key="reviewer",
            max_chars=MAX_REVIEWER_LENGTH,
            placeholder="Your name, for the log" if is_compact else "For the log",
            label_visibility="collapsed" if is_compact else "visible",
            icon=":material/person:",
            width=220,
            persist_state="session",
        )
