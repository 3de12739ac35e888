"""A section for each check result of one case."""

import json
from collections.abc import Callable
from typing import Any

import msgspec

from xai_core.analysis.patterns import format_pattern_evidence, quote_features
from xai_core.checks.registry import CHECKS
from xai_core.domain.agreement import is_too_short
from xai_core.domain.case import Case
from xai_core.domain.check_results import (
    RANDOMIZED_LAYER_FRACTIONS,
    CheckResult,
    Counterfactual,
    FaithfulnessResult,
    PatternCheckResult,
    RandomizationResult,
    StabilityResult,
)
from xai_core.domain.explanation import CONSENSUS, compute_consensus
from xai_core.domain.patterns import PATTERN_DESCRIPTIONS, PATTERN_NAMES
from xai_core.metrics.similarity import compute_chance_jaccard, compute_top_jaccard
from xai_core.text.segmentation import DEFAULT_UNIT
from xai_core.views import messages
from xai_core.views.concept_messages import format_pattern_concepts
from xai_core.views.formatting import (
    format_count,
    format_list,
    format_number,
    format_sign_arrow,
    join_sentences,
)
from xai_core.views.messages import get_ranking_name
from xai_core.views.sections.base import Section, Table
from xai_core.views.sections.case import build_score_change_table
from xai_core.views.units import (
    format_features,
    get_short_names,
    join_feature_names,
    substitute_unit,
)
lazy from xai_core.views.figures.faithfulness import plot_faithfulness_curves


def build_check_section(case: Case, key: str, k: int | None = None) -> Section | None:
    """Build the result of the check `key` on `case`, for top-`k` lists; None if it has not run.

    `k` defaults to the unit's. A result type with no dedicated builder is shown as a table of
    its fields.
    """
    if key in case.unavailable:
        return Section(substitute_unit(CHECKS[key].display_name, case.unit), case.unavailable[key])
    if (result := case.findings.get(key)) is None:
        return None
    return _SECTION_BUILDERS.get(key, _build_generic_section)(
        case, result, k or case.results.default_k
    )


def build_check_sections(case: Case, k: int | None = None) -> list[Section]:
    """Build the results of all checks that have run on `case`, for top-`k` lists."""
    return [section for key in CHECKS if (section := build_check_section(case, key, k))]


def _build_generic_section(_case: Case, result: CheckResult, _k: int) -> Section:
    rows = [
        [name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)]
        for name, value in msgspec.to_builtins(result).items()
    ]
    spec = CHECKS[result.key]
    table = Table(["Field", "Value"], rows, text_column_count=2)
    return Section(spec.display_name, spec.summary, [table])


def _build_patterns_section(case: Case, _result: PatternCheckResult, _k: int) -> Section:
    evidence = {
        pattern.key: join_sentences(
            format_pattern_evidence(case, pattern), format_pattern_concepts(case, pattern)
        )
        for pattern in case.patterns or ()
    }
    rows = [
        [f"{name}: {_format_description(case, key)}", evidence.get(key, "Not found.")]
        for key, name in PATTERN_NAMES.items()
    ]
    names = [PATTERN_NAMES[key].lower() for key in evidence]
    return Section(
        "Failure patterns",
        f"Suggested: {format_list(names)}." if names else "None found.",
        [Table(["Pattern", "Evidence"], rows, text_column_count=2)],
        note="These are suggestions, for a reviewer to confirm or reject.",
    )


def _format_description(case: Case, pattern_key: str) -> str:
    return substitute_unit(PATTERN_DESCRIPTIONS[pattern_key], case.unit).lower()


def _build_counterfactual_section(case: Case, result: Counterfactual, _k: int) -> Section:
    title = substitute_unit(CHECKS[result.key].display_name, case.unit)
    indices = result.feature_indices
    if not indices:
        if len(case.features) == 1:
            return Section(title, f"The text has only one {case.unit}, which the search must keep.")
        limit = min(result.max_deletion_count, len(case.features) - 1)
        features = format_count(limit, f"likely {case.unit}")
        return Section(title, f"The label survived the deletion of up to {features}.")
    return Section(
        title,
        f"Delete {format_count(len(indices), case.unit)}, {quote_features(case, indices)}, "
        f"and the label is {case.profile.taxonomy.get_display_name(result.label)}.",
        [build_score_change_table(case, result.scores)],
        note=f"The model was run on the shortened text. None of these {case.unit}s can be spared, "
        "but the search is greedy, and a smaller set may exist.",
    )


