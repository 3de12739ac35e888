"""A study as one self-contained, printable HTML document."""

from collections.abc import Sequence

from markupsafe import Markup

from xai_core.domain.review import ReviewItem
from xai_core.domain.study import Study
from xai_core.domain.workflow import StudyWorkflow
from xai_core.views.report_document import build_provenance_section, render_document
from xai_core.views.sections.accuracy import build_excluded_sections, build_outcome_sections
from xai_core.views.sections.agreement import build_agreement_sections
from xai_core.views.sections.base import Section
from xai_core.views.sections.cells import build_patterns_section
from xai_core.views.sections.error_risk import build_risk_sections
from xai_core.views.sections.flag_coverage import build_flag_coverage_section
from xai_core.views.sections.further_labels import build_further_labels_sections
from xai_core.views.sections.policy import build_policy_section
from xai_core.views.sections.review import build_decisions_section
from xai_core.views.sections.workflow import build_workflow_sections, has_blind_review
from xai_core.views.sections.workflow_methods import build_methods_section
from xai_core.views.study_messages import format_study_summary


def render_study_report(
    study: Study,
    items: Sequence[ReviewItem],
    workflow: StudyWorkflow,
    *,
    risks: Sequence[float] = (),
    sample: Sequence[tuple[float, bool]] = (),
    log_head: str | None = None,
) -> Markup:
    """Render the report of `study`.

    A blind review withholds the sample's decisions, and all that depends on a reference label.

    Args:
        study: Its results.
        items: Its cases, with their review histories.
        workflow: Its standing.
        risks, sample: Those of its `References`, for the plot of review effort.
        log_head: The digest at the end of the review log; None if that is empty.
    """
    manifest, is_blind = study.manifest, has_blind_review(workflow)
    visible_items = [item for item in items if not (is_blind and item.assignments)]
    identifiers = [
        ("Source", manifest.source),
        ("Command", manifest.command or "Run from the dashboard or API"),
    ]
    sections = [
        Section("", format_study_summary(study.summary)),
        *build_workflow_sections(workflow),
        build_policy_section(workflow.policy, risks, sample, is_blind=is_blind),
        build_methods_section(workflow, items),
        _build_log_section(log_head),
        *(build_excluded_sections(study.summary) if is_blind else _build_result_sections(study)),
        build_provenance_section(
            study.profile, manifest.seed, study.agreement_threshold, identifiers
        ),
    ]
    if not is_blind or any(item.history for item in visible_items):
        sections.append(build_decisions_section(visible_items, study.profile.taxonomy))
    return render_document("report.html", f"Study {study.name}", sections)


def _build_result_sections(study: Study) -> list[Section]:
    return [
        *build_outcome_sections(study.summary, use_figure=True),
        *build_further_labels_sections(study),
        *build_risk_sections(study),
        build_patterns_section(study),
        *build_agreement_sections(study),
        build_flag_coverage_section(study),
    ]


def _build_log_section(log_head: str | None) -> Section:
    if log_head is None:
        return Section("Review log", "The log is empty.")
    return Section(
        "Review log",
        f"The log's head is {log_head}.",
        note="The log covers every study. “xai-audit review verify --head HEAD” proves later that "
        "no entry up to this one was changed or removed.",
    )
