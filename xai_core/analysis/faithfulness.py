"""The faithfulness and the stability of each attribution method over a study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from xai_core.domain.check_results import RANDOM_RANKING, FaithfulnessResult, StabilityResult
from xai_core.domain.explanation import CONSENSUS, DEFAULT_METHODS, TOP_K
from xai_core.domain.study import Study
from xai_core.metrics.intervals import Estimate, bootstrap_mean


@dataclass(frozen=True, kw_only=True)
class FaithfulnessSummary:
    """One ranking's mean results over the cases that have had the `faithfulness` check.

    Attributes:
        comprehensiveness, sufficiency: By perturbation.
        gain: Over random rankings.
        consensus_advantage: The consensus's gain minus this ranking's, paired by case.
        win_count: The number of cases in which it is the most faithful method.
    """

    comprehensiveness: dict[str, float]
    sufficiency: dict[str, float]
    gain: Estimate
    consensus_advantage: Estimate
    win_count: int


def summarize_faithfulness(study: Study) -> dict[str, FaithfulnessSummary]:
    """Summarize each ranking over `study`, by descending gain. Empty if no case was checked."""
    results = [
        result
        for case in study.explained_cases
        if (result := case.results.get_finding(FaithfulnessResult))
    ]
    if not results:
        return {}
    methods = [key for key in DEFAULT_METHODS if all(key in result.methods for result in results)]
    summaries = {
        ranking: _summarize_ranking(results, ranking)
        for ranking in (*methods, CONSENSUS, RANDOM_RANKING)
    }
    return dict(sorted(summaries.items(), key=lambda item: -(item[1].gain.value or 0)))


def select_leading_methods(summaries: Mapping[str, FaithfulnessSummary]) -> list[str]:
    """Return the first method of `summaries`, then each whose gain interval overlaps that one's.

    A gain that is constant over the cases counts as an interval of one point. If the sample is
    too small, no method is excluded.
    """
    gains = {key: summary.gain for key, summary in summaries.items() if key in DEFAULT_METHODS}
    if not gains or (best_gain := next(iter(gains.values()))).is_sample_too_small:
        return list(gains)
    best_low, _ = _get_bounds(best_gain)
    return [method for method, gain in gains.items() if _get_bounds(gain)[1] >= best_low]


def estimate_self_agreement(study: Study) -> dict[str, Estimate]:
    """Estimate each stochastic method's top-k Jaccard index between two seeds, over `study`."""
    values_by_method: dict[str, list[float]] = {}
    for case, _ in study.case_agreements:
        if result := case.results.get_finding(StabilityResult):
            for method, jaccard in result.compute_self_agreement(case.explanations, TOP_K).items():
                values_by_method.setdefault(method, []).append(jaccard)
    return {method: bootstrap_mean(values) for method, values in values_by_method.items()}


def _summarize_ranking(results: Sequence[FaithfulnessResult], ranking: str) -> FaithfulnessSummary:
    perturbations = results[0].curves
    return FaithfulnessSummary(
        comprehensiveness={
            key: fmean(result.compute_comprehensiveness(key, ranking) for result in results)
            for key in perturbations
        },
        sufficiency={
            key: fmean(result.compute_sufficiency(key, ranking) for result in results)
            for key in perturbations
        },
        gain=bootstrap_mean([result.compute_gain(ranking) for result in results]),
        consensus_advantage=bootstrap_mean(
            [result.compute_gain(CONSENSUS) - result.compute_gain(ranking) for result in results]
        ),
        win_count=sum(result.faithful_methods[:1] == [ranking] for result in results),
    )


def _get_bounds(estimate: Estimate) -> tuple[float, float]:
    if estimate.low is None or estimate.high is None:
        return estimate.value or 0.0, estimate.value or 0.0
    return estimate.low, estimate.high
