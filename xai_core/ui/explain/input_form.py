"""The controls that select the abstract and the profile."""

import streamlit as st

from xai_core.domain.abstract import PASTED_ID, Abstract
from xai_core.domain.profile import Profile
from xai_core.storage.bundled import read_example_texts
from xai_core.ui.components.choice import render_choice
from xai_core.ui.components.display import display_errors, escape_markdown
from xai_core.ui.components.taxonomy_upload import render_taxonomy_upload
from xai_core.ui.components.upload import render_abstracts_upload
from xai_core.ui.session import DRAFT_KEY, Session

_MAX_LISTED_RECORDS = 200
_EXCERPT_LENGTH = 70
_PROFILE_HELP = (
    "**fast** suits everyday use. **paper** repeats the study: a larger model and 25 hypotheses, "
    "which take about half a minute to classify and hours to explain without a GPU."
)


def render_input_form(session: Session) -> None:
    """Draw the paste box, the other sources and the profiles, with the messages of `session`."""
    _render_paste_box(session)
    with st.container(horizontal=True, vertical_alignment="center"):
        menu = st.popover("Open a file", key="is_file_menu_open", on_change="rerun")
        with menu, st.container(width=620):
            _render_record_selector(session)
        _render_example_selector(session)
        st.space("stretch")
        _render_profile_selector(session)
    if session.error_message:
        st.error(escape_markdown(session.error_message))
    if session.erased_abstract:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning("This text was erased earlier. Explaining it stores it again.")
            st.button("Store it again", on_click=session.restore_erased_abstract)
    if session.left_out:
        with st.expander("Only the title and abstract are classified. See what was left out"):
            st.text("\n".join(session.left_out))


def _render_paste_box(session: Session) -> None:
    with (
        st.form("abstract", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.text_area(
            "Abstract",
            key=DRAFT_KEY,
            height=68,
            placeholder="Paste a medical abstract or a PubMed record. It stays on this machine.",
            label_visibility="collapsed",
            persist_state="session",
        )
        st.form_submit_button("Explain", type="primary", on_click=session.submit_draft, width=120)


def _render_record_selector(session: Session) -> None:
    if (upload := render_abstracts_upload("upload")) is None:
        return
    abstracts = upload.reading.abstracts
    if len(abstracts) > _MAX_LISTED_RECORDS:
        label = f"Search by id or text. The first {_MAX_LISTED_RECORDS} matches are listed."
        query = st.text_input(label).casefold()
        abstracts = tuple(
            abstract
            for abstract in abstracts
            if query in f"{abstract.id} {abstract.text}".casefold()
        )[:_MAX_LISTED_RECORDS]

    def format_record(index: int) -> str:
        return f"{index + 1}. {abstracts[index].text[:_EXCERPT_LENGTH]}… ({abstracts[index].id})"

    index = st.selectbox("Abstract in the file", range(len(abstracts)), format_func=format_record)
    # Not a callback, which would run before the uploader can discard a file with an erased text.
    if index is not None and st.button("Explain this one", type="primary"):
        st.session_state.selected_record = abstracts[index]
        st.rerun()


def open_selected_record(session: Session) -> None:
    """Open in `session` the record that the previous run selected in the file menu, if any."""
    if abstract := st.session_state.pop("selected_record", None):
        session.open_record(abstract)
        st.session_state.is_file_menu_open = False


def _render_example_selector(session: Session) -> None:
    texts = read_example_texts()
    st.caption("or pick a synthetic example:", width="content")
    render_choice(
        st.pills,
        "Synthetic example",
        {title: title for title in texts},
        session.example_title,
        lambda title: session.open_abstract(Abstract(PASTED_ID, texts[title])),
        label_visibility="collapsed",
    )


def _render_profile_selector(session: Session) -> None:
    st.caption("Profile", help=_PROFILE_HELP, width="content")
    render_choice(
        st.segmented_control,
        "Profile",
        {name: escape_markdown(name) for name in session.profiles},
        session.profile.name,
        lambda name: session.select_profile(session.profiles[name]),
        label_visibility="collapsed",
    )

    def apply_profile(profile: Profile) -> None:
        session.select_profile(profile)
        st.session_state.is_taxonomy_menu_open = False

    menu = st.popover("Categories", key="is_taxonomy_menu_open", on_change="rerun", type="tertiary")
    with menu, st.container(width=460), display_errors():
        if profile := render_taxonomy_upload(session.profile, "taxonomy"):
            st.button(
                "Use these categories", type="primary", on_click=apply_profile, args=(profile,)
            )
