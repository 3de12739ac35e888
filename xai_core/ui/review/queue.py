"""The reviewer's queue: its source, mode, filters and progress."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from xai_core.application import get_application
from xai_core.domain.case import Case
from xai_core.domain.flags import FLAG_NAMES
from xai_core.domain.query import CaseCounts, CaseQuery, CaseSource
from xai_core.domain.review import PENDING_STATUSES, STATUSES, UNREAD_STATUSES, ReviewItem
from xai_core.domain.user import Permission
from xai_core.ui.authentication import get_reviewer_name, get_user, render_reviewer_field
from xai_core.ui.components.choice import render_choice
from xai_core.ui.components.display import escape_markdown
from xai_core.ui.components.study_selector import get_selected_cell, resolve_linked_study
from xai_core.ui.components.views import render_paginated_table
from xai_core.ui.review.location import ADJUDICATE_MODE, deselect_case, select_case, select_queue
from xai_core.ui.review.state import get_review_state
from xai_core.views.sections.case_tables import build_queue_table
from xai_core.views.study_messages import format_cell_name

ADJUDICATION_STATUSES = ("disputed", "escalated")

_STANDALONE_SOURCE = " standalone"  # no study's name starts with a space


@dataclass(frozen=True)
class ReviewQueue:
    """The `listed_count` cases that match `query`, by descending review priority.

    With `is_adjudication`, a verdict on one of them is a ruling.
    """

    query: CaseQuery
    listed_count: int
    is_adjudication: bool = False

    @property
    def study_name(self) -> str | None:
        return self.query.source if isinstance(self.query.source, str) else None

    def list_items(self, offset: int, limit: int) -> list[ReviewItem]:
        """Return up to `limit` listed items after the first `offset`."""
        items = list(get_application().listings.iter_items(self.query, offset, limit))
        self._reveal_cell_labels(item.case for item in items)
        return items

    def get_item(self, case_id: str) -> ReviewItem:
        """Return the item of `case_id`, which a link may have taken from another source."""
        item = load_item(self.study_name, case_id)
        self._reveal_cell_labels([item.case])
        return item

    def claim_next_case(self, case_id: str = "") -> str | None:
        """Claim and return the available case after `case_id`, cyclically, or else the first."""
        return get_application().reviews.claim_next_case(self.query, get_reviewer_name(), case_id)

    def _reveal_cell_labels(self, cases: Iterable[Case]) -> None:
        """The name of the selected cell includes the true label of its cases."""
        get_review_state().revealed_ids.update(
            case.id for case in cases if (case.true_label, case.label) == self.query.cell
        )


def load_item(study_name: str | None, case_id: str) -> ReviewItem:
    """Return the item of `case_id`, with its record ID and labels in `study_name` if it has any."""
    application = get_application()
    if study_name:
        query = CaseQuery(source=study_name, case_id=case_id)
        if item := next(application.listings.iter_items(query), None):
            return item
    return application.reviews.get_item(case_id)


def render_queue_controls() -> ReviewQueue:
    """Draw the source, the filters, the progress and the reviewer, and return the queue."""
    with st.container():
        study_name, is_adjudication = _resolve_study(), _resolve_mode()
    with st.container(horizontal=True, vertical_alignment="center"):
        _render_source_selector(study_name)
        source = study_name or CaseSource.STANDALONE
        if is_adjudication:
            _render_exit_button("Adjudicating", "Leave adjudication", study_name)
            query = CaseQuery(source=source, statuses=ADJUDICATION_STATUSES)
        else:
            query = (study_name and _render_cell_filter(study_name)) or _render_filter_menu(source)
        counts = get_application().listings.count_cases(query)
        _render_progress(counts, is_cell=bool(query.cell))
        render_reviewer_field(is_compact=True)
    return ReviewQueue(query, counts.match_count, is_adjudication)


def render_queue_table(queue: ReviewQueue) -> None:
    """Show the listed items of `queue`. A click on one selects it."""
    st.caption(f"{queue.listed_count:,} listed, the riskiest first. Click one to review it.")
    if queue.listed_count:
        render_paginated_table(
            queue.listed_count,
            lambda offset, limit: build_queue_table(queue.list_items(offset, limit)),
            "queue_table",
            select_case,
        )


def _resolve_study() -> str | None:
    """On a first visit with no flagged standalone case, the first study is selected."""
    application = get_application()
    study_names = application.studies.list_names()
    study_name = resolve_linked_study(study_names)
    if study_name or st.query_params or get_review_state().location == {}:
        return study_name
    flagged = CaseQuery(source=CaseSource.STANDALONE, flag_names=tuple(FLAG_NAMES))
    if application.listings.count_cases(flagged).match_count:
        return None
    st.query_params["study"] = study_names[0]
    return study_names[0]


def _resolve_mode() -> bool:
    """Return whether the URL asks for adjudication, and the visitor's role permits it."""
    if st.query_params.get("mode") != ADJUDICATE_MODE:
        return False
    if get_user().has_permission(Permission.ADJUDICATE):
        return True
    st.warning("The adjudicator role is required to adjudicate, so this is the review queue.")
    del st.query_params["mode"]
    return False


