"""The error risk: the probability that a label is wrong, from class scores and concept counts.

The model is a conditional logit. Each class has the same features, its logit is their weighted
sum, and a softmax gives the probability that it is the right class.
"""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import repeat
from math import exp, log, log1p, sumprod

from msgspec import Struct, field

from xai_core.domain.concept_counts import ConceptCounts
from xai_core.domain.prediction import Prediction
from xai_core.domain.taxonomy import Taxonomy

HIGH_RISK_FRACTION = 0.3
TEXT_HASH_LENGTH = 12

# Keys of a stored model's coefficients, in the order of `compute_class_features`.
FEATURE_NAMES = (
    "intercept",
    "score_log_odds",
    "is_label",
    "has_diseases",
    "log_diseases",
    "log_title_diseases",
    "log_exclusive_diseases",
    "log_other_mentions",
    "disease_fraction",
    "catch_all_disease_fraction",
)
# Keys of a stored model's `no_class_probabilities`.
LABEL_STATES = ("label", "no_label_many_mentions", "no_label_few_mentions")

_SCORE_EPSILON = 1e-4  # bounds the log-odds of a saturated score
_MANY_MENTIONS = 5  # from here, a text with no label is likely to be medical
_DOUBTFUL_RISK = 0.2  # from here, a description gives the evidence against the label
_NO_COEFFICIENTS: Mapping[str, float] = {}


class RiskFigures(Struct, frozen=True, kw_only=True):
    """How well one set of risks finds the wrong labels among `row_count` rows.

    Attributes:
        auroc, top_score_auroc: None unless there are both right and wrong labels.
        auroc_interval, top_score_auroc_interval: 95% intervals; None if the sample is too small.
        calibration_error: The expected calibration error.
        error_recall, top_score_error_recall: The fraction of the errors that is in the riskiest
            HIGH_RISK_FRACTION of the rows. None if there is no error.
        label_macro_f1, suggestion_macro_f1: Before and after the suggested labels are applied.
    """

    row_count: int = field(name="row_count")
    error_count: int = field(name="error_count")
    auroc: float | None = field(name="auroc")
    auroc_interval: tuple[float, float] | None = field(name="auroc_interval")
    top_score_auroc: float | None = field(name="top_score_auroc")
    top_score_auroc_interval: tuple[float, float] | None = field(name="top_score_auroc_interval")
    calibration_error: float = field(name="calibration_error")
    error_recall: float | None = field(name="error_recall")
    top_score_error_recall: float | None = field(name="top_score_error_recall")
    label_macro_f1: float | None = field(name="label_macro_f1")
    suggestion_macro_f1: float | None = field(name="suggestion_macro_f1")


@dataclass(frozen=True, slots=True)
class RiskAssessment:
    """A risk model's result for one prediction.

    Attributes:
        error_risk: The probability that the label is wrong.
        suggested_label: The most probable class, or None if no class is more probable than the
            label.
        probabilities: The probability that each class is the right one. The remainder to 1 is
            the probability that no class fits.
    """

    error_risk: float
    suggested_label: str | None
    probabilities: Mapping[str, float]


class RiskCoefficients(Struct, frozen=True, kw_only=True):
    """The fitted parameters. A feature or a class that has no entry contributes 0.

    Attributes:
        shared: The weight of each of FEATURE_NAMES, for every class.
        by_class: For each class key, what is added to the `shared` weights.
        no_class_probabilities: The probability that no class fits, for each of LABEL_STATES.
    """

    shared: dict[str, float] = field(name="shared")
    by_class: dict[str, dict[str, float]] = field(name="by_class")
    no_class_probabilities: dict[str, float] = field(name="no_class_probabilities")

    def assess_risk(self, prediction: Prediction, counts: ConceptCounts) -> RiskAssessment:
        """Assess the label of `prediction`, given the `counts` of its text."""
        shared_weights = tuple(map(self.shared.get, FEATURE_NAMES, repeat(0.0)))
        logits = {}
        for key, values in compute_class_features(prediction, counts).items():
            offsets = map(self.by_class.get(key, _NO_COEFFICIENTS).get, FEATURE_NAMES, repeat(0.0))
            logits[key] = sumprod(shared_weights, values) + sumprod(offsets, values)
        best_key = max(logits, key=logits.__getitem__)
        weights = [exp(logit - logits[best_key]) for logit in logits.values()]
        no_class_probability = self.no_class_probabilities[get_label_state(prediction, counts)]
        scale = (1 - no_class_probability) / sum(weights)
        probabilities = {key: weight * scale for key, weight in zip(logits, weights, strict=True)}
        label = prediction.label
        label_probability = no_class_probability if label is None else probabilities[label]
        suggested_label = best_key if probabilities[best_key] > label_probability else None
        return RiskAssessment(1 - label_probability, suggested_label, probabilities)


