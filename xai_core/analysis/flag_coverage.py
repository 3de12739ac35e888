"""The proportions of a study's cases and errors that each review flag selects."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from xai_core.analysis.error_risk import is_fitting_row
from xai_core.domain.agreement import compute_agreement
from xai_core.domain.case import Case
from xai_core.domain.check_results import StabilityResult
from xai_core.domain.flags import FLAG_NAMES
from xai_core.domain.study import Study
from xai_core.metrics.intervals import Estimate, estimate_proportion

ANY_PREDICTION_FLAG, ANY_FLAG = "any_prediction_flag", "any_flag"

_SCORE_FLAGS = ("no_category_fits", "catch_all_label", "near_tie")
_PREDICTION_FLAGS = ("not_english", "high_error_risk", *_SCORE_FLAGS)


class _FlagOutcome(NamedTuple):
    case: Case
    flag_names: set[str]


@dataclass(frozen=True, kw_only=True)
class FlagCoverage:
    """A flag's rates. Flagging at random has an expected `error_recall` equal to `flag_rate`."""

    flag_rate: Estimate
    error_recall: Estimate
    miss_rate: Estimate


@dataclass(frozen=True, kw_only=True)
class FlagStability:
    """The `low_agreement` flag under a second seed.

    Attributes:
        unchanged_rate: The proportion of cases on the same side of the threshold under both seeds.
        retention_rate: The proportion of flagged cases that remain flagged.
    """

    unchanged_rate: Estimate
    retention_rate: Estimate


def compute_flag_coverage(study: Study) -> dict[str, FlagCoverage]:
    """Return the coverage in `study` of each flag, ANY_PREDICTION_FLAG and ANY_FLAG.

    `low_agreement` and ANY_FLAG are measured on the labeled cases that have an agreement, and are
    omitted if there is none or no threshold. `not_english` is measured on the labeled cases that
    have a text, and the others on all labeled cases. `high_error_risk` is omitted without a risk
    model, and the entries that include it leave out that model's fitting rows.
    """
    outcomes = _list_flag_outcomes(study.labeled_cases)
    with_text = [outcome for outcome in outcomes if outcome.case.text]
    coverage = {"not_english": _measure_coverage(with_text, {"not_english"})}
    if study.profile.risk_model:
        coverage["high_error_risk"] = _measure_coverage(outcomes, {"high_error_risk"})
    coverage |= {name: _measure_coverage(outcomes, {name}) for name in _SCORE_FLAGS}
    coverage[ANY_PREDICTION_FLAG] = _measure_coverage(outcomes, _PREDICTION_FLAGS)
    outcomes = _list_flag_outcomes(case for case, _ in study.case_agreements if case.true_label)
    if outcomes and study.agreement_threshold:
        coverage["low_agreement"] = _measure_coverage(outcomes, {"low_agreement"})
        coverage[ANY_FLAG] = _measure_coverage(outcomes, FLAG_NAMES)
    return coverage


def compute_flag_stability(study: Study) -> FlagStability | None:
    """Return the flag's stability, or None if `study` lacks a threshold or `stability` results."""
    if (threshold := study.agreement_threshold) is None:
        return None
    flag_pairs = [
        (first.adjusted < threshold.value, second.adjusted < threshold.value)
        for case, first in study.case_agreements
        if (result := case.results.get_finding(StabilityResult))
        and (second := compute_agreement({**case.explanations, **result.reseeded_explanations}))
    ]
    if not flag_pairs:
        return None
    unchanged_count = sum(first == second for first, second in flag_pairs)
    retained = [second for first, second in flag_pairs if first]
    return FlagStability(
        unchanged_rate=estimate_proportion(unchanged_count, len(flag_pairs)),
        retention_rate=estimate_proportion(sum(retained), len(retained)),
    )


def _list_flag_outcomes(cases: Iterable[Case]) -> list[_FlagOutcome]:
    return [_FlagOutcome(case, {flag.name for flag in case.flags}) for case in cases]


def _measure_coverage(outcomes: Sequence[_FlagOutcome], names: Collection[str]) -> FlagCoverage:
    if "high_error_risk" in names:
        outcomes = [outcome for outcome in outcomes if not is_fitting_row(outcome.case)]
    flagged = [case.is_misclassified for case, raised in outcomes if not raised.isdisjoint(names)]
    error_count = sum(case.is_misclassified for case, _ in outcomes)
    flagged_error_count = sum(flagged)
    return FlagCoverage(
        flag_rate=estimate_proportion(len(flagged), len(outcomes)),
        error_recall=estimate_proportion(flagged_error_count, error_count),
        miss_rate=estimate_proportion(error_count - flagged_error_count, error_count),
    )