def _render_source_selector(study_name: str | None) -> None:
    options = {_STANDALONE_SOURCE: "Pasted and reviewed cases"}
    options |= {name: f"Study: {name}" for name in get_application().studies.list_names()}

    def select_source(source: str) -> None:
        study = None if source == _STANDALONE_SOURCE else source
        select_queue(study=study, mode=st.query_params.get("mode"))

    selected_source = study_name or _STANDALONE_SOURCE
    arguments: dict[str, Any] = {"width": 250, "label_visibility": "collapsed"}
    render_choice(st.selectbox, "Cases", options, selected_source, select_source, **arguments)


def _render_exit_button(label: str, tooltip: str, study_name: str | None) -> None:
    """The button names a restricted queue, and returns to the whole queue of `study_name`."""
    st.button(
        escape_markdown(label),
        icon=":material/close:",
        help=tooltip,
        on_click=select_queue,
        kwargs={"study": study_name},
    )


def _render_cell_filter(study_name: str) -> CaseQuery | None:
    """Return the query for the undecided cases of the URL's cell, flagged or not, if it has one."""
    manifest, _ = get_application().studies.get_manifest(study_name)
    if (cell := get_selected_cell(manifest.profile.taxonomy)) is None:
        return None
    cell_name = format_cell_name(manifest.profile.taxonomy, cell)
    _render_exit_button(cell_name, "Leave this cell", study_name)
    statuses = tuple(status for status in STATUSES if status != "decided")
    return CaseQuery(source=study_name, cell=cell, statuses=statuses)


def _render_filter_menu(source: str | CaseSource) -> CaseQuery:
    options: dict[str, Any] = {"on_change": deselect_case, "persist_state": "session"}
    with st.popover("Filter", icon=":material/filter_list:"):
        statuses = st.pills(
            "Status",
            STATUSES,
            default=PENDING_STATUSES,
            selection_mode="multi",
            key="queue_statuses",
            **options,
        )
        flag_names = st.pills(
            "Flag",
            list(FLAG_NAMES),
            format_func=FLAG_NAMES.__getitem__,
            selection_mode="multi",
            key="queue_flags",
            **options,
        )
        search = st.text_input("Search", key="queue_search", **options)
    return CaseQuery(
        source=source, statuses=tuple(statuses), flag_names=tuple(flag_names), search=search
    )


def _render_progress(counts: CaseCounts, *, is_cell: bool) -> None:
    """Within a cell, every case needs a decision. Otherwise those that are final unread do not."""
    by_status = {status: counts.status_counts.get(status, 0) for status in STATUSES}
    total = sum(by_status.values())
    if is_cell:
        description = "cases in this cell"
    else:
        total -= sum(by_status[status] for status in UNREAD_STATUSES)
        description = "cases for review" if by_status["accepted"] else "flagged cases"
    text = f"{by_status['decided']:,} of {total:,} {description} decided"
    statuses = [status for status in (*PENDING_STATUSES, "accepted") if by_status[status]]
    if statuses:
        text += f"; {', '.join(f'{by_status[status]:,} {status}' for status in statuses)}"
    st.progress(by_status["decided"] / max(1, total), text)
