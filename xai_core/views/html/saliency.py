"""A case's text as HTML: highlighted by attribution, plain, or with deletable words."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from xai_core.attribution.registry import METHODS, MethodSpec
from xai_core.domain.case import Case
from xai_core.domain.check_results import StabilityResult
from xai_core.text.features import FeatureSet
from xai_core.views.formatting import format_signed
from xai_core.views.html.environment import render_template
from xai_core.views.html.word_cards import attach_word_cards
from xai_core.views.messages import NO_SINGLE_WORD, get_target_name, is_negligible
from xai_core.views.palette import compute_highlight_color
from xai_core.views.units import substitute_unit

_LEGEND_INTENSITY = 0.6


class _FeatureStyle(NamedTuple):
    css_classes: str
    background: str
    is_focusable: bool


@dataclass(frozen=True, kw_only=True)
class _Panel:
    """One method's panel. `feature_styles` is empty if the method has no explanation."""

    method: MethodSpec
    summary: str = ""
    note: str
    emphasized_note: str = ""
    is_provisional: bool = False
    feature_styles: Sequence[_FeatureStyle] = ()


def render_saliency_html(
    case: Case, methods: Sequence[str], k: int, *, is_summed: bool = False
) -> Markup:
    """Render the text of `case` for each of `methods`, with its top `k` features underlined.

    `is_summed` states that the values are sums of the words' values.
    """
    body = render_template(
        "saliency.html",
        panels=[_build_panel(case, method, k, is_summed) for method in methods],
        text=case.text,
        segments=list(case.features.iter_segments()),
        k=min(k, len(case.features)),
        unit=case.unit,
        target_name=get_target_name(case),
        supports_color=compute_highlight_color(_LEGEND_INTENSITY, 1),
        opposes_color=compute_highlight_color(-_LEGEND_INTENSITY, 1),
    )
    return attach_word_cards(case, body, range(len(case.features)))


def render_text_html(case: Case) -> Markup:
    """Render the text of `case` with no highlighting."""
    return render_template("text.html", text=case.text)


def render_deletable_text_html(features: FeatureSet, deleted_indices: Collection[int]) -> Markup:
    """Render the text of `features`, with a line through those at `deleted_indices`.

    A click on a feature selects its index.
    """
    return render_template(
        "deletable_text.html", segments=features.iter_segments(), deleted_indices=deleted_indices
    )


def _build_panel(case: Case, method: str, k: int, is_summed: bool) -> _Panel:
    spec = METHODS[method]
    if (explanation := case.explanations.get(method)) is None:
        return _Panel(method=spec, note=case.unavailable.get(method, "Not computed yet."))
    values, max_magnitude = explanation.values, max(map(abs, explanation.values))
    largest_effect = f"{format_signed(max_magnitude).removeprefix('+')} ({spec.value_unit})"
    if is_negligible(case, method):
        emphasized_note, note = (
            f"{substitute_unit(NO_SINGLE_WORD, case.unit)}:",
            f"the largest effect is {largest_effect}.",
        )
        values, top_indices = (0.0,) * len(values), set()
    else:
        emphasized_note, note = "", f"Largest effect: {largest_effect}."
        top_indices, rank_count = (
            set(explanation.get_top_indices(k)),
            explanation.resolved_rank_count,
        )
        if rank_count is not None and rank_count < len(top_indices):
            note += f" Past rank {rank_count}, some {case.unit}s hold only a group’s share."
    if (error := explanation.completeness_error) is not None:
        note += f" The values miss the logit’s whole change by {format_signed(error)}."
    unstable_indices = set[int]()
    if stability := case.results.get_finding(StabilityResult):
        unstable_indices = top_indices & {*stability.find_unstable_features(method, explanation, k)}
    if unstable_indices:
        note += f" A second seed drops the {case.unit}s marked “?”."
    return _Panel(
        method=spec,
        summary=f"{spec.summary} Summed by {case.unit}."
        if is_summed
        else substitute_unit(spec.summary, case.unit),
        note=note,
        emphasized_note=emphasized_note,
        is_provisional=explanation.is_provisional,
        feature_styles=[
            _build_feature_style(
                value, max_magnitude, index in top_indices, index in unstable_indices
            )
            for index, value in enumerate(values)
        ],
    )


def _build_feature_style(
    value: float, max_magnitude: float, is_top: bool, is_unstable: bool
) -> _FeatureStyle:
    css_classes, is_underlined = ["word"], is_top and value != 0
    if is_underlined:
        css_classes += ["top", "supports" if value > 0 else "opposes"]
    if is_unstable:
        css_classes.append("unstable")
    background = compute_highlight_color(value, max_magnitude)
    return _FeatureStyle(" ".join(css_classes), background, is_underlined)
