"""A Gaussian process that predicts class scores for keep masks that were not scored.

It models the score's logit and learns one relevance for each feature: two masks are similar if
they agree on the relevant features and keep a similar fraction of the text. The kernel is strictly
positive definite over masks, so with enough samples it reproduces any value function.

`signs` are masks encoded as -1 (removed) and 1 (kept). `log_parameters` holds the logarithms of
the five kernel parameters, then of each feature's relevance.
"""

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor

from xai_core.models.classifier import BoolArray, FloatArray

TUNING_STEP_COUNT = 40

# The additive, interaction and constant variances, the decay with disagreement, and the noise.
_INITIAL_LOG_PARAMETERS = (-1.0, -1.0, -1.0, -1.0, -3.0)
_KERNEL_PARAMETER_COUNT = len(_INITIAL_LOG_PARAMETERS)
_MAX_TUNING_MASKS = 400  # each tuning step is cubic in this; the final solve runs once
_QUERY_CHUNK_SIZE = 1024


def interpolate_scores(
    scored_masks: BoolArray, scores: FloatArray, sample_weights: FloatArray, query_masks: BoolArray
) -> FloatArray:
    """Predict the score of each of `query_masks` from the `scores` of `scored_masks`.

    Predictions are most accurate near the scored masks with high `sample_weights`.
    """
    logits = torch.tensor(scores).logit(1e-7)
    mean, scale = logits.mean(), logits.std().clamp(min=1e-9)
    signs, targets = _encode_signs(scored_masks), (logits - mean) / scale
    weights = torch.tensor(sample_weights)
    subset = slice(_MAX_TUNING_MASKS)
    log_parameters = _tune_parameters(signs[subset], targets[subset], weights[subset])
    factor = _factorize_covariance(log_parameters, signs, weights)
    dual_coefficients = torch.cholesky_solve(targets[:, None], factor)[:, 0]
    predictions = []
    for start in range(0, len(query_masks), _QUERY_CHUNK_SIZE):
        query_signs = _encode_signs(query_masks[start : start + _QUERY_CHUNK_SIZE])
        covariance = _compute_covariance(log_parameters, query_signs, signs)
        predictions.append(covariance @ dual_coefficients)
    return (mean + scale * torch.cat(predictions)).sigmoid().numpy()


def _encode_signs(keep_masks: BoolArray) -> Tensor:
    return 2 * torch.tensor(keep_masks, dtype=torch.float64) - 1


def _compute_covariance(log_parameters: Tensor, left: Tensor, right: Tensor) -> Tensor:
    """Return the [A, B] covariance of the signs `left` [A, features] and `right` [B, features]."""
    additive, interaction, constant, decay = log_parameters[:4].exp()
    relevance = log_parameters[_KERNEL_PARAMETER_COUNT:].exp() / left.shape[1]
    overlap = (left * relevance) @ right.T
    disagreement = (relevance.sum() - overlap) / 2
    feature_kernel = additive * overlap + interaction * torch.exp(-decay * disagreement) + constant
    return feature_kernel * torch.exp(-((left.mean(1)[:, None] - right.mean(1)) ** 2) / 1.2)


def _factorize_covariance(log_parameters: Tensor, signs: Tensor, weights: Tensor) -> Tensor:
    """Return the Cholesky factor of the covariance of `signs`, with noise inverse to `weights`."""
    covariance = _compute_covariance(log_parameters, signs, signs)
    noise = (log_parameters[4].exp() + 1e-4) / weights.clamp(min=0.02)
    return torch.linalg.cholesky(covariance + (noise + 1e-9 * covariance.diagonal()).diag())


@torch.enable_grad()
def _tune_parameters(signs: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """Maximize the marginal likelihood of `targets`, under broad log-normal priors."""

    def compute_loss(point: FloatArray) -> tuple[float, FloatArray]:
        log_parameters = torch.tensor(point, requires_grad=True)
        factor = _factorize_covariance(log_parameters, signs, weights)
        whitened = torch.linalg.solve_triangular(factor, targets[:, None], upper=False)
        kernel_penalty = (log_parameters[:_KERNEL_PARAMETER_COUNT] / 4).square().sum()
        relevance_penalty = (log_parameters[_KERNEL_PARAMETER_COUNT:] / 2).square().sum()
        penalty = kernel_penalty + relevance_penalty
        loss = (whitened.square().sum() + penalty) / 2 + factor.diagonal().log().sum()
        return loss.item(), torch.autograd.grad(loss, log_parameters)[0].numpy()

    start = np.concatenate([_INITIAL_LOG_PARAMETERS, np.zeros(signs.shape[1])])
    bounds = [(-10, 10)] * len(start)
    options = {"maxiter": TUNING_STEP_COUNT}
    return torch.tensor(minimize(compute_loss, start, jac=True, bounds=bounds, options=options).x)
