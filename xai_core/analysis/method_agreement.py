"""Agreement between attribution methods over a study's explained sample."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from xai_core.analysis.concepts import compute_concept_agreement, compute_shuffled_concept_agreement
from xai_core.domain.agreement import Agreement, compute_agreement, is_too_short
from xai_core.domain.case import Case
from xai_core.domain.explanation import TOP_K, Explanation, select_default_methods
from xai_core.metrics.intervals import Estimate, bootstrap_mean

type CaseAgreements = Sequence[tuple[Case, Agreement]]

K_VALUES = (5, 10, 15, 20, 25, 30, 40)


@dataclass(frozen=True, kw_only=True)
class AgreementSummary:
    """The mean over several cases of each statistic of `Agreement`."""

    pairs: dict[tuple[str, str], Estimate]
    mean: Estimate
    chance: float | None
    adjusted: Estimate

    @property
    def case_count(self) -> int:
        return self.mean.sample_size


@dataclass(frozen=True, kw_only=True)
class StopWordSummary:
    """The contribution of stop words to agreement.

    Attributes:
        text_fraction: Their fraction of a text's features, and hence of a random top-k set.
        top_fractions: Their fraction of each method's top-k set.
        overlap_fraction: Their fraction of the features that two top-k sets have in common.
        adjusted_with_stop_words: Adjusted agreement on the cases for which both are defined.
        adjusted_without_stop_words: The same, with stop words removed from the rankings.
    """

    text_fraction: Estimate
    top_fractions: dict[str, Estimate]
    overlap_fraction: Estimate
    adjusted_with_stop_words: Estimate
    adjusted_without_stop_words: Estimate


@dataclass(frozen=True, kw_only=True)
class ConceptAgreementComparison:
    """Agreement on the top `word_k` words and the top `concept_k` concepts of the same cases.

    Attributes:
        concepts: On concept values that are summed from the words'.
        shuffled: The same, after shuffling each method's word values.
        adjusted_difference: Adjusted agreement on concepts minus that on words, paired by case.
        net_difference: That difference, minus the adjusted agreement of `shuffled`.
    """

    word_k: int
    concept_k: int
    words: AgreementSummary
    concepts: AgreementSummary
    shuffled: AgreementSummary
    adjusted_difference: Estimate
    net_difference: Estimate


def compare_concept_agreement(case_agreements: CaseAgreements) -> ConceptAgreementComparison | None:
    """Compare the `case_agreements` that have a concept agreement with it; None if none has."""
    rows = [
        (case, word_agreement, concept_agreement, shuffled_agreement)
        for case, word_agreement in case_agreements
        if (concept_agreement := compute_concept_agreement(case))
        and (shuffled_agreement := compute_shuffled_concept_agreement(case))
    ]
    if not rows:
        return None
    return ConceptAgreementComparison(
        word_k=rows[0][1].k,
        concept_k=rows[0][2].k,
        words=summarize_agreement([(case, words) for case, words, _, _ in rows]),
        concepts=summarize_agreement([(case, concepts) for case, _, concepts, _ in rows]),
        shuffled=summarize_agreement([(case, shuffled) for case, _, _, shuffled in rows]),
        adjusted_difference=bootstrap_mean(
            [concepts.adjusted - words.adjusted for _, words, concepts, _ in rows]
        ),
        net_difference=bootstrap_mean(
            [
                concepts.adjusted - words.adjusted - shuffled.adjusted
                for _, words, concepts, shuffled in rows
            ]
        ),
    )


def summarize_agreement(case_agreements: CaseAgreements) -> AgreementSummary:
    """Average the agreements in `case_agreements`."""
    agreements = [agreement for _, agreement in case_agreements]
    values_by_pair: dict[tuple[str, str], list[float]] = {}
    for agreement in agreements:
        for pair, jaccard in agreement.pairs.items():
            values_by_pair.setdefault(pair, []).append(jaccard)
    return AgreementSummary(
        pairs={pair: bootstrap_mean(values) for pair, values in values_by_pair.items()},
        mean=bootstrap_mean([agreement.mean for agreement in agreements]),
        chance=fmean(agreement.chance for agreement in agreements) if agreements else None,
        adjusted=bootstrap_mean([agreement.adjusted for agreement in agreements]),
    )


def is_label_explained(case: Case) -> bool:
    """Return whether the label of `case` is its top class, and not a residual class or None."""
    return case.label == case.prediction.top_class


def summarize_agreement_by_class(
    case_agreements: CaseAgreements, class_keys: Sequence[str]
) -> dict[str, AgreementSummary]:
    """Summarize `case_agreements` for each of `class_keys` that has a case.

    A case belongs to its true class or, if it has none, to its predicted class.
    """
    groups: dict[str | None, list[tuple[Case, Agreement]]] = {}
    for case, agreement in case_agreements:
        groups.setdefault(case.true_label or case.label, []).append((case, agreement))
    return {key: summarize_agreement(groups[key]) for key in class_keys if key in groups}


def compute_agreement_by_k(case_agreements: CaseAgreements) -> dict[int, list[Agreement]]:
    """Return the agreements at each of K_VALUES, of the `case_agreements` long enough for all."""
    cases = [
        case
        for case, _ in case_agreements
        if not is_too_short(case.results.feature_count, max(K_VALUES))
    ]
    return {k: [agreement for case in cases if (agreement := case.agreement(k))] for k in K_VALUES}


def summarize_stop_words(case_agreements: CaseAgreements) -> StopWordSummary:
    """Measure how much of the agreement in `case_agreements` is due to stop words."""
    text_fractions, overlap_fractions, adjusted_with, adjusted_without = [], [], [], []
    top_fractions: dict[str, list[float]] = {}
    for case, agreement in case_agreements:
        stop_indices = set(case.results.stop_word_indices)
        explanations = select_default_methods(case.explanations)
        text_fractions.append(len(stop_indices) / case.results.feature_count)
        top_sets = {key: set(value.get_top_indices()) for key, value in explanations.items()}
        for method, top_set in top_sets.items():
            top_fractions.setdefault(method, []).append(len(top_set & stop_indices) / TOP_K)
        if overlaps := [index for a, b in agreement.pairs for index in top_sets[a] & top_sets[b]]:
            overlap_fractions.append(fmean(index in stop_indices for index in overlaps))
        content_explanations = {
            method: _remove_features(explanation, stop_indices)
            for method, explanation in explanations.items()
        }
        if content_agreement := compute_agreement(content_explanations):
            adjusted_with.append(agreement.adjusted)
            adjusted_without.append(content_agreement.adjusted)
    return StopWordSummary(
        text_fraction=bootstrap_mean(text_fractions),
        top_fractions={method: bootstrap_mean(values) for method, values in top_fractions.items()},
        overlap_fraction=bootstrap_mean(overlap_fractions),
        adjusted_with_stop_words=bootstrap_mean(adjusted_with),
        adjusted_without_stop_words=bootstrap_mean(adjusted_without),
    )


def _remove_features(explanation: Explanation, indices: set[int]) -> Explanation:
    values = enumerate(explanation.values)
    return Explanation(tuple(value for index, value in values if index not in indices))
