"""A case's MeSH concepts: their attribution, summed from words, and the agreement on them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from statistics import fmean

from xai_core.domain.agreement import Agreement
from xai_core.domain.case import Case
from xai_core.domain.explanation import Explanation, compute_consensus, select_default_methods
from xai_core.domain.results import CaseResults
from xai_core.text.concepts.tagger import Mention
from xai_core.text.concepts.vocabulary import Concept
from xai_core.text.features import FeatureSet
from xai_core.text.segmentation import DEFAULT_UNIT, segment_text

CONCEPT_UNIT = "concept"
DECIDING_CONCEPT_COUNT = 5

# They share one scale, the class score, and are far more faithful than the gradient methods.
_PERTURBATION_METHODS = ("shap", "lime", "occlusion")

type _Weights = list[dict[int | None, float]]  # for each word, its fraction by feature index


@dataclass(frozen=True, kw_only=True)
class ConceptSummary:
    """One concept of a case.

    Attributes:
        class_keys: The classes whose `mesh` prefixes cover it.
        mention_count, negated_count: Its mentions, and those of them that the text denies.
        value: Its attribution for the case's target; None if there is none.
    """

    concept: Concept
    class_keys: tuple[str, ...]
    mention_count: int
    negated_count: int
    value: float | None = None


def sum_word_explanations(case: Case, unit: str = CONCEPT_UNIT) -> Case:
    """Return `case`, whose unit must be the word, with its values summed into features of `unit`.

    A word's value is divided equally among its occurrences. An occurrence outside every feature
    goes to the remainder, so each explanation keeps its total. The result has no check results.
    """
    if case.unit != DEFAULT_UNIT:
        raise ValueError(f"case.unit must be '{DEFAULT_UNIT}'; got '{case.unit}'.")
    features = segment_text(case.text, unit)
    weights = _compute_word_weights(case.features, features)
    results = CaseResults(
        explanations={
            method: _sum_explanation(explanation, weights, len(features))
            for method, explanation in case.explanations.items()
        },
        unavailable=case.unavailable,
        features=features,
    )
    request = replace(case.request, unit=unit, checks=())
    return replace(case, results=results, computed_request=request)


def compute_concept_agreement(case: Case) -> Agreement | None:
    """Return the default methods' agreement on the top concepts of `case`.

    The values of a case of words are summed into concepts. Indices are those of
    `segment_text(case.text, "concept")`. Returns None if `case` has no text, too few concepts,
    fewer than two explanations, or a unit that is neither words nor concepts.
    """
    concept_case = _select_concept_case(case)
    return concept_case.agreement() if concept_case else None


def compute_shuffled_concept_agreement(case: Case) -> Agreement | None:
    """Return the concept agreement of `case`, a case of words, with shuffled word values.

    Each method is shuffled independently, so any excess over chance is due to the summation, which
    favors a concept with many words under every method. The case ID seeds the shuffle.
    """
    generator = Random(case.id)
    explanations = {
        method: Explanation(tuple(generator.sample(explanation.values, len(explanation.values))))
        for method, explanation in select_default_methods(case.explanations).items()
    }
    return compute_concept_agreement(replace(case, results=CaseResults(explanations=explanations)))


def summarize_concepts(case: Case) -> dict[str, ConceptSummary]:
    """Return the concepts of `case` by name, in order of first mention, without values."""
    mentions_by_name: dict[str, list[Mention]] = {}
    for mention in case.concepts:
        mentions_by_name.setdefault(mention.concept.name, []).append(mention)
    return {
        name: ConceptSummary(
            concept=mentions[0].concept,
            class_keys=case.profile.taxonomy.find_concept_classes(mentions[0].concept.tree_numbers),
            mention_count=len(mentions),
            negated_count=sum(mention.is_negated for mention in mentions),
        )
        for name, mentions in mentions_by_name.items()
    }


def find_deciding_concepts(case: Case) -> list[ConceptSummary]:
    """Return the DECIDING_CONCEPT_COUNT concepts of `case` with the largest absolute values.

    A value is the mean of the perturbation methods or, if none was run, the consensus. Unless
    `case` has final explanations of words or concepts, the concepts have no value, and are those
    with the most mentions, after giving precedence to the concepts of a class.
    """
    summaries = summarize_concepts(case)
    concept_case = _select_concept_case(case) if case.has_requested_explanations else None
    if concept_case is None:
        ranking = sorted(
            summaries.values(), key=lambda summary: (not summary.class_keys, -summary.mention_count)
        )
        return ranking[:DECIDING_CONCEPT_COUNT]
    mean, names = _average_explanations(concept_case.explanations), concept_case.features.names
    return [
        replace(summaries[names[index]], value=mean.values[index])
        for index in mean.get_top_indices(DECIDING_CONCEPT_COUNT)
        if names[index] in summaries  # stored features may come from another vocabulary
    ]


def select_concept_source(case: Case, word_case: Case | None) -> Case:
    """Return `word_case` if it is finished, unless `case` is a finished run on concepts."""
    if case.unit == CONCEPT_UNIT and case.has_requested_explanations:
        return case
    return word_case if word_case and word_case.has_requested_explanations else case


def map_features_to_concepts(case: Case) -> dict[int, list[ConceptSummary]]:
    """Return, by feature index, the concepts of `case` with a mention that overlaps the feature."""
    summaries = list(summarize_concepts(case).values())
    weights = _compute_word_weights(case.features, segment_text(case.text, CONCEPT_UNIT))
    return {
        index: [summaries[concept_index] for concept_index in row if concept_index is not None]
        for index, row in enumerate(weights)
    }


def find_feature_concepts(case: Case, feature_indices: Iterable[int]) -> list[ConceptSummary]:
    """Return the distinct concepts of `case` that overlap its features at `feature_indices`."""
    concepts = map_features_to_concepts(case)
    return list(dict.fromkeys(summary for index in feature_indices for summary in concepts[index]))


def _average_explanations(explanations: Mapping[str, Explanation]) -> Explanation:
    rows = [explanations[key].values for key in _PERTURBATION_METHODS if key in explanations]
    if not rows:
        return compute_consensus(explanations)
    return Explanation(tuple(map(fmean, zip(*rows, strict=True))))


def _select_concept_case(case: Case) -> Case | None:
    if not (case.text and case.explanations):
        return None
    if case.unit == DEFAULT_UNIT:
        case = sum_word_explanations(case)
    return case if case.unit == CONCEPT_UNIT and case.features else None


def _compute_word_weights(words: FeatureSet, features: FeatureSet) -> _Weights:
    """The key None holds the fraction of a word that lies outside every one of `features`."""
    owners: list[int | None] = [None] * len(words.text)
    for span in features.occurrences:
        owners[span.start : span.end] = [span.feature_index] * (span.end - span.start)
    occurrence_counts = Counter(span.feature_index for span in words.occurrences)
    weights: _Weights = [defaultdict(float) for _ in range(len(words))]
    for span in words.occurrences:
        indices: Sequence[int | None] = [
            index for index in dict.fromkeys(owners[span.start : span.end]) if index is not None
        ] or [None]
        fraction = 1 / (occurrence_counts[span.feature_index] * len(indices))
        for index in indices:
            weights[span.feature_index][index] += fraction
    return weights


def _sum_explanation(explanation: Explanation, weights: _Weights, count: int) -> Explanation:
    totals: dict[int | None, float] = dict.fromkeys((*range(count), None), 0.0)
    for value, row in zip(explanation.values, weights, strict=True):
        for index, fraction in row.items():
            totals[index] += value * fraction
    remainder = explanation.remainder + totals.pop(None)
    return Explanation(
        tuple(totals.values()),
        remainder=remainder,
        base=explanation.base,
        is_provisional=explanation.is_provisional,
    )
