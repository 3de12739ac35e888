"""An uploaded file of abstracts, and the questions about its columns."""

from dataclasses import dataclass, field, replace

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from xai_core.application import get_application
from xai_core.errors import InputError
from xai_core.hashing import hash_text
from xai_core.readers.columns import ColumnError, Columns
from xai_core.readers.dispatch import Reading, read_content
from xai_core.ui.components.display import escape_markdown

_UPLOADER_LABEL = "CSV, TSV, Excel, RIS, BibTeX, MEDLINE, XML, JSON or plain text"
_MAX_SUMMARY_LENGTH = 600
_MAX_CACHED_READINGS = 4


@dataclass(frozen=True, kw_only=True)
class Upload:
    """A file that has been read.

    Attributes:
        file_id: Differs for each upload, even of the same file.
        erased_count: The number of its distinct texts that were erased before the upload.
    """

    file_id: str
    file_name: str
    reading: Reading
    erased_count: int


@dataclass
class _UploaderState:
    """Incrementing `version` empties the uploader. The hashes are those of the previous run."""

    version: int = 0
    text_hashes: frozenset[str] = frozenset()
    erased_hashes: set[str] = field(default_factory=set)


def render_abstracts_upload(key: str, *, select_label_column: bool = False) -> Upload | None:
    """Draw a file uploader under the widget key `key`, and return its file once that is read.

    If one of the file's texts is erased after the upload, the file is discarded. With
    `select_label_column`, the user can name the column of a table that holds the labels.
    """
    studies = get_application().studies
    state: _UploaderState = st.session_state.setdefault(f"{key}-state", _UploaderState())
    is_discarded = not studies.find_erased_hashes(state.text_hashes) <= state.erased_hashes
    if is_discarded:
        state.version += 1
        _read_file.clear()
    file = st.file_uploader(_UPLOADER_LABEL, key=f"{key}-{state.version}")
    if is_discarded:
        st.info("A record of the uploaded file has been erased, so the file was closed.")
    state.text_hashes = frozenset()
    if file is None or (result := _resolve_columns(file, select_label_column)) is None:
        return None
    reading, state.text_hashes = result
    state.erased_hashes = studies.find_erased_hashes(state.text_hashes)
    _render_summary(reading)
    return Upload(
        file_id=file.file_id,
        file_name=file.name,
        reading=reading,
        erased_count=len(state.erased_hashes),
    )


def _render_summary(reading: Reading) -> None:
    """Warnings are separate from the rest, so that a long list of IDs cannot displace them."""
    summary = replace(reading, warnings=()).summary
    if len(summary) > _MAX_SUMMARY_LENGTH:
        summary = f"{summary[:_MAX_SUMMARY_LENGTH]}… Format: {reading.format_name}."
    st.caption(escape_markdown(summary))
    if reading.warnings:
        st.warning(escape_markdown(" ".join(reading.warnings)))


def _resolve_columns(
    file: UploadedFile, select_label_column: bool
) -> tuple[Reading, frozenset[str]] | None:
    """Read `file`, and ask the user about each column that is absent or ambiguous."""
    columns = Columns()
    while isinstance(result := _read_file(file.file_id, columns, file), ColumnError):
        question = f"{escape_markdown(result.problem)} Which holds the {result.part}?"
        if (column_name := st.selectbox(question, result.choices, index=None)) is None:
            return None
        columns = replace(columns, **{result.part: column_name})
    if select_label_column and columns.label is None and not isinstance(result, InputError):
        column_names = result[0].column_names
        if column_names and (
            column_name := st.selectbox(
                "Column with the labels", column_names, index=None, placeholder="Found by its name"
            )
        ):
            result = _read_file(file.file_id, replace(columns, label=column_name), file)
    if isinstance(result, InputError):
        st.error(escape_markdown(str(result)))
        return None
    return result


@st.cache_resource(
    scope="session", max_entries=_MAX_CACHED_READINGS, show_spinner="Reading the file"
)
def _read_file(
    file_id: str, columns: Columns, _file: UploadedFile
) -> tuple[Reading, frozenset[str]] | InputError:
    """Return the reading with its text hashes. The cache key is `file_id` and `columns`."""
    try:
        reading = read_content(_file.name, _file.getvalue(), columns)
    except InputError as error:
        return error
    return reading, frozenset(hash_text(abstract.text) for abstract in reading.abstracts)
