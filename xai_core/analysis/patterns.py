"""Failure patterns and influential features: their counts over cases, and their evidence."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from xai_core.analysis.concepts import find_deciding_concepts
from xai_core.domain.case import Case
from xai_core.domain.patterns import PATTERN_NAMES, Pattern, get_top_supporting_features
from xai_core.metrics.intervals import Estimate, estimate_proportion


class PatternRates(NamedTuple):
    """The proportions of the `wrong` and of the `right` labels that show one pattern."""

    wrong: Estimate
    right: Estimate


def count_top_supporting_features(cases: Iterable[Case]) -> Counter[str]:
    """Count, by name, the explained `cases` in which a feature is among the most supporting."""
    counts = Counter[str]()
    for case in cases:
        if case.text and case.is_explained:
            names = case.features.names
            counts.update(names[index] for index in get_top_supporting_features(case.explanations))
    return counts


def count_supporting_concepts(cases: Iterable[Case]) -> Counter[str]:
    """Count, by name, the `cases` in which a deciding concept supports the explained class."""
    return Counter(
        summary.concept.name
        for case in cases
        for summary in find_deciding_concepts(case)
        if summary.value is not None and summary.value > 0
    )


def estimate_pattern_rates(cases: Sequence[Case]) -> dict[str, PatternRates]:
    """Estimate each pattern's rates among the labeled `cases` that have had the check."""
    wrong_total, wrong_counts = count_patterns(case for case in cases if case.is_misclassified)
    right_total, right_counts = count_patterns(
        case for case in cases if case.true_label and not case.is_misclassified
    )
    return {
        key: PatternRates(
            estimate_proportion(wrong_counts[key], wrong_total),
            estimate_proportion(right_counts[key], right_total),
        )
        for key in PATTERN_NAMES
    }


def count_patterns(cases: Iterable[Case]) -> tuple[int, dict[str, int]]:
    """Return how many `cases` have had the `patterns` check, and how many show each pattern."""
    pattern_lists = [patterns for case in cases if (patterns := case.patterns) is not None]
    counts = Counter(pattern.key for patterns in pattern_lists for pattern in patterns)
    return len(pattern_lists), {key: counts[key] for key in PATTERN_NAMES}


def format_pattern_evidence(case: Case, pattern: Pattern) -> str:
    """Return the evidence sentence of `pattern`, with the feature names of `case` filled in."""
    return pattern.evidence.replace("{words}", quote_features(case, pattern.feature_indices))


def quote_features(case: Case, feature_indices: Iterable[int]) -> str:
    """Return the features of `case` at `feature_indices` as an English list of quotations."""
    names = [f"“{case.features.display_names[index]}”" for index in feature_indices]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
