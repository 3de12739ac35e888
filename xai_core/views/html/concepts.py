"""A concept as the values that the templates' `render_concept` macro shows."""

from dataclasses import dataclass

from xai_core.analysis.concepts import ConceptSummary
from xai_core.domain.taxonomy import Taxonomy
from xai_core.views.concept_messages import format_concept_classes, format_negation
from xai_core.views.formatting import format_sign_arrow
from xai_core.views.palette import get_sign_color


@dataclass(frozen=True, kw_only=True)
class ConceptView:
    """A concept's display strings. `arrow` and `color` are empty if it has no value."""

    name: str
    url: str
    classes: str
    negation: str
    arrow: str
    color: str


def create_concept_view(summary: ConceptSummary, taxonomy: Taxonomy) -> ConceptView:
    """Return the display strings of `summary`, with the class names of `taxonomy`."""
    return ConceptView(
        name=summary.concept.name,
        url=summary.concept.url,
        classes=format_concept_classes(summary, taxonomy),
        negation=format_negation(summary),
        arrow=format_sign_arrow(summary.value) if summary.value else "",
        color=get_sign_color(summary.value) if summary.value else "",
    )
