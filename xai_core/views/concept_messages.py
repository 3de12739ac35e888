"""Plain-text names and sentences about a case's MeSH concepts."""

from collections.abc import Iterable, Sequence

from xai_core.analysis.concepts import (
    CONCEPT_UNIT,
    ConceptSummary,
    find_feature_concepts,
    summarize_concepts,
)
from xai_core.domain.case import Case
from xai_core.domain.patterns import Pattern
from xai_core.domain.taxonomy import Taxonomy
from xai_core.text.segmentation import DEFAULT_UNIT
from xai_core.views.messages import get_target_name

_MAX_LISTED_CONCEPTS = 4


def format_concepts_title(case: Case, concepts: Sequence[ConceptSummary]) -> str:
    """Return the heading of `concepts`, which `find_deciding_concepts` returned for `case`."""
    if not concepts:
        return "No MeSH concept was found"
    if concepts[0].value is None:
        return "Main concepts, by mentions"
    return f"Deciding concepts: ▲ for, ▼ against {get_target_name(case)}"


def format_concept_classes(summary: ConceptSummary, taxonomy: Taxonomy) -> str:
    """List the names in `taxonomy` of the classes of `summary`; empty if it has none."""
    return ", ".join(taxonomy[key].name for key in summary.class_keys)


def format_negation(summary: ConceptSummary) -> str:
    """State whether the text denies the concept of `summary`; empty if no mention does."""
    if summary.negated_count == summary.mention_count:
        return "negated"
    return (
        f"negated {summary.negated_count} of {summary.mention_count}"
        if summary.negated_count
        else ""
    )


def format_concept(summary: ConceptSummary, taxonomy: Taxonomy) -> str:
    """Return the name of `summary`, with its classes in `taxonomy` and any negation."""
    details = (format_concept_classes(summary, taxonomy), format_negation(summary))
    suffix = ", ".join(filter(None, details))
    return f"{summary.concept.name} ({suffix})" if suffix else summary.concept.name


def format_pattern_concepts(case: Case, pattern: Pattern) -> str:
    """Restate `pattern` in the concepts of `case`; empty where that would add nothing."""
    taxonomy = case.profile.taxonomy
    if pattern.feature_indices and case.unit in (DEFAULT_UNIT, CONCEPT_UNIT):
        if concepts := find_feature_concepts(case, pattern.feature_indices):
            return f"The concepts involved: {_format_concepts(concepts, taxonomy)}."
        return "No medical concept is involved."
    if pattern.class_key and taxonomy[pattern.class_key].mesh:
        name, summaries = taxonomy[pattern.class_key].name, summarize_concepts(case).values()
        if concepts := [entry for entry in summaries if pattern.class_key in entry.class_keys]:
            return f"The concepts of {name}: {_format_concepts(concepts, taxonomy)}."
        return f"No concept in the text belongs to {name}."
    return ""


def _format_concepts(concepts: Iterable[ConceptSummary], taxonomy: Taxonomy) -> str:
    names = [format_concept(summary, taxonomy) for summary in concepts]
    if (omitted_count := len(names) - _MAX_LISTED_CONCEPTS) > 0:
        names[_MAX_LISTED_CONCEPTS:] = [f"and {omitted_count} more"]
    return "; ".join(names)
