"""A study's counts as a row of stages."""

from markupsafe import Markup

from xai_core.domain.workflow import StudyWorkflow
from xai_core.views.html.environment import read_static_asset, render_template
from xai_core.views.sections.workflow import (
    format_duplicate_note,
    format_standing,
    list_flow_counts,
)


def render_flow_html(workflow: StudyWorkflow) -> Markup:
    """Render the standing of `workflow`, and its counts in order."""
    return render_template(
        "flow.html",
        stylesheet=Markup(read_static_asset("flow.css")),
        standing=format_standing(workflow),
        counts=list_flow_counts(workflow),
        note=format_duplicate_note(workflow),
    )
