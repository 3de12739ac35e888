"""Sections on the explanations and failure patterns of a study, by confusion matrix cell."""

from collections.abc import Mapping, Sequence

from xai_core.analysis.accuracy import group_cases_by_cell
from xai_core.analysis.patterns import (
    PatternRates,
    count_patterns,
    count_supporting_concepts,
    count_top_supporting_features,
    estimate_pattern_rates,
)
from xai_core.domain.case import Case
from xai_core.domain.patterns import PATTERN_DESCRIPTIONS, PATTERN_NAMES
from xai_core.domain.study import Study, StudySummary
from xai_core.metrics.classification import Cell
from xai_core.metrics.intervals import MIN_SAMPLE_SIZE
from xai_core.views.formatting import (
    TOO_FEW,
    format_count,
    format_interval,
    format_list,
    join_sentences,
)
from xai_core.views.sections.base import Section, Table
from xai_core.views.study_messages import format_cell_name, format_unfinished_warning

_MAX_FEATURE_COUNT = 12
_MAX_CONCEPT_COUNT = 6


def build_cell_section(study: StudySummary, cell: Cell, cases: Sequence[Case]) -> Section:
    """Build the influential words and patterns of `cell` of `study`, from its explained `cases`."""
    counts = study.outcome_counts.items()
    case_count = sum(
        count for outcome, count in counts if (outcome.source_label, outcome.label) == cell
    )
    explained_count = sum(case.is_explained for case in cases)
    tables = []
    if concept_counts := count_supporting_concepts(cases).most_common(_MAX_CONCEPT_COUNT):
        concepts = "; ".join(f"{name} ({count})" for name, count in concept_counts)
        tables.append(
            Table(["Concepts that drive it most often, and in how many cases"], [[concepts]])
        )
    if feature_counts := count_top_supporting_features(cases).most_common(_MAX_FEATURE_COUNT):
        features = ", ".join(f"{name} ({count})" for name, count in feature_counts)
        header = ["Words that drive it most often, and in how many cases"]
        tables.append(Table(header, [[features]]))
    checked_count, pattern_counts = count_patterns(cases)
    if checked_count:
        rows = [
            [PATTERN_NAMES[key], f"{count} of {checked_count}"]
            for key, count in pattern_counts.items()
        ]
        tables.append(Table(["Suggested failure pattern", "Cases"], rows))
    if not case_count:
        note = ""
    elif not explained_count:
        note = "Explain some of its cases to see the words that drive it."
    elif not feature_counts:
        note = "The words that drive it appear once the corpus is downloaded."
    elif cell[1] not in cases[0].prediction.scores:
        note = "This label has no score, so the words are those for the nearest class."
    else:
        note = ""
    return Section(
        format_cell_name(study.profile.taxonomy, cell),
        f"{format_count(case_count, 'case')}, {explained_count:,} explained.",
        tables,
        note=note,
        warning=format_unfinished_warning(study),
    )


def build_patterns_section(study: Study) -> Section:
    """Build each pattern's rate by outcome in `study`, and its count in each confusion cell."""
    title, warning = "Failure patterns", format_unfinished_warning(study.summary)
    if not (cell_table := _build_cell_table(study)).rows:
        summary = "No labelled case has been explained and checked for them."
        return Section(title, summary, warning=warning)
    rates = estimate_pattern_rates(study.explained_cases)
    summary = _format_conclusion(rates)
    if unlabeled_count := sum(not case.true_label for case in study.explained_cases):
        abstracts = format_count(unlabeled_count, "explained abstract")
        summary += f" This leaves out {abstracts} with no recognised label on record."
    return Section(
        title,
        summary,
        [_build_rate_table(rates), cell_table],
        note="A case may show several patterns. Brackets hold 95% intervals, and a difference is "
        "clear where they do not overlap.",
        warning=warning,
    )


def _format_conclusion(rates: Mapping[str, PatternRates]) -> str:
    wrong, right = next(iter(rates.values()))
    if wrong.is_sample_too_small or right.is_sample_too_small:
        return (
            f"There are {TOO_FEW} whether a pattern marks wrong labels: it takes {MIN_SAMPLE_SIZE} "
            f"checked cases with a wrong label and {MIN_SAMPLE_SIZE} with a right one."
        )
    wrong_names = [
        PATTERN_NAMES[key].lower()
        for key, (wrong, right) in rates.items()
        if wrong.is_above(right.high or 1)
    ]
    right_names = [
        PATTERN_NAMES[key].lower()
        for key, (wrong, right) in rates.items()
        if right.is_above(wrong.high or 1)
    ]
    return join_sentences(
        f"More common in wrong labels: {format_list(wrong_names)}."
        if wrong_names
        else "No pattern is clearly more common in wrong labels than in right ones.",
        f"More common in right labels: {format_list(right_names)}." if right_names else "",
    )


def _build_rate_table(rates: Mapping[str, PatternRates]) -> Table:
    wrong, right = next(iter(rates.values()))
    header = [
        "Pattern",
        "Meaning",
        f"In {format_count(wrong.sample_size, 'wrong label')}",
        f"In {format_count(right.sample_size, 'right label')}",
    ]
    rows = [
        [
            PATTERN_NAMES[key],
            PATTERN_DESCRIPTIONS[key],
            *(format_interval(rate, ".0%") for rate in pattern_rates),
        ]
        for key, pattern_rates in rates.items()
    ]
    return Table(header, rows, text_column_count=2)


def _build_cell_table(study: Study) -> Table:
    rows = []
    for cell, cases in group_cases_by_cell(study.explained_cases).items():
        checked_count, pattern_counts = count_patterns(cases)
        if checked_count:
            names = map(study.profile.taxonomy.get_display_name, cell)
            rows.append([*names, *map(str, (checked_count, *pattern_counts.values()))])
    header = ["On record", "Called", "Checked", *PATTERN_NAMES.values()]
    return Table(header, sorted(rows), text_column_count=2)
