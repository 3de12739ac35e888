"""Sections on the agreement between methods over a study, and their grouping into tabs."""

from collections.abc import Callable

from xai_core.analysis.method_agreement import (
    compute_agreement_by_k,
    summarize_agreement,
    summarize_stop_words,
)
from xai_core.domain.explanation import TOP_K
from xai_core.domain.study import Study
from xai_core.metrics.intervals import MIN_SAMPLE_SIZE
from xai_core.views.formatting import (
    TOO_FEW,
    format_count,
    format_interval,
    format_number,
    join_sentences,
)
from xai_core.views.messages import get_ranking_name
from xai_core.views.sections.base import Section, Table
from xai_core.views.sections.concept_agreement import build_concept_agreement_section
from xai_core.views.sections.error_detection import build_error_detection_section
from xai_core.views.sections.faithfulness import build_faithfulness_section, build_stability_section
from xai_core.views.sections.method_pairs import build_pair_sections
from xai_core.views.study_messages import format_excluded_explanations, format_unfinished_warning
lazy from xai_core.views.figures.agreement import plot_agreement_by_k, plot_agreement_by_length


def build_agreement_sections(study: Study) -> list[Section]:
    """Build every agreement section of `study`, or none if no case has an agreement."""
    if not study.case_agreements:
        return []
    tab_sections = (section for build in AGREEMENT_TABS.values() for section in build(study))
    return [build_overview_section(study), *tab_sections]


def build_overview_section(study: Study) -> Section:
    """Build the statement of the mean agreement in `study`."""
    summary = summarize_agreement(study.case_agreements)
    is_random = study.manifest.is_random_sample
    sampling = "drawn at random" if is_random else "picked for being short and right"
    sentence = (
        f"Over {format_count(summary.case_count, 'abstract')} {sampling}, two methods’ top {TOP_K} "
        f"words have a mean Jaccard of {format_interval(summary.mean)}, against "
        f"{format_number(summary.chance)} by chance: an adjusted agreement of "
        f"{format_interval(summary.adjusted)}, where 0 is chance and 1 is identical."
    )
    return Section(
        "",
        join_sentences(sentence, format_excluded_explanations(study)),
        warning=format_unfinished_warning(study.summary),
    )


def build_length_section(study: Study) -> Section:
    """Build the plot of agreement against text length in `study`."""
    return Section(
        "Agreement against length",
        "Short abstracts agree more by luck alone, so flags go by adjusted agreement.",
        plot_figure=lambda: plot_agreement_by_length(study.case_agreements),
        note="Each mark is an abstract. Only its height above the dashed line is beyond chance.",
        warning=format_unfinished_warning(study.summary),
    )


def build_top_k_section(study: Study) -> Section:
    """Build the plot of agreement against k in `study`."""
    title, warning = "How it moves with k", format_unfinished_warning(study.summary)
    agreements_by_k = compute_agreement_by_k(study.case_agreements)
    if not (case_count := len(agreements_by_k[TOP_K])):
        summary = "No explained abstract is long enough to judge at every k."
        return Section(title, summary, warning=warning)
    interval_note = "Bars are 95% intervals."
    if case_count < MIN_SAMPLE_SIZE:
        interval_note = f"There are no intervals: these abstracts are {TOO_FEW}."
    return Section(
        title,
        f"Shorter and longer lists of top words, on the {format_count(case_count, 'abstract')} "
        "long enough to judge at every k.",
        plot_figure=lambda: plot_agreement_by_k(agreements_by_k),
        note=f"Chance rises with k, and lifts the raw Jaccard with it. {interval_note}",
        warning=warning,
    )


def build_stop_words_section(study: Study) -> Section:
    """Build the section on how much of the agreement in `study` is due to stop words."""
    summary = summarize_stop_words(study.case_agreements)
    fractions = {"Distinct words of an abstract, or a random list": summary.text_fraction}
    for method, fraction in summary.top_fractions.items():
        fractions[f"{get_ranking_name(method)}’s top {TOP_K}"] = fraction
    fractions["Words that two methods share"] = summary.overlap_fraction
    sentence = "No explained abstract is long enough to judge without words such as “the” and “of”."
    if case_count := summary.adjusted_without_stop_words.sample_size:
        sentence = (
            f"On the {format_count(case_count, 'abstract')} long enough to judge both ways, "
            f"adjusted agreement is {format_interval(summary.adjusted_with_stop_words)} with words "
            f"such as “the” and “of”, and {format_interval(summary.adjusted_without_stop_words)} "
            "when only the other words are ranked."
        )
    rows = [[name, format_interval(fraction, ".0%")] for name, fraction in fractions.items()]
    return Section(
        "How much is function words?",
        sentence,
        [Table(["Among", "Function words"], rows)],
        note="A word’s occurrences count together, so frequency can lift it in every method.",
        warning=format_unfinished_warning(study.summary),
    )


AGREEMENT_TABS: dict[str, Callable[[Study], list[Section]]] = {
    "Finding errors": lambda study: [build_error_detection_section(study)],
    "Method pairs": build_pair_sections,
    "Concepts": lambda study: [build_concept_agreement_section(study)],
    "Length and k": lambda study: [build_length_section(study), build_top_k_section(study)],
    "Function words": lambda study: [build_stop_words_section(study)],
    "Which to believe": lambda study: [
        build_faithfulness_section(study),
        build_stability_section(study),
    ],
}
