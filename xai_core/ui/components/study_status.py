"""A study's summary on the pages that analyze it, and the download of the corpus."""

import streamlit as st

from xai_core.application import get_application
from xai_core.domain.study import StudySummary
from xai_core.storage.corpus import CORPUS_REPOSITORY
from xai_core.ui.components.display import display_errors, escape_markdown
from xai_core.views.study_messages import format_study_summary


def render_study_status(study: StudySummary) -> None:
    """Show the progress of `study`, with a link to its run if that is unfinished."""
    with st.container():
        st.caption(escape_markdown(format_study_summary(study)))
        if not study.is_finished:
            st.page_link(
                "pages/studies.py",
                label="Follow or resume it on the Studies page",
                icon=":material/arrow_forward:",
                query_params={"study": study.name},
            )
        render_missing_corpus(study)


def render_missing_corpus(study: StudySummary) -> None:
    """Offer to download the corpus if `study` is bundled and lacks its texts."""
    studies = get_application().studies
    if study.is_bundled and not any(case.text for case in studies.get_study(study.name).cases):
        render_corpus_download()


def render_corpus_download() -> None:
    """Offer to download the corpus, which holds the texts of the bundled studies."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(
            "This study ships without the abstracts themselves. To read, search and review them, "
            f"download the corpus (3.6 MB) from its makers, `github.com/{CORPUS_REPOSITORY}`."
        )
        is_clicked = st.button("Download the corpus")
    if is_clicked:
        with display_errors(), st.spinner("Downloading"):
            get_application().studies.load_corpus("test")
            st.rerun()