class RiskModel(Struct, frozen=True, kw_only=True):
    """A fitted risk model and its provenance.

    Attributes:
        id: A digest of the coefficients, the threshold, the counts key and the fitted texts.
        source: A sentence that names the fitting rows.
        counts_key: `get_counts_key` of the taxonomy at the time of the fit.
        row_count: The number of fitting rows.
        high_risk_threshold: The risk at or above which about HIGH_RISK_FRACTION of the fitting
            rows lie.
        figures: Cross-validated on the fitting rows whose labels are complete.
        prior_figures: The figures of the prior model on the same rows, if the fit had one.
        fitted_text_hashes: The first TEXT_HASH_LENGTH digits of each fitted text's hash, sorted.
    """

    id: str = field(name="id")
    source: str = field(name="source")
    counts_key: str = field(name="counts_key")
    row_count: int = field(name="row_count")
    high_risk_threshold: float = field(name="high_risk_threshold")
    coefficients: RiskCoefficients = field(name="coefficients")
    figures: RiskFigures = field(name="figures")
    prior_figures: RiskFigures | None = field(name="prior_figures", default=None)
    fitted_text_hashes: tuple[str, ...] = field(name="fitted_text_hashes")

    def __hash__(self) -> int:
        return hash(self.id)

    def assess_risk(self, prediction: Prediction, counts: ConceptCounts) -> RiskAssessment:
        """Assess the label of `prediction`, given the `counts` of its text."""
        return self.coefficients.assess_risk(prediction, counts)

    def is_fitted_on(self, text_hash: str) -> bool:
        """Return whether the text with the SHA-256 `text_hash` is a fitting row."""
        prefix, hashes = text_hash[:TEXT_HASH_LENGTH], self.fitted_text_hashes
        index = bisect_left(hashes, prefix)
        return hashes[index : index + 1] == (prefix,)


def compute_class_features(
    prediction: Prediction, counts: ConceptCounts
) -> dict[str, tuple[float, ...]]:
    """Return the values of FEATURE_NAMES for `prediction` and `counts`, by sorted class key.

    The score of a residual class is the taxonomy's `fit_threshold`.
    """
    taxonomy, total_disease_count = prediction.taxonomy, counts.disease_count
    features: dict[str, tuple[float, ...]] = {}
    for key, class_counts in counts.get_class_counts(taxonomy).items():
        score = prediction.scores.get(key, taxonomy.fit_threshold)
        disease_count = class_counts.disease_count
        disease_fraction = disease_count / (total_disease_count + 1)
        features[key] = (
            1.0,
            log((score + _SCORE_EPSILON) / (1 - score + _SCORE_EPSILON)),
            float(key == prediction.label),
            float(disease_count > 0),
            log1p(disease_count),
            log1p(class_counts.title_diseases),
            log1p(class_counts.title_exclusive + class_counts.body_exclusive),
            log1p(class_counts.other_count),
            disease_fraction,
            disease_fraction if taxonomy[key].catch_all else 0.0,
        )
    return features


def get_label_state(prediction: Prediction, counts: ConceptCounts) -> str:
    """Return the member of LABEL_STATES that describes `prediction` and its text's `counts`."""
    if prediction.label is not None:
        return "label"
    has_many_mentions = counts.mention_count >= _MANY_MENTIONS
    return "no_label_many_mentions" if has_many_mentions else "no_label_few_mentions"


