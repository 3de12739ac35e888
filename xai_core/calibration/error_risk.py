"""Fitting and cross-validation of the error risk model."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

import msgspec
lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from scipy.optimize import minimize

from xai_core.domain.concept_counts import ConceptCounts, get_counts_key
from xai_core.domain.prediction import Prediction
from xai_core.domain.risk import (
    FEATURE_NAMES,
    HIGH_RISK_FRACTION,
    LABEL_STATES,
    TEXT_HASH_LENGTH,
    RiskAssessment,
    RiskCoefficients,
    RiskFigures,
    RiskModel,
    compute_class_features,
    get_label_state,
)
from xai_core.domain.taxonomy import NO_LABEL
from xai_core.errors import InputError
from xai_core.hashing import compute_digest
lazy from xai_core.metrics.calibration import compute_calibration_error, compute_error_recall
lazy from xai_core.metrics.classification import compute_confusion_matrix
lazy from xai_core.metrics.intervals import Estimate, estimate_auroc

MIN_TEXT_COUNT = 50
FOLD_COUNT = 5

# Precisions of the Gaussian priors on the weights.
_SHARED_PENALTY = 2.0
_CLASS_PENALTY = 4.0
_INTERCEPT_PENALTY = 1.0
_PRIOR_MODEL_PENALTY_FACTOR = 5.0

_INCOMPLETE_ROW_WEIGHT = 0.3
_DECIMAL_COUNT = 4

type _Array = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class RiskExample:
    """One labelled row.

    Attributes:
        true_labels: The classes that are right, or `(NO_LABEL,)` if none is. Other values are
            ignored, and so is a row that has only other values.
        text_hash: The SHA-256 of the text. Rows of one text are in one cross-validation fold.
        has_complete_labels: False if the text has right classes that `true_labels` omits. Such a
            row informs the weights, but neither the calibration nor the figures.
    """

    prediction: Prediction
    counts: ConceptCounts
    true_labels: tuple[str, ...]
    text_hash: str
    has_complete_labels: bool = True

    @property
    def true_classes(self) -> tuple[str, ...]:
        """The members of `true_labels` that are classes of the taxonomy."""
        classes = self.prediction.taxonomy.classes_by_key
        return tuple(label for label in self.true_labels if label in classes)

    @property
    def is_error(self) -> bool:
        """Whether the predicted label is none of the right ones."""
        return self.prediction.label not in (self.true_classes or (None,))


def fit_risk_model(
    examples: Iterable[RiskExample],
    *,
    source: str,
    prior: RiskModel | None = None,
    balance_classes: bool = False,
) -> RiskModel:
    """Fit a risk model, and cross-validate it with the rows of each text in one fold.

    Args:
        examples: Rows of one taxonomy, in any order.
        source: A sentence that names the rows.
        prior: A model towards whose coefficients the fit is regularized.
        balance_classes: Whether to assume that the classes are equally frequent in the texts to
            be assessed. By default, they are as frequent as in `examples`.

    Raises:
        InputError: Fewer than MIN_TEXT_COUNT distinct texts have complete labels.
    """
    rows = sorted(
        (row for row in examples if row.true_classes or NO_LABEL in row.true_labels),
        key=lambda row: (row.text_hash, row.true_labels),
    )
    complete_rows = [row for row in rows if row.has_complete_labels]
    if (text_count := len({row.text_hash for row in complete_rows})) < MIN_TEXT_COUNT:
        raise InputError(
            f"Fitting a risk model needs {MIN_TEXT_COUNT} labelled abstracts; got {text_count}. "
            f"Label {MIN_TEXT_COUNT - text_count} more."
        )
    prior_coefficients = prior.coefficients if prior else None
    coefficients = _fit_coefficients(rows, prior_coefficients, balance_classes)
    all_assessments = assess_out_of_fold(rows, prior_coefficients, balance_classes=balance_classes)
    assessments = list(compress(all_assessments, (row.has_complete_labels for row in rows)))
    risks = [assessment.error_risk for assessment in _assess_rows(coefficients, complete_rows)]
    threshold = round(float(np.quantile(risks, 1 - HIGH_RISK_FRACTION)), _DECIMAL_COUNT)
    counts_key = get_counts_key(rows[0].prediction.taxonomy)
    text_hashes = tuple(sorted({row.text_hash[:TEXT_HASH_LENGTH] for row in rows}))
    digest = compute_digest(msgspec.to_builtins(coefficients), threshold, counts_key, text_hashes)
    prior_figures = None
    if prior:
        prior_assessments = _assess_rows(prior.coefficients, complete_rows)
        prior_figures = compute_risk_figures(complete_rows, prior_assessments)
    return RiskModel(
        id=digest[:16],
        source=source,
        counts_key=counts_key,
        row_count=len(rows),
        high_risk_threshold=threshold,
        coefficients=coefficients,
        figures=compute_risk_figures(complete_rows, assessments),
        prior_figures=prior_figures,
        fitted_text_hashes=text_hashes,
    )


def assess_out_of_fold(
    rows: Sequence[RiskExample],
    prior: RiskCoefficients | None = None,
    *,
    balance_classes: bool = False,
) -> list[RiskAssessment]:
    """Assess each of `rows` with a fit that excludes its text.

    `prior` and `balance_classes` are as in `fit_risk_model`.
    """
    # Texts with complete labels sort together, so that every fold gets its share of them.
    ordered_rows = sorted(rows, key=lambda row: (row.has_complete_labels, row.text_hash))
    text_hashes = dict.fromkeys(row.text_hash for row in ordered_rows)
    folds = {text_hash: index % FOLD_COUNT for index, text_hash in enumerate(text_hashes)}
    fits = [
        _fit_coefficients(
            [row for row in rows if folds[row.text_hash] != fold], prior, balance_classes
        )
        for fold in range(FOLD_COUNT)
    ]
    return [fits[folds[row.text_hash]].assess_risk(row.prediction, row.counts) for row in rows]


def compute_risk_figures(
    rows: Sequence[RiskExample], assessments: Sequence[RiskAssessment]
) -> RiskFigures:
    """Measure `assessments` against the labels of `rows`, of which there must be at least one."""
    errors = [row.is_error for row in rows]
    risks = [assessment.error_risk for assessment in assessments]
    top_score_risks = [1 - row.prediction.top_score for row in rows]
    auroc = estimate_risk_auroc(risks, errors)
    top_score_auroc = estimate_risk_auroc(top_score_risks, errors)
    labels = [row.prediction.label for row in rows]
    suggestions = [
        assessment.suggested_label or label
        for assessment, label in zip(assessments, labels, strict=True)
    ]
    return RiskFigures(
        row_count=len(rows),
        error_count=sum(errors),
        auroc=auroc.value,
        auroc_interval=_get_interval(auroc),
        top_score_auroc=top_score_auroc.value,
        top_score_auroc_interval=_get_interval(top_score_auroc),
        calibration_error=compute_calibration_error(risks, errors) or 0.0,
        error_recall=compute_error_recall(risks, errors, HIGH_RISK_FRACTION),
        top_score_error_recall=compute_error_recall(top_score_risks, errors, HIGH_RISK_FRACTION),
        label_macro_f1=_compute_macro_f1(rows, labels),
        suggestion_macro_f1=_compute_macro_f1(rows, suggestions),
    )


def estimate_risk_auroc(risks: Sequence[float], errors: Sequence[bool]) -> Estimate:
    """Estimate the probability that a row in `errors` has a higher value in `risks` than others."""
    rows = list(zip(risks, errors, strict=True))
    return estimate_auroc(
        [-risk for risk, is_error in rows if is_error],
        [-risk for risk, is_error in rows if not is_error],
    )


def _assess_rows(
    coefficients: RiskCoefficients, rows: Sequence[RiskExample]
) -> list[RiskAssessment]:
    return [coefficients.assess_risk(row.prediction, row.counts) for row in rows]


def _get_interval(estimate: Estimate) -> tuple[float, float] | None:
    return None if estimate.low is None or estimate.high is None else (estimate.low, estimate.high)


def _compute_macro_f1(rows: Sequence[RiskExample], labels: Sequence[str | None]) -> float | None:
    label_pairs = (
        (label if label in row.true_classes else row.true_classes[0], label)
        for row, label in zip(rows, labels, strict=True)
        if row.true_classes
    )
    class_keys = sorted(rows[0].prediction.taxonomy.classes_by_key)
    return compute_confusion_matrix(class_keys, label_pairs).macro_f1.value


def _fit_coefficients(
    rows: Sequence[RiskExample], prior: RiskCoefficients | None, balance_classes: bool
) -> RiskCoefficients:
    class_keys = sorted(rows[0].prediction.taxonomy.classes_by_key)
    # Shape [1 + classes, features]: the shared weights, then each class's offsets.
    prior_weights = np.zeros((1 + len(class_keys), len(FEATURE_NAMES)))
    penalties = np.full_like(prior_weights, _CLASS_PENALTY)
    penalties[0], penalties[1:, 0] = _SHARED_PENALTY, _INTERCEPT_PENALTY
    if prior:
        tables = [prior.shared, *(prior.by_class.get(key, {}) for key in class_keys)]
        prior_weights += [[table.get(name, 0.0) for name in FEATURE_NAMES] for table in tables]
        penalties *= _PRIOR_MODEL_PENALTY_FACTOR
    class_rows = [row for row in rows if row.true_classes]
    weights = (
        _fit_weights(class_rows, class_keys, prior_weights, penalties)
        if class_rows
        else prior_weights
    )
    if balance_classes:
        class_counts = Counter(row.true_classes[0] for row in class_rows if row.has_complete_labels)
        log_counts = np.log([class_counts[key] + 1 for key in class_keys])
        weights[1:, 0] -= log_counts - log_counts.mean()
    shared, *offsets = (
        dict(zip(FEATURE_NAMES, values, strict=True))
        for values in weights.round(_DECIMAL_COUNT).tolist()
    )
    return RiskCoefficients(
        shared=shared,
        by_class=dict(zip(class_keys, offsets, strict=True)),
        no_class_probabilities=_estimate_no_class_probabilities(rows),
    )


def _estimate_no_class_probabilities(rows: Sequence[RiskExample]) -> dict[str, float]:
    """Return the rate of "no class fits" in each label state, with a Jeffreys prior."""
    outcomes: dict[str, list[bool]] = {state: [] for state in LABEL_STATES}
    for row in rows:
        outcomes[get_label_state(row.prediction, row.counts)].append(not row.true_classes)
    return {
        state: round((sum(values) + 0.5) / (len(values) + 1), _DECIMAL_COUNT)
        for state, values in outcomes.items()
    }


def _fit_weights(
    rows: Sequence[RiskExample], class_keys: Sequence[str], prior_weights: _Array, penalties: _Array
) -> _Array:
    """Return the weights of maximum posterior density.

    The logits of rows with incomplete labels have their own scale and class intercepts, which
    are discarded, so that their label noise does not inflate the risk of the other rows.
    """
    # Shape [rows, classes, features].
    features = np.array(
        [list(compute_class_features(row.prediction, row.counts).values()) for row in rows]
    )
    # Shape [rows, classes]. A label that is one of several right classes is the only target.
    targets = np.array(
        [
            [
                key in (row.true_classes if row.is_error else [row.prediction.label])
                for key in class_keys
            ]
            for row in rows
        ],
        dtype=float,
    )
    targets /= targets.sum(axis=1, keepdims=True)
    is_incomplete = np.array([[not row.has_complete_labels] for row in rows])
    row_weights = np.where(is_incomplete, _INCOMPLETE_ROW_WEIGHT, 1.0)
    # Standard deviations of the priors. Dividing by them conditions the problem.
    scales, weight_count = penalties**-0.5, prior_weights.size

    def get_weights(parameters: _Array) -> _Array:
        return prior_weights + scales * parameters[:weight_count].reshape(prior_weights.shape)

    def compute_loss_and_gradient(parameters: _Array) -> tuple[float, _Array]:
        weights = get_weights(parameters)
        log_scale, intercepts = parameters[weight_count], parameters[weight_count + 1 :]
        row_scales = np.where(is_incomplete, np.exp(log_scale), 1.0)
        scaled_logits = row_scales * np.einsum("rcf,cf->rc", features, weights[0] + weights[1:])
        logits = scaled_logits + np.where(is_incomplete, intercepts, 0.0)
        logits -= logits.max(axis=1, keepdims=True)
        log_probabilities = logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))
        residuals = row_weights * (np.exp(log_probabilities) - targets)
        class_gradient = np.einsum("rc,rcf->cf", row_scales * residuals, features)
        incomplete_residuals = np.where(is_incomplete, residuals, 0.0)
        gradient = np.concatenate(
            [
                (scales * np.vstack([class_gradient.sum(axis=0), class_gradient])).ravel(),
                [(incomplete_residuals * scaled_logits).sum()],
                incomplete_residuals.sum(axis=0),
            ]
        )
        loss = parameters @ parameters / 2 - (row_weights * targets * log_probabilities).sum()
        return float(loss), gradient + parameters

    initial_parameters = np.zeros(weight_count + 1 + len(class_keys))
    result = minimize(compute_loss_and_gradient, initial_parameters, jac=True, method="L-BFGS-B")
    return get_weights(result.x)
