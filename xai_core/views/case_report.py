"""A case as one self-contained, printable HTML document."""

from dataclasses import replace

from markupsafe import Markup

from xai_core.analysis.concepts import select_concept_source
from xai_core.domain.case import Case
from xai_core.domain.review import ReviewItem
from xai_core.domain.study import Study
from xai_core.text.segmentation import DEFAULT_UNIT
from xai_core.views import messages
from xai_core.views.figures.heatmap import plot_heatmap
from xai_core.views.figures.waterfall import plot_waterfall
from xai_core.views.html.overlap import render_overlap_html
from xai_core.views.html.prediction import render_hypotheses_html, render_prediction_html
from xai_core.views.html.saliency import render_saliency_html, render_text_html
from xai_core.views.report_document import build_provenance_section, render_document, render_section
from xai_core.views.sections.base import Section
from xai_core.views.sections.case import build_similarity_section, build_what_if_section
from xai_core.views.sections.checks import build_check_sections
from xai_core.views.sections.concept_agreement import build_unit_agreement_table
from xai_core.views.sections.review import build_decisions_section
from xai_core.views.units import substitute_unit


def render_case_report(
    case: Case, item: ReviewItem, evaluation_study: Study | None, changed: Case | None = None
) -> Markup:
    """Render the report of one case.

    Args:
        case: The results to show.
        item: The case's record name, flags and review history.
        evaluation_study: The bundled study that makes the same predictions, if there is one.
        changed: The prediction for an edited text, to compare with the case's.
    """
    sections = build_check_sections(case)
    if changed:
        sections.append(build_what_if_section(case, changed))
    identifiers = [
        ("Case", case.id),
        ("Record", item.case.name),
        ("Text SHA-256", case.text_hash),
        ("Unit", case.unit),
    ]
    threshold = item.case.agreement_threshold or case.agreement_threshold
    sections.append(build_provenance_section(case.profile, case.seed, threshold, identifiers))
    word_case = _select_word_case(case, item)
    return render_document(
        "case_report.html",
        f"Audit of {item.case.name}",
        sections,
        prediction=render_prediction_html(
            select_concept_source(case, word_case), item.flags, evaluation_study
        ),
        decisions=render_section(build_decisions_section([item], case.profile.taxonomy)),
        hypotheses=render_hypotheses_html(case),
        **_build_explanation_context(case, word_case),
    )


def _select_word_case(case: Case, item: ReviewItem) -> Case | None:
    """Return the results on words for the target of `case`, if it or `item` has them."""
    if case.unit == DEFAULT_UNIT:
        return case
    if not case.explains_top_class:
        return None
    return replace(case, results=item.case.results, computed_request=None)


def _build_explanation_context(case: Case, word_case: Case | None) -> dict[str, object]:
    if not case.explanations:
        return {
            "is_explained": False,
            "not_explained": render_section(Section("Not explained", messages.NOT_ASSESSED)),
            "text": render_text_html(case),
        }
    k = case.results.default_k
    return {
        "is_explained": True,
        "unit": case.unit,
        "k": k,
        "target_name": messages.get_target_name(case),
        "saliency": render_saliency_html(case, list(case.explanations), k),
        "agreement_sections": list(
            map(render_section, _build_case_agreement_sections(case, word_case))
        ),
        "overlap": render_overlap_html(case, k),
    }


def _build_case_agreement_sections(case: Case, word_case: Case | None) -> list[Section]:
    summary, k = messages.NOT_ASSESSED, case.results.default_k
    if case.has_requested_explanations:
        summary = messages.format_agreement_summary(case, k)
    sections = [Section("", summary)]
    if case.agreement():
        heatmap = Section(
            "",
            summary,
            plot_figure=lambda: plot_heatmap(case, k),
            note=messages.AGREEMENT_CAVEAT,
        )
        sections = [heatmap, build_similarity_section(case)]
    if table := build_unit_agreement_table(case, word_case):
        sections.append(
            Section("Agreement by unit", "Beyond chance, 0 is chance and 1 is identical.", [table])
        )
    if "shap" in case.explanations:
        waterfall = Section(
            "SHAP waterfall",
            substitute_unit(messages.WATERFALL_NOTE, case.unit),
            plot_figure=lambda: plot_waterfall(case, k),
        )
        sections.append(waterfall)
    return sections