def _build_stability_section(case: Case, result: StabilityResult, k: int) -> Section:
    features = case.features
    if is_too_short(len(features), k):
        return Section(messages.STABILITY_TITLE, messages.format_agreement_summary(case, k))
    chance, rows = compute_chance_jaccard(len(features), k), []
    for method, self_agreement in result.compute_self_agreement(case.explanations, k).items():
        explanation = case.explanations[method]
        others = (other for key, other in case.explanations.items() if key != method)
        nearest = max(
            (compute_top_jaccard(explanation, other, k) for other in others), default=None
        )
        unstable_indices = result.find_unstable_features(method, explanation, k)
        unstable_names = format_features(features, unstable_indices)
        jaccards = map(format_number, (chance, nearest, self_agreement))
        rows.append([get_ranking_name(method), unstable_names or "None", *jaccards])
    jaccard_headers = ["Chance (floor)", "Nearest method", "Itself (ceiling)"]
    return Section(
        messages.STABILITY_TITLE,
        f"Top-{k} Jaccard, where each sampled method was run again on another seed.",
        [
            Table(
                ["Method", f"Top {case.unit}s not settled", *jaccard_headers],
                rows,
                text_column_count=2,
            )
        ],
        note=f"The ceiling is a guide: a steadier method can pass it. A {case.unit} is not settled "
        "if the second seed drops it from the list; the coloured text marks it with “?”. "
        f"{messages.SHAP_SEED_NOTE}",
    )


def _build_faithfulness_section(case: Case, result: FaithfulnessResult, k: int) -> Section:
    rows = []
    for ranking in sorted(result.rankings, key=result.compute_gain, reverse=True):
        values = (
            *(result.compute_comprehensiveness(key, ranking) for key in result.curves),
            *(result.compute_sufficiency(key, ranking) for key in result.curves),
            result.compute_gain(ranking),
        )
        rows.append([get_ranking_name(ranking), *(format_number(value, ".3f") for value in values)])
    consensus, names = compute_consensus(case.explanations), get_short_names(case.features)
    consensus_features = join_feature_names(
        (
            f"{names[index]} {format_sign_arrow(consensus.values[index])}"
            for index in consensus.get_top_indices(k)
        ),
        case.unit,
    )
    return Section(
        messages.FAITHFULNESS_TITLE,
        _format_faithfulness_conclusion(result, case.unit),
        [
            Table(["Ranking", *messages.format_faithfulness_headers(result.curves), "Gain"], rows),
            Table(["The consensus ranking"], [[consensus_features]]),
        ],
        plot_figure=lambda: plot_faithfulness_curves(result, case.unit),
        note=substitute_unit(messages.FAITHFULNESS_NOTE, case.unit),
    )


def _format_faithfulness_conclusion(result: FaithfulnessResult, unit: str) -> str:
    if not (methods := result.faithful_methods):
        return f"No method clearly beats a random order of {unit}s here."
    best_name, *other_names = map(get_ranking_name, methods)
    others = f"also {format_list(other_names)}" if other_names else "no other method"
    is_consensus_better = result.compute_gain(CONSENSUS) > result.compute_gain(methods[0])
    return (
        f"The model bears out {best_name} best here, and {others}. "
        f"The consensus does {'better still' if is_consensus_better else 'no better'}."
    )


def _build_randomization_section(case: Case, result: RandomizationResult, _k: int) -> Section:
    title, k = "Sanity check", case.results.default_k
    if case.unit != DEFAULT_UNIT and is_too_short(len(case.features), k):
        return Section(title, messages.format_agreement_summary(case, k))
    rows, unchanged_names = [], []
    for method in result.methods:
        name, has_changed = get_ranking_name(method), result.depends_on_weights(method)
        stages = zip(result.correlation[method], result.jaccard[method], strict=True)
        cells = (" / ".join(map(format_number, stage)) for stage in stages)
        rows.append([name, *cells, "changed" if has_changed else "not changed"])
        if not has_changed:
            unchanged_names.append(name)
    stage_headers = (
        f"And top {fraction:.0%}" if fraction else "Classifier"
        for fraction in RANDOMIZED_LAYER_FRACTIONS
    )
    summary = "Every explanation changed once the model’s layers were randomised, as it must."
    if unchanged_names:
        names = format_list(unchanged_names)
        summary = f"{names} changed little on a random model, and may reflect the text alone."
    return Section(
        title,
        summary,
        [Table(["Method", *stage_headers, "Verdict"], rows)],
        note=f"Each cell is the rank correlation / Top-{k} Jaccard with the real model’s "
        "explanation, as weights are redrawn from the top down. A method has changed if its last "
        "correlation is under 0.5.",
    )


_SECTION_BUILDERS: dict[str, Callable[[Case, Any, int], Section]] = {
    PatternCheckResult.key: _build_patterns_section,
    Counterfactual.key: _build_counterfactual_section,
    StabilityResult.key: _build_stability_section,
    FaithfulnessResult.key: _build_faithfulness_section,
    RandomizationResult.key: _build_randomization_section,
}
