"""Plain-text sentences about a case's labels, its error risk and its flags."""

from collections.abc import Iterable
from dataclasses import dataclass

from xai_core.analysis.error_detection import ErrorSignal, compute_error_detection_auroc
from xai_core.domain.case import Case
from xai_core.domain.flags import Flag
from xai_core.domain.study import Study
from xai_core.text.language import is_english
from xai_core.views.formatting import MISSING, format_interval, format_list, join_sentences
from xai_core.views.messages import NO_RISK_MODEL

CHANCE_AUROC = 0.5

_LOW_RISK = 0.1
_UNMEASURED_AGREEMENT = (
    "Low agreement need not mean a wrong label: the Agreement page, or xai-audit study show, "
    "measures whether it does."
)


@dataclass(frozen=True, kw_only=True)
class RiskDescription:
    """A case's error risk in sentences. Each is empty where it does not apply.

    Attributes:
        headline: The level and the value of the risk.
        reason: The evidence for it, or the reason that there is no risk.
        second_opinion: The suggested label.
        is_high: Whether the risk raises the `high_error_risk` flag.
    """

    headline: str = ""
    reason: str = ""
    second_opinion: str = ""
    is_high: bool = False


def format_risk(risk: float) -> str:
    """Format the probability `risk` as a percentage that is never 0% or 100%."""
    if risk < 0.01:
        return "under 1%"
    return "over 99%" if risk > 0.99 else f"{risk:.0%}"


def format_case_risk(case: Case) -> str:
    """Format the error risk of `case` for a table; MISSING if it has none or is not in English."""
    risk = case.error_risk
    return format_risk(risk) if risk is not None and is_english(case.text) else MISSING


def format_further_labels(case: Case) -> str:
    """Return "also" and the labels of `case` after the first; empty if it has no other."""
    names = [case.profile.taxonomy[key].name for key in case.labels[1:]]
    return f"also {format_list(names)}" if names else ""


def describe_case_risk(case: Case) -> RiskDescription:
    """Describe the error risk of `case`. A text that is not in English is given none."""
    if (model := case.profile.risk_model) is None or (risk := case.risk) is None:
        return RiskDescription(reason=NO_RISK_MODEL)
    if not is_english(case.text):
        return RiskDescription(reason="The error risk is not known for text in another language.")
    is_high = risk.error_risk >= model.high_risk_threshold
    level = "Low" if risk.error_risk < _LOW_RISK else "Moderate"
    second_opinion = ""
    if risk.suggested_label:
        name = case.profile.taxonomy[risk.suggested_label].name
        second_opinion = f"Second opinion, from its scores and medical terms: {name}."
    return RiskDescription(
        headline=f"{'High' if is_high else level} error risk: {format_risk(risk.error_risk)} of "
        "labels like this one are wrong.",
        reason=case.risk_reason,
        second_opinion=second_opinion,
        is_high=is_high,
    )


def list_flag_reasons(flags: Iterable[Flag], evaluation_study: Study | None) -> list[str]:
    """Return the reasons for `flags`, but for `high_error_risk`, which the risk itself states.

    That of `low_agreement` includes its worth, as measured on `evaluation_study`.
    """
    return [
        join_sentences(flag.reason, format_agreement_worth(evaluation_study))
        if flag.name == "low_agreement"
        else flag.reason
        for flag in flags
        if flag.name != "high_error_risk"
    ]


def format_agreement_worth(study: Study | None) -> str:
    """State how well low agreement finds the wrong labels of `study`, if that can be measured."""
    if study is None:
        return _UNMEASURED_AGREEMENT
    auroc = compute_error_detection_auroc(study)[ErrorSignal.ADJUSTED_AGREEMENT]
    if auroc.is_sample_too_small:
        return _UNMEASURED_AGREEMENT
    verdict = "better" if auroc.is_above(CHANCE_AUROC) else "no better"
    return (
        f"On {auroc.sample_size:,} abstracts of “{study.name}”, low agreement was {verdict} than "
        f"guessing at finding wrong labels: AUROC {format_interval(auroc)}."
    )
