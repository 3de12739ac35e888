"""The New study dialog. Nothing is stored until its form is submitted."""

from collections.abc import Sequence
from pathlib import PurePath

import streamlit as st

from xai_core.application import get_application
from xai_core.checks.registry import CHECKS
from xai_core.domain.abstract import Abstract
from xai_core.domain.request import SEED_RANGE
from xai_core.domain.user import Permission
from xai_core.errors import InputError
from xai_core.services.study_design import (
    DEFAULT_CHECKS,
    MAX_NAME_LENGTH,
    Design,
    validate_study_name,
)
from xai_core.storage.corpus import SPLIT_SHA256, describe_split
from xai_core.ui.authentication import get_user
from xai_core.ui.components.display import display_errors
from xai_core.ui.components.study_selector import select_study
from xai_core.ui.components.taxonomy_upload import render_taxonomy_upload
from xai_core.ui.components.upload import Upload, render_abstracts_upload
from xai_core.ui.resources import get_job_queue, get_study_jobs
from xai_core.ui.session import get_session
from xai_core.ui.studies.label_mapping import render_label_mapping
from xai_core.ui.studies.run_panel import create_study_job
from xai_core.views.formatting import format_count

_FILE_SOURCE = "A file of your own"
_SPLITS_BY_SOURCE = {f"The corpus’s {split} split": split for split in SPLIT_SHA256}


@st.dialog("New study", width="medium")
def open_study_form() -> None:
    """Ask for a study's source, name and design. On submission, start its estimate."""
    source = st.segmented_control(
        "Abstracts", [_FILE_SOURCE, *_SPLITS_BY_SOURCE], default=_FILE_SOURCE, required=True
    )
    upload, default_name = None, ""
    source_container = st.container()
    with source_container:
        if split := _SPLITS_BY_SOURCE.get(source):
            st.caption(f"{describe_split(split)}. It is downloaded if it is not on this machine.")
            default_name = f"corpus {split}"
        elif upload := render_abstracts_upload("study_upload", select_label_column=True):
            default_name = PurePath(upload.file_name).stem[:MAX_NAME_LENGTH]
    name = _render_name_field(default_name)
    design = None
    with st.container(), display_errors():
        design = _render_design_fields()
    abstracts: Sequence[Abstract] = ()
    restore_erased = False
    if upload and design:
        with source_container:
            restore_erased = _render_erasure_notice(upload)
            abstracts = render_label_mapping(upload.reading.abstracts, design.profile.taxonomy)
    is_valid = bool(design and (split or upload))
    if st.button("Estimate the time", type="primary", disabled=not is_valid) and design:
        with display_errors(), st.spinner("Storing the study"):
            get_user().require_permission(Permission.RUN_STUDY)
            _validate_name(name, restore_erased)
            studies, executor = get_application().studies, get_job_queue().create_executor()
            if upload:
                source, without_abstract = upload.file_name, upload.reading.without_abstract
            else:
                source, abstracts = studies.load_corpus(_SPLITS_BY_SOURCE[source])
                without_abstract = ()
            study_run = studies.prepare_study(
                name,
                abstracts,
                design,
                executor,
                source=source,
                without_abstract=without_abstract,
                table=upload.reading.table if upload else None,
                restore_erased=restore_erased,
            )
            create_study_job(study_run)
            select_study(study_run.study_name)
            st.rerun()


def _render_name_field(default_name: str) -> str:
    """A change of `default_name` replaces the field's value, unless the user has typed one."""
    state = st.session_state
    previous_default = state.get("default_study_name", "")
    if default_name != previous_default and state.get("study_name", "") in ("", previous_default):
        state.study_name = default_name
    state.default_study_name = default_name
    return st.text_input("Name", key="study_name", max_chars=MAX_NAME_LENGTH).strip()


def _render_design_fields() -> Design:
    """Raise InputError if the uploaded taxonomy file is invalid."""
    session = get_session()
    profile_names = list(session.profiles)
    with st.container(horizontal=True):
        default_index = profile_names.index(session.preferred_profile.name)
        profile = session.profiles[st.selectbox("Model and settings", profile_names, default_index)]
        per_class = st.number_input("Abstracts per category", 1, value=None, placeholder="All")
        explain_count = st.number_input(
            "Abstracts to explain", 0, step=5, help="Drawn at random, evenly from the categories."
        )
    with st.expander("Checks, seed and your own categories"):
        checks = st.multiselect(
            "Checks on each explained abstract",
            list(CHECKS),
            DEFAULT_CHECKS,
            format_func=lambda key: CHECKS[key].display_name,
        )
        seed = st.number_input("Seed", SEED_RANGE[0], SEED_RANGE[-1])
        profile = render_taxonomy_upload(profile, "study_taxonomy") or profile
    return Design(profile, per_class, explain_count, tuple(checks), seed)


def _render_erasure_notice(upload: Upload) -> bool:
    """Return whether the user has chosen to store the erased texts of `upload` again."""
    if not upload.erased_count:
        return False
    is_restored = st.session_state.get("restored_file_id") == upload.file_id
    notice = f"This file holds {format_count(upload.erased_count, 'text')} erased earlier."
    with st.container(horizontal=True, vertical_alignment="center"):
        if is_restored:
            st.warning(f"{notice} The study will store what was erased again.")
        else:
            st.warning(f"{notice} What was erased is left out of the study.")
        st.button(
            "Leave it out" if is_restored else "Store it again",
            on_click=st.session_state.update,
            kwargs={"restored_file_id": None if is_restored else upload.file_id},
        )
    return is_restored


def _validate_name(name: str, restore_erased: bool) -> None:
    validate_study_name(name)
    job = get_study_jobs().get(name)
    if job and job.is_active and not job.is_awaiting_start:
        raise InputError(f"The study '{name}' is running. Cancel it, or choose another name.")
    if restore_erased and name in get_application().studies.list_names():
        raise InputError(f"The study '{name}' exists. To store erased text, choose another name.")
