"""A study's random sample: drawing it, its reviewers' progress, and cancelling it."""

from collections import Counter

import streamlit as st

from xai_core import api
from xai_core.application import get_application
from xai_core.domain.user import Permission
from xai_core.domain.workflow import NextStep, StudyWorkflow
from xai_core.services.sampling import MAX_SAMPLE_REVIEWERS
from xai_core.ui.authentication import get_user, list_reviewer_names
from xai_core.ui.components.display import display_errors, escape_markdown
from xai_core.ui.studies.actions import StudyTab, finish_action, render_action_button
from xai_core.views.formatting import format_count
from xai_core.views.sections.workflow import has_blind_review

# A 95% Wilson interval on 100 observations extends at most 10 points to either side.
_FIRST_SAMPLE_SIZE = 100
_EXTENSION_SIZE = 50
_PROGRESS_WIDTH = 420


def render_sample_panel(workflow: StudyWorkflow) -> None:
    """Show the sample of `workflow` with each reviewer's progress, and its actions."""
    sample = workflow.sample
    if sample.size:
        st.write(
            f"{sample.reviewed_count:,} of {format_count(sample.size, 'sampled abstract')} decided "
            "by every assigned reviewer."
        )
        _render_reviewer_progress(workflow)
    elif workflow.has_file_labels:
        st.write(
            "The file labels every abstract, so no sample is needed. Draw one to measure how well "
            "reviewers agree."
        )
    else:
        st.write(
            "No sample is drawn. Only a random sample measures accuracy: the review queue holds "
            "the doubtful abstracts, and would understate it."
        )
    with st.container(horizontal=True):
        if workflow.next_step is not NextStep.DRAW_SAMPLE:
            render_draw_button(workflow)
        if has_blind_review(workflow) and render_action_button(
            "Cancel the undecided part", Permission.MANAGE_STUDY
        ):
            _open_cancel_dialog(workflow.summary.name)


def render_draw_button(workflow: StudyWorkflow, *, is_primary: bool = False) -> None:
    """Draw the button, styled by `is_primary`, that draws or extends the sample of `workflow`."""
    reason = ""
    if not workflow.summary.is_classified:
        reason = "Finish classifying the study first."
    elif workflow.sample.size >= workflow.case_count:
        reason = "No abstract is left to draw."
    if render_action_button(
        "Extend the sample" if workflow.sample.size else "Draw a sample",
        Permission.MANAGE_STUDY,
        disabled_reason=reason,
        type="primary" if is_primary else "secondary",
    ):
        _open_sample_dialog(workflow)


def suggest_draw_count(workflow: StudyWorkflow) -> tuple[int, str]:
    """Return how many cases to add to the sample of `workflow`, and a sentence on why."""
    policy, size = workflow.policy, workflow.sample.size
    needed_count = 0
    if policy and not (policy.is_lapsed or policy.uses_file_labels):
        needed_count = policy.drawn_count + (policy.additional_count or 0) - size
    if needed_count > 0:
        count, reason = needed_count, f"The acceptance policy needs about {needed_count:,} more."
    elif size:
        count, reason = _EXTENSION_SIZE, f"They are added to the {size:,} already drawn."
    else:
        count = _FIRST_SAMPLE_SIZE
        reason = f"A sample of {count} measures accuracy to within about 10 percentage points."
    if count > (undrawn_count := workflow.case_count - size):
        return undrawn_count, f"{reason} The study has {undrawn_count:,} left to draw."
    return count, reason


def _render_reviewer_progress(workflow: StudyWorkflow) -> None:
    items = get_application().samples.list_sample(workflow.summary.name)
    assigned_counts = Counter(
        name for item in items for name in set(map(str.casefold, item.blind_decisions))
    )
    for name, pending_count in workflow.sample.pending_counts.items():
        total = max(assigned_counts[name.casefold()], pending_count, 1)
        text = f"{name}: {total - pending_count:,} of {total:,} decided"
        st.progress(1 - pending_count / total, escape_markdown(text), width=_PROGRESS_WIDTH)


@st.dialog("Draw a random sample")
def _open_sample_dialog(workflow: StudyWorkflow) -> None:
    sample = workflow.sample
    suggested_count, reason = suggest_draw_count(workflow)
    st.write(
        "Each reviewer labels every drawn abstract, without seeing the model's label, the "
        "reference label or another reviewer's decision. The other pages stay closed to them "
        "until they finish."
    )
    with st.form("sample_form", border=False):
        # No `max_value`: a form would silently submit its previous value in place of a larger one.
        count = st.number_input("Abstracts to draw", value=suggested_count, step=10)
        st.caption(reason)
        reviewers = _render_reviewers_field(list(sample.pending_counts))
        st.caption("With two or more, the study also measures how well they agree.")
        is_submitted = st.form_submit_button("Draw and assign", type="primary")
    if is_submitted:
        with display_errors(), st.spinner("Drawing"):
            get_user().require_permission(Permission.MANAGE_STUDY)
            if not 0 < count <= (undrawn_count := workflow.case_count - sample.size):
                raise api.InputError(
                    f"Abstracts to draw must be 1 to {undrawn_count:,}; got {count:,}."
                )
            items = api.draw_sample(workflow.summary.name, sample.size + count, reviewers)
            finish_action(
                f"The sample has {format_count(len(items), 'abstract')}.", StudyTab.SAMPLE
            )


def _render_reviewers_field(previous_names: list[str]) -> list[str]:
    default_names = previous_names or [name for name in (get_user().name,) if name]
    if login_names := list_reviewer_names():
        default_keys = set(map(str.casefold, default_names))
        return st.multiselect(
            "Reviewers",
            login_names,
            [name for name in login_names if name.casefold() in default_keys],
            max_selections=MAX_SAMPLE_REVIEWERS,
        )
    text = st.text_input(
        "Reviewers, separated by commas",
        ", ".join(default_names),
        help="Each gives the same name on the Review page.",
    )
    return [name for name in text.split(",") if name.strip()]


@st.dialog("Cancel the undecided part?")
def _open_cancel_dialog(study_name: str) -> None:
    st.write(
        "The sample ends before its first abstract that a reviewer has yet to decide, so what "
        "remains is still random. Later decisions stay in the log, but count in no estimate."
    )
    if st.button("Cancel that part", type="primary"):
        with display_errors():
            get_user().require_permission(Permission.MANAGE_STUDY)
            abstracts = format_count(api.cancel_sample(study_name), "abstract")
            finish_action(f"Removed from the sample: {abstracts}.", StudyTab.SAMPLE)
