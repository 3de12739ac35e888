"""Sections on the agreement of each pair of methods, by class: the paper's Table 10."""

from xai_core.analysis import published
from xai_core.analysis.method_agreement import (
    CaseAgreements,
    is_label_explained,
    summarize_agreement,
    summarize_agreement_by_class,
)
from xai_core.domain.explanation import TOP_K
from xai_core.domain.study import Study
from xai_core.domain.taxonomy import Taxonomy
from xai_core.metrics.intervals import MIN_SAMPLE_SIZE, Estimate
from xai_core.views.formatting import TOO_FEW, format_count, format_interval, format_number
from xai_core.views.messages import get_ranking_name
from xai_core.views.sections.base import Section, Table
from xai_core.views.study_messages import format_unfinished_warning


def build_pair_sections(study: Study) -> list[Section]:
    """Build a section for the cases of `study` whose label is explained, and one for the rest."""
    taxonomy, sections = study.profile.taxonomy, []
    if selected := [pair for pair in study.case_agreements if is_label_explained(pair[0])]:
        table = _build_pair_table(taxonomy, selected, published.has_published_classes(taxonomy))
        scope = "whose label was explained."
        sections.append(_build_section(study, "Method pairs by class", scope, selected, table))
    if selected := [pair for pair in study.case_agreements if not is_label_explained(pair[0])]:
        table = _build_pair_table(taxonomy, selected, include_published=False)
        scope = (
            "with a catch-all label or none. "
            "The nearest specific class was explained, so these are kept apart."
        )
        sections.append(
            _build_section(study, "Where the label has no score", scope, selected, table)
        )
    return sections


def _build_section(
    study: Study, title: str, scope: str, case_agreements: CaseAgreements, table: Table
) -> Section:
    return Section(
        title,
        f"Mean Top-{TOP_K} Jaccard on {format_count(len(case_agreements), 'abstract')} {scope}",
        [table],
        note="Columns are labels on record, or else the model’s. Brackets hold 95% intervals. "
        f"A column of under {MIN_SAMPLE_SIZE} abstracts has none: they are {TOO_FEW}.",
        warning=format_unfinished_warning(study.summary),
    )


def _build_pair_table(
    taxonomy: Taxonomy, case_agreements: CaseAgreements, include_published: bool
) -> Table:
    by_class = summarize_agreement_by_class(case_agreements, list(taxonomy.classes_by_key))
    overall = summarize_agreement(case_agreements)
    summaries = [*by_class.values(), overall]
    class_headers = (
        f"{taxonomy[key].name} (n = {summary.case_count})" for key, summary in by_class.items()
    )
    header = ["Pair", *class_headers, "All"]
    jaccard_rows = [
        [
            ", ".join(map(get_ranking_name, pair)),
            *(_format_cell(summary.pairs.get(pair)) for summary in summaries),
        ]
        for pair in overall.pairs
    ]
    jaccard_rows.append(["All pairs", *(_format_cell(summary.mean) for summary in summaries)])
    footer_rows = [
        ["Chance", *(format_number(summary.chance) for summary in summaries)],
        ["Adjusted agreement", *(_format_cell(summary.adjusted) for summary in summaries)],
    ]
    if include_published:
        header.append("Published")
        by_pair = [*map(published.JACCARD_BY_PAIR.get, overall.pairs), published.JACCARD]
        for row, jaccard in zip(jaccard_rows, by_pair, strict=True):
            row.append(format_number(jaccard))
        by_column = [*(published.JACCARD_BY_CLASS[key] for key in by_class), published.JACCARD]
        footer_rows.append(["Published, all pairs", *map(format_number, by_column)])
        footer_rows = [[*row, ""] for row in footer_rows]
    return Table(header, jaccard_rows + footer_rows)


def _format_cell(estimate: Estimate | None) -> str:
    """Omit TOO_FEW, which the section's note states once for all cells."""
    if estimate is None or estimate.is_sample_too_small:
        return format_number(estimate.value if estimate else None)
    return format_interval(estimate)
