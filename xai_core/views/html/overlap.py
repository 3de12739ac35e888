"""The overlap of the methods' top-k sets as HTML."""

from collections.abc import Mapping

from markupsafe import Markup

from xai_core.domain.case import Case
from xai_core.views.formatting import format_sign_arrow
from xai_core.views.html.environment import render_template
from xai_core.views.html.word_cards import attach_word_cards
from xai_core.views.messages import format_method_name, get_ranking_name, is_negligible
from xai_core.views.palette import get_sign_color
from xai_core.views.units import get_short_names

type _RankCell = tuple[str, str]  # (text, CSS background color)

_NEGLIGIBLE_OPACITY = 0.08


def render_overlap_html(case: Case, k: int) -> Markup:
    """Render the top `k` features of `case` as a table, with each method's ranks in a column.

    Rows are sorted by the number of methods that list the feature, then by the sum of its ranks.
    """
    ranks: dict[int, dict[str, int]] = {}
    for method, explanation in case.explanations.items():
        for rank, index in enumerate(explanation.get_top_indices(k), start=1):
            ranks.setdefault(index, {})[method] = rank
    indices = sorted(ranks, key=lambda index: (-len(ranks[index]), sum(ranks[index].values())))
    negligible_methods = {method for method in case.explanations if is_negligible(case, method)}
    rows_by_method_count: dict[int, list[tuple[int, list[_RankCell | None]]]] = {}
    for index in indices:
        cells = _build_rank_cells(case, index, ranks[index], k, negligible_methods)
        rows_by_method_count.setdefault(len(ranks[index]), []).append((index, cells))
    body = render_template(
        "overlap.html",
        method_names=[format_method_name(case, method) for method in case.explanations],
        rows_by_method_count=rows_by_method_count,
        feature_names=get_short_names(case.features),
        unit=case.unit,
    )
    return attach_word_cards(case, body, indices)


def render_pair_html(case: Case, first_method: str, second_method: str, k: int) -> Markup:
    """Render the top `k` features of `case` under `first_method`, `second_method`, and both."""
    first_top = case.explanations[first_method].get_top_indices(k)
    second_top = case.explanations[second_method].get_top_indices(k)
    union = sorted({*first_top, *second_top})
    body = render_template(
        "pair.html",
        first_name=get_ranking_name(first_method),
        second_name=get_ranking_name(second_method),
        common_indices=[index for index in first_top if index in second_top],
        first_only_indices=[index for index in first_top if index not in second_top],
        second_only_indices=[index for index in second_top if index not in first_top],
        union_size=len(union),
        feature_names=get_short_names(case.features),
        unit=case.unit,
    )
    return attach_word_cards(case, body, union)


def _build_rank_cells(
    case: Case, index: int, ranks: Mapping[str, int], k: int, negligible_methods: set[str]
) -> list[_RankCell | None]:
    cells: dict[str, _RankCell] = {}
    for method, rank in ranks.items():
        value = case.explanations[method].values[index]
        opacity = _NEGLIGIBLE_OPACITY if method in negligible_methods else 0.55 - 0.4 * rank / k
        cells[method] = f"{format_sign_arrow(value)} {rank}", get_sign_color(value, opacity)
    return [cells.get(method) for method in case.explanations]