def describe_risk(prediction: Prediction, counts: ConceptCounts, assessment: RiskAssessment) -> str:
    """Return one sentence with the evidence in `counts` or `prediction` behind `assessment`.

    It gives evidence for the label where the risk is low, and against it otherwise. It cites the
    class scores where the concept counts do not point in that direction.
    """
    label, probabilities = prediction.label, assessment.probabilities
    alternative = max((key for key in probabilities if key != label), key=probabilities.__getitem__)
    if label is None:
        conjunction = "but" if counts.mention_count >= _MANY_MENTIONS else "and"
        terms = _format_term_count(counts.mention_count, "medical")
        return f"It got no label, {conjunction} has {terms}."
    if not prediction.taxonomy[label].mesh or not counts.classes:
        description = None
    elif assessment.error_risk < _DOUBTFUL_RISK:
        description = _describe_supporting_terms(prediction.taxonomy, counts, label)
    else:
        description = _describe_opposing_terms(prediction.taxonomy, counts, label, alternative)
    description = description or _describe_scores(prediction, label)
    return description[0].upper() + description[1:]


def _describe_supporting_terms(taxonomy: Taxonomy, counts: ConceptCounts, label: str) -> str | None:
    label_counts = counts.get_class_counts(taxonomy)[label]
    name = taxonomy[label].name
    if 2 * label_counts.disease_count > counts.disease_count:
        return f"{_format_fraction(label_counts.disease_count, counts.disease_count, name)}."
    if 2 * label_counts.title_diseases > counts.title_diseases:
        fraction = _format_fraction(label_counts.title_diseases, counts.title_diseases, name)
        return f"In the first sentence, {fraction}."
    return None


def _describe_opposing_terms(
    taxonomy: Taxonomy, counts: ConceptCounts, label: str, alternative: str
) -> str | None:
    class_counts, total = counts.get_class_counts(taxonomy), counts.disease_count
    own, other = class_counts[label], class_counts[alternative]
    name, other_name = taxonomy[label].name, taxonomy[alternative].name
    if not total:
        return None if own.other_count else "It has no disease terms to confirm the label."
    if other.disease_count > own.disease_count:
        fraction = _format_fraction(other.disease_count, total, other_name)
        return f"{fraction}, and {own.disease_count or 'none'} to {name}."
    if other.title_diseases > own.title_diseases:
        fraction = _format_fraction(other.title_diseases, counts.title_diseases, other_name)
        return f"In the first sentence, {fraction}, and {own.title_diseases or 'none'} to {name}."
    if not own.disease_count:
        if total == 1:
            return f"Its only disease term does not belong to {name}."
        return f"It has {_format_term_count(total)}, and none belongs to {name}."
    fraction = _format_fraction(own.disease_count, total, name)
    if 2 * own.disease_count <= total:
        return f"Only {fraction}."
    if other.disease_count == total == 1:
        return f"{fraction}, but also to {other_name}."
    if other.disease_count:
        verb = "belongs" if other.disease_count == 1 else "belong"
        return f"{fraction}, but {other.disease_count} {verb} to {other_name}."
    return None


def _describe_scores(prediction: Prediction, label: str) -> str:
    first, *others = (
        f"{prediction.scores[key]:.2f} for {prediction.taxonomy[key].name}"
        for key in prediction.ranking[:2]
    )
    if label not in prediction.scores:
        return f"No other category scores high enough: the highest score is {first}."
    return (
        f"Its highest score is {first}, and the next is {others[0]}."
        if others
        else f"Its score is {first}."
    )


def _format_fraction(count: int, total: int, class_name: str) -> str:
    if total == 1:
        return f"its only disease term belongs to {class_name}"
    verb = "belongs" if count == 1 else "belong"
    return f"{count} of its {_format_term_count(total)} {verb} to {class_name}"


def _format_term_count(count: int, kind: str = "disease") -> str:
    return f"{count or 'no'} {kind} {'term' if count == 1 else 'terms'}"
