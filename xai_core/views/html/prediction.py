"""The label, its error risk, the deciding concepts, the class scores and the hypotheses as HTML."""

from collections.abc import Iterable

from markupsafe import Markup

from xai_core.analysis.concepts import find_deciding_concepts
from xai_core.calibration.score_bins import ScoreBinAccuracy, compute_score_bin_accuracy
from xai_core.domain.case import Case
from xai_core.domain.flags import Flag
from xai_core.domain.prediction import Prediction
from xai_core.domain.study import Study
from xai_core.text.language import is_english
from xai_core.views.concept_messages import format_concepts_title
from xai_core.views.html.concepts import create_concept_view
from xai_core.views.html.environment import render_template
from xai_core.views.messages import get_label_name
from xai_core.views.risk_messages import (
    describe_case_risk,
    format_further_labels,
    list_flag_reasons,
)

_SCORE_CAVEAT = "A score is not the chance of being right."


def render_prediction_html(
    case: Case, flags: Iterable[Flag], evaluation_study: Study | None
) -> Markup:
    """Render the labels, risk, concepts and scores of `case`, with the reasons for `flags`.

    `evaluation_study` is the bundled study that makes the same predictions as the case's profile,
    if there is one. It supplies the worth of low agreement and, for a profile with no risk model,
    the measured accuracy at this score.
    """
    concepts, taxonomy = find_deciding_concepts(case), case.profile.taxonomy
    is_score_informative = case.risk is None and is_english(case.text)
    return render_template(
        "prediction.html",
        prediction=case.prediction,
        label_name=get_label_name(case),
        further_labels=format_further_labels(case),
        risk=describe_case_risk(case),
        flag_reasons=list_flag_reasons(flags, evaluation_study),
        reliability=_format_reliability(case.prediction, evaluation_study)
        if is_score_informative
        else "",
        concepts_title=format_concepts_title(case, concepts) if case.text else "",
        concepts=[create_concept_view(summary, taxonomy) for summary in concepts],
    )


def render_hypotheses_html(case: Case) -> Markup:
    """Render the entailment of each hypothesis of `case`, grouped by class."""
    taxonomy, softmax = case.profile.taxonomy, case.prediction.softmax
    groups = [
        (f"{category.name} (softmax {softmax[category.key]:.3f})", category.hypotheses)
        for category in taxonomy.scored_classes
    ]
    if scope := taxonomy.scope:
        groups.append((f"Any label at all (needs {scope.threshold:g})", (scope.hypothesis,)))
    return render_template("hypotheses.html", groups=groups, outputs=case.prediction.outputs)


def _format_reliability(prediction: Prediction, study: Study | None) -> str:
    if not prediction.has_fitting_class:
        return ""
    if not (study and (score_bin := compute_score_bin_accuracy(study, prediction))):
        return (
            f"{_SCORE_CAVEAT} With these settings, accuracy at such a score has not been measured."
        )
    return (
        f"{_SCORE_CAVEAT} On {score_bin.case_count} public abstracts {_format_bin(score_bin)}, "
        f"the label matched the one on record {score_bin.accuracy:.0%} of the time."
    )


def _format_bin(score_bin: ScoreBinAccuracy) -> str:
    if score_bin.score_range is None:
        return "given this label"
    low, high = score_bin.score_range
    return (
        f"with a top score from {low:g} to {high:g}" if low else f"with a top score under {high:g}"
    )
