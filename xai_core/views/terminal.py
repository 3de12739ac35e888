"""Cases, sections and tables as terminal text."""

import textwrap
from collections.abc import Iterable, Iterator

lazy from tabulate import tabulate

from xai_core.analysis.concepts import find_deciding_concepts
from xai_core.attribution.registry import METHODS
from xai_core.domain.case import Case
from xai_core.domain.study import Study
from xai_core.views import messages
from xai_core.views.concept_messages import format_concept, format_concepts_title
from xai_core.views.formatting import format_count, format_sign_arrow, format_signed, join_sentences
from xai_core.views.risk_messages import (
    describe_case_risk,
    format_further_labels,
    list_flag_reasons,
)
from xai_core.views.sections.base import Section, Table
from xai_core.views.sections.checks import build_check_sections
from xai_core.views.sections.concept_agreement import format_concept_agreement
from xai_core.views.units import get_short_names, join_feature_names, substitute_unit

_LINE_WIDTH = 96
_MAX_COLUMN_WIDTH = 56
_SCORE_BAR_WIDTH = 20
_INDENT = "  "
_NO_BREAK_MARKER = "\0"  # replaces a space at which a line must not wrap


def format_case_text(
    name: str,
    case: Case,
    extra_sections: Iterable[Section] = (),
    *,
    evaluation_study: Study | None = None,
) -> str:
    """Format `case` under the heading `name`, with `extra_sections` after its check results.

    `evaluation_study` supplies the measured worth of the `low_agreement` flag.
    """
    labels = "; ".join(filter(None, (messages.get_label_name(case), format_further_labels(case))))
    risk = describe_case_risk(case)
    lines = [f"{name}: {labels}", *_iter_score_lines(case)]
    lines.append(_wrap_text(join_sentences(risk.headline, risk.reason, risk.second_opinion)))
    lines += (
        _wrap_text(f"Flag: {reason}") for reason in list_flag_reasons(case.flags, evaluation_study)
    )
    lines += _iter_concept_lines(case)
    has_methods = bool(case.request.methods)
    if case.explanations or case.unavailable:
        lines += _iter_explanation_lines(case)
    elif has_methods:
        lines.append(f"\n{messages.NOT_ASSESSED}")
    sections = (*build_check_sections(case), *extra_sections)
    lines += (f"\n{format_section_text(section)}" for section in sections)
    if has_methods:
        lines.append(f"\nCase {case.id}")
    return "\n".join([*lines, "", messages.format_provenance(case.profile)])


def format_section_text(section: Section) -> str:
    """Format all of `section` but its figure."""
    header_lines = (section.title, _wrap_text(section.warning), _wrap_text(section.summary))
    tables = (textwrap.indent(format_table_text(table), _INDENT) for table in section.tables)
    paragraphs = ("\n".join(filter(None, header_lines)), *tables, _wrap_text(section.note))
    return "\n\n".join(filter(None, paragraphs))


def format_table_text(table: Table) -> str:
    """Format `table`. Long cells wrap, and so do headers that are wider than their numbers."""
    if not table.rows:
        return "  ".join(table.header)
    column_count = len(table.rows[0])
    max_width = _LINE_WIDTH - len(_INDENT) if column_count == 1 else _MAX_COLUMN_WIDTH
    header = [
        textwrap.fill(text, max_width)
        if index < table.text_column_count
        else _wrap_numeric_header(text, (row[index] for row in table.rows))
        for index, text in enumerate(table.header)
    ]
    rows = [[_wrap_cell(text, max_width) for text in row] for row in table.rows]
    alignments = [
        "left" if index < table.text_column_count else "right" for index in range(column_count)
    ]
    return tabulate(rows, header, tablefmt="plain", disable_numparse=True, colalign=alignments)


def _wrap_cell(text: str, width: int) -> str:
    return text if len(text) <= width and text.isprintable() else textwrap.fill(text, width)


def _wrap_numeric_header(text: str, cells: Iterable[str]) -> str:
    width = max(map(len, (*text.split(), *cells)))
    return textwrap.fill(text, max(1, min(width, _MAX_COLUMN_WIDTH)))


def _wrap_text(text: str) -> str:
    return textwrap.fill(
        text, _LINE_WIDTH, initial_indent=_INDENT, subsequent_indent=_INDENT, break_on_hyphens=False
    )


def _iter_score_lines(case: Case) -> Iterator[str]:
    classes, scores = case.profile.taxonomy.classes, case.prediction.scores
    name_width = max(len(category.name) for category in classes)
    for category in classes:
        score_text = "no score of its own"
        if (score := scores.get(category.key)) is not None:
            score_text = f"{score:.3f} {'#' * round(score * _SCORE_BAR_WIDTH)}"
        yield f"{_INDENT}{category.name:{name_width}}  {score_text}".rstrip()


def _iter_concept_lines(case: Case) -> Iterator[str]:
    if concepts := find_deciding_concepts(case):
        yield f"\n{format_concepts_title(case, concepts)}"
    for summary in concepts:
        arrow = f"{format_sign_arrow(summary.value)} " if summary.value else ""
        name = format_concept(summary, case.profile.taxonomy)
        yield f"{_INDENT}{arrow}{name}  {summary.concept.url}"


def _iter_explanation_lines(case: Case) -> Iterator[str]:
    target_name, feature_names = messages.get_target_name(case), get_short_names(case.features)
    k = case.results.default_k
    count = min(k, len(feature_names))
    yield f"\nTop {format_count(count, case.unit)} for {target_name}: + supports it, − opposes it"
    for method, explanation in case.explanations.items():
        yield f"\n{METHODS[method].display_name} ({METHODS[method].value_unit})"
        if messages.is_negligible(case, method):
            yield f"{_INDENT}{substitute_unit(messages.NO_SINGLE_WORD, case.unit)}."
            continue
        top_features = join_feature_names(
            (
                f"{feature_names[index]} {format_signed(explanation.values[index])}".replace(
                    " ", _NO_BREAK_MARKER
                )
                for index in explanation.get_top_indices(k)
            ),
            case.unit,
        )
        yield _wrap_text(top_features).replace(_NO_BREAK_MARKER, " ")
        if explanation.completeness_error is not None:
            yield f"{_INDENT}Completeness error: {format_signed(explanation.completeness_error)}"
    yield from (f"\n{reason}" for key, reason in case.unavailable.items() if key in METHODS)
    yield f"\nAgreement\n{_wrap_text(messages.format_agreement_summary(case, k))}"
    if agreement := case.agreement():
        yield _wrap_text(messages.format_shared_features(case, agreement))
    if sentence := format_concept_agreement(case):
        yield _wrap_text(sentence)
