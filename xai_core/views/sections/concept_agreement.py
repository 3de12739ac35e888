"""Sections that set the agreement on concepts beside the agreement on words."""

from xai_core.analysis.concepts import compute_concept_agreement
from xai_core.analysis.method_agreement import compare_concept_agreement
from xai_core.domain.agreement import Agreement
from xai_core.domain.case import Case
from xai_core.domain.study import Study
from xai_core.metrics.intervals import Estimate
from xai_core.text.segmentation import DEFAULT_UNIT
from xai_core.views.formatting import (
    TOO_FEW,
    format_count,
    format_interval,
    format_number,
    join_sentences,
)
from xai_core.views.sections.base import Section, Table
from xai_core.views.study_messages import format_unfinished_warning

_TITLE = "Do the methods agree more on concepts than on words?"
_HEADER = ["Lists compared", "Overlap (Jaccard)", "By chance", "Beyond chance"]
_SUMMED_NOTE = (
    "A concept’s value is the sum of its words’. A concept with several words therefore tends to "
    "rank high under every method, as the row of shuffled values measures. Beyond chance is the "
    "adjusted agreement: 0 is chance, and 1 is identical."
)


def format_concept_agreement(case: Case) -> str:
    """State the agreement of `case` on concepts beside that on words; empty for another unit."""
    if case.unit != DEFAULT_UNIT or not (words := case.agreement()):
        return ""
    if (concepts := compute_concept_agreement(case)) is None:
        return "The text has too few concepts to judge agreement on them."
    return (
        f"Overlap beyond chance is {format_number(concepts.adjusted)} on the top {concepts.k} "
        f"concepts, summed from words, and {format_number(words.adjusted)} on the top {words.k} "
        "words."
    )


def build_unit_agreement_table(case: Case, word_case: Case | None) -> Table | None:
    """Build the agreements of one text on each unit, at that unit's default k.

    Args:
        case: Results of a run on any unit.
        word_case: The results on words, if there are any. It may be `case`.

    Returns:
        None unless there are two or more agreements to compare.
    """
    rows = []
    if word_case and word_case.has_requested_explanations:
        rows += _build_case_rows("words", word_case.agreement())
        rows += _build_case_rows(
            "concepts, summed from words", compute_concept_agreement(word_case)
        )
    if case.unit != DEFAULT_UNIT and case.has_requested_explanations:
        rows += _build_case_rows(f"{case.unit}s, run on {case.unit}s", case.agreement())
    return Table(_HEADER, rows) if len(rows) > 1 else None


def build_concept_agreement_section(study: Study) -> Section:
    """Build the comparison of the two agreements on the explained cases of `study`."""
    warning = format_unfinished_warning(study.summary)
    if not any(case.text for case, _ in study.case_agreements):
        summary = "This needs the abstracts’ texts. It appears once the corpus is downloaded."
        return Section(_TITLE, summary, warning=warning)
    if (comparison := compare_concept_agreement(study.case_agreements)) is None:
        summary = "No explained abstract has enough concepts to judge."
        return Section(_TITLE, summary, warning=warning)
    difference = comparison.adjusted_difference
    omitted_count = len(study.case_agreements) - difference.sample_size
    summary = join_sentences(
        _format_conclusion(difference, comparison.net_difference),
        f"On {format_count(difference.sample_size, 'abstract')}, overlap beyond chance is "
        f"{format_interval(comparison.concepts.adjusted)} on concepts and "
        f"{format_interval(comparison.words.adjusted)} on words: a difference of "
        f"{format_interval(difference, '+.2f')}.",
        "Less what summing alone gives, it is "
        f"{format_interval(comparison.net_difference, '+.2f')}.",
        f"This leaves out {omitted_count:,} with too few concepts." if omitted_count else "",
    )
    rows = [
        [
            name,
            format_interval(agreement.mean),
            format_number(agreement.chance),
            format_interval(agreement.adjusted),
        ]
        for name, agreement in (
            (f"Top {comparison.word_k} words", comparison.words),
            (f"Top {comparison.concept_k} concepts, summed from words", comparison.concepts),
            ("The same, summed from shuffled values", comparison.shuffled),
        )
    ]
    return Section(_TITLE, summary, [Table(_HEADER, rows)], note=_SUMMED_NOTE, warning=warning)


def _build_case_rows(name: str, agreement: Agreement | None) -> list[list[str]]:
    if agreement is None:
        return []
    values = (agreement.mean, agreement.chance, agreement.adjusted)
    return [[f"Top {agreement.k} {name}", *map(format_number, values)]]


def _format_conclusion(difference: Estimate, net_difference: Estimate) -> str:
    if difference.is_sample_too_small:
        return f"There are {TOO_FEW}."
    if difference.is_above(0):
        if net_difference.is_above(0):
            return "Yes."
        return "Only by as much as summing words can explain."
    return "No: they agree less." if difference.is_below(0) else "There is no clear difference."
