"""Sections on one case: the similarity of its explanations, and the effect of an edit."""

from collections.abc import Mapping
from itertools import combinations

from xai_core.domain.case import Case
from xai_core.metrics.similarity import SIMILARITY_MEASURES
from xai_core.views.formatting import format_number, format_signed
from xai_core.views.messages import get_label_name, get_ranking_name
from xai_core.views.sections.base import Section, Table


def build_similarity_section(case: Case, k: int | None = None) -> Section:
    """Build every similarity measure for the methods of `case`. `k` defaults to its unit's."""
    measures, k = SIMILARITY_MEASURES.values(), k or case.results.default_k
    rows = [
        [
            f"{get_ranking_name(a)} and {get_ranking_name(b)}",
            *(format_number(measure.compute_similarity(first, second, k)) for measure in measures),
        ]
        for (a, first), (b, second) in combinations(case.explanations.items(), 2)
    ]
    table = Table(["Pair", *(measure.display_name for measure in measures)], rows)
    return Section("Five measures of agreement", "In each, 1 means alike.", [table])


def build_what_if_section(original: Case, changed: Case) -> Section:
    """Build the comparison of the prediction of `original` with that of `changed`."""
    is_same = original.prediction.displayed_label == changed.prediction.displayed_label
    verb = "stays" if is_same else "becomes"
    return Section(
        "What if",
        f"With the change, the label {verb} {get_label_name(changed)}.",
        [build_score_change_table(original, changed.prediction.scores)],
    )


def build_score_change_table(case: Case, new_scores: Mapping[str, float]) -> Table:
    """Build a table of the class scores of `case` beside `new_scores`."""
    rows = [
        [
            case.profile.taxonomy[key].name,
            format_number(score, ".3f"),
            format_number(new_scores[key], ".3f"),
            format_signed(new_scores[key] - score),
        ]
        for key, score in case.prediction.scores.items()
    ]
    return Table(["Class score", "Before", "After", "Change"], rows)
