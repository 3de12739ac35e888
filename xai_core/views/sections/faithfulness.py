"""Sections on the faithfulness and the stability of each method over a study."""

from collections.abc import Mapping

from xai_core.analysis.faithfulness import (
    FaithfulnessSummary,
    estimate_self_agreement,
    select_leading_methods,
    summarize_faithfulness,
)
from xai_core.analysis.method_agreement import summarize_agreement
from xai_core.domain.check_results import RANDOM_RANKING, StabilityResult
from xai_core.domain.explanation import CONSENSUS, DEFAULT_METHODS, TOP_K
from xai_core.domain.study import Study
from xai_core.metrics.intervals import MIN_SAMPLE_SIZE
from xai_core.views.formatting import (
    TOO_FEW,
    format_count,
    format_interval,
    format_list,
    format_number,
)
from xai_core.views.messages import (
    FAITHFULNESS_NOTE,
    FAITHFULNESS_TITLE,
    SHAP_SEED_NOTE,
    STABILITY_TITLE,
    format_faithfulness_headers,
    get_ranking_name,
)
from xai_core.views.sections.base import Section, Table
from xai_core.views.study_messages import format_unfinished_warning
lazy from xai_core.views.figures.intervals import plot_intervals


def build_faithfulness_section(study: Study) -> Section:
    """Build the ranking of the methods by their faithfulness in `study`."""
    summaries, warning = summarize_faithfulness(study), format_unfinished_warning(study.summary)
    if not summaries:
        summary = "No abstract in this study has had the faithfulness check."
        return Section(FAITHFULNESS_TITLE, summary, warning=warning)
    metric_headers = format_faithfulness_headers(summaries[CONSENSUS].sufficiency)
    table = Table(
        ["Ranking", *metric_headers, "Gain", "Best in"],
        [_build_ranking_row(ranking, summary) for ranking, summary in summaries.items()],
    )
    gains = {
        get_ranking_name(ranking): summary.gain
        for ranking, summary in summaries.items()
        if ranking != RANDOM_RANKING
    }
    return Section(
        FAITHFULNESS_TITLE,
        _format_conclusion(summaries),
        [table],
        plot_figure=None
        if summaries[CONSENSUS].gain.is_sample_too_small
        else lambda: plot_intervals(gains, "Gain over random orders (class score)", 0),
        note=FAITHFULNESS_NOTE,
        warning=warning,
    )


def build_stability_section(study: Study) -> Section:
    """Build the comparison of agreement between methods and between seeds in `study`."""
    self_agreements, warning = (
        estimate_self_agreement(study),
        format_unfinished_warning(study.summary),
    )
    if not self_agreements:
        summary = "No abstract in this study has had the stability check."
        return Section(STABILITY_TITLE, summary, warning=warning)
    between_methods = summarize_agreement(
        [pair for pair in study.case_agreements if pair[0].results.get_finding(StabilityResult)]
    )
    rows = [
        ["Two random lists (the floor)", format_number(between_methods.chance)],
        ["Two different methods", format_interval(between_methods.mean)],
    ]
    for method, estimate in self_agreements.items():
        name = f"{get_ranking_name(method)} and itself, on another seed (its ceiling)"
        rows.append([name, format_interval(estimate)])
    return Section(
        STABILITY_TITLE,
        f"Top-{TOP_K} Jaccard on {format_count(between_methods.case_count, 'abstract')}.",
        [Table(["Lists compared", "Jaccard"], rows)],
        note=SHAP_SEED_NOTE,
        warning=warning,
    )


def _format_conclusion(summaries: Mapping[str, FaithfulnessSummary]) -> str:
    methods, consensus_gain = select_leading_methods(summaries), summaries[CONSENSUS].gain
    abstracts = format_count(consensus_gain.sample_size, "abstract")
    if consensus_gain.is_sample_too_small:
        return f"With {abstracts} checked, there are {TOO_FEW}: it takes {MIN_SAMPLE_SIZE} or more."
    if not any(summaries[method].gain.is_above(0) for method in methods):
        return f"On {abstracts}, no method clearly beats a random order of words."
    names = [get_ranking_name(method) for method in methods]
    if len(names) > 1:
        conclusion = (
            f"{format_list(names)} have the largest gains over random orders, and their intervals "
            "overlap, so none is clearly best"
        )
    else:
        conclusion = f"{names[0]} has the largest gain over random orders of any method"
    advantage = format_interval(summaries[methods[0]].consensus_advantage, "+.3f")
    return f"On {abstracts}, {conclusion}. The consensus’s gain, less {names[0]}’s, is {advantage}."


def _build_ranking_row(ranking: str, summary: FaithfulnessSummary) -> list[str]:
    metrics = (*summary.comprehensiveness.values(), *summary.sufficiency.values())
    return [
        get_ranking_name(ranking),
        *(format_number(value, ".3f") for value in metrics),
        "0" if ranking == RANDOM_RANKING else format_interval(summary.gain, ".3f"),
        str(summary.win_count) if ranking in DEFAULT_METHODS else "",
    ]
