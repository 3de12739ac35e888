"""The baseline: unmodified `transformers` under `shap`, `lime` and Captum."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import shap
import torch
import transformers
from captum.attr import FeatureAblation, LayerGradientXActivation
from lime.lime_text import LimeTextExplainer

from xai_core.domain.profile import Checkpoint
from xai_core.domain.progress import ignore_progress
from xai_core.models.backends.device import select_device
from xai_core.models.classifier import BoolArray, FloatArray
from xai_core.models.hub import download_checkpoint
from xai_core.text.features import FeatureSet
from xai_core.text.words import WORD_PATTERN

BASELINE_BUDGET = 1000

_CPU_BATCH_SIZES = (1, 2, 4, 8)
_GPU_BATCH_SIZES = (8, 16, 32, 64, 128)
_SHAP_DEFAULT_BATCH_SIZE = 10


class Baseline:
    """Runs `checkpoint` with weights of type `dtype`. A score is the mean over `hypotheses`.

    Attributes:
        batch_size: The number of texts in a forward pass.
        pass_count: The number of inputs run so far.
    """

    def __init__(
        self, checkpoint: Checkpoint, hypotheses: Sequence[str], dtype: str = "float32"
    ) -> None:
        model_directory = download_checkpoint(checkpoint, ignore_progress)
        transformers.logging.disable_progress_bar()
        self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(model_directory)
        self.model: Any = transformers.AutoModelForSequenceClassification.from_pretrained(
            model_directory, dtype=dtype
        )
        self.model.to(select_device()).eval().requires_grad_(False)
        self.hypotheses = hypotheses
        self.batch_size = 1
        self.pass_count = 0
        labels = self.model.config.id2label
        self._entailment_index = next(
            index for index in labels if labels[index].casefold() == "entailment"
        )

    def tune_batch_size(self, text: str) -> None:
        """Set `batch_size` to the size that scores copies of `text` fastest."""
        sizes = _CPU_BATCH_SIZES if self.model.device.type == "cpu" else _GPU_BATCH_SIZES
        seconds_by_size = {}
        for size in (sizes[0], *sizes):  # the first run is a warm-up
            self.batch_size, start_time = size, time.perf_counter()
            self.score_texts([text] * sizes[-1])
            seconds_by_size[size] = time.perf_counter() - start_time
        self.batch_size = min(sizes, key=seconds_by_size.__getitem__)

    @torch.inference_mode()
    def score_texts(self, texts: Sequence[str]) -> FloatArray:
        """Return the score of each of `texts`, batching them by length to limit padding."""
        scores = np.zeros(len(texts))
        order = np.argsort([len(text) for text in texts])
        for hypothesis in self.hypotheses:
            for start in range(0, len(texts), self.batch_size):
                rows = order[start : start + self.batch_size]
                inputs = self._encode_pairs([str(texts[row]) for row in rows.tolist()], hypothesis)
                probabilities = self._compute_logits(**inputs).float().softmax(-1)
                scores[rows] += probabilities[:, self._entailment_index].cpu().numpy()
        return scores / len(self.hypotheses)

    def compute_attribution(self, method: str, features: FeatureSet) -> FloatArray:
        """Return one value for each of `features` under the default method with key `method`."""
        functions = {
            "shap": self._compute_shap,
            "lime": self._compute_lime,
            "occlusion": self._compute_occlusion,
            "input_x_gradient": self._compute_input_x_gradient,
            "attention_x_gradient": self._compute_attention_x_gradient,
        }
        return functions[method](features)

    def _compute_shap(self, features: FeatureSet) -> FloatArray:
        explainer = shap.Explainer(self.score_texts, shap.maskers.Text(self.tokenizer))
        np.random.seed(0)
        result = explainer(
            [features.text],
            max_evals=BASELINE_BUDGET,
            batch_size=max(_SHAP_DEFAULT_BATCH_SIZE, self.batch_size),
            silent=True,
        )
        return _sum_by_feature(features, result.values[0], self.tokenizer(features.text))

    def _compute_lime(self, features: FeatureSet) -> FloatArray:
        def score_masks(keep_masks: BoolArray) -> FloatArray:
            return self.score_texts(list(map(features.delete_features, keep_masks.tolist())))

        return run_lime_library(features, score_masks, BASELINE_BUDGET, seed=0)

    def _compute_occlusion(self, features: FeatureSet) -> FloatArray:
        """Mask each token in turn. The hypothesis and the special tokens are one feature."""
        ablation = FeatureAblation(lambda ids: self._compute_logits(input_ids=ids).softmax(-1))
        values = []
        for hypothesis in self.hypotheses:
            inputs = self._encode_pairs([features.text], hypothesis)
            is_premise = torch.tensor([[source == 0 for source in inputs.sequence_ids()]])
            score_drops = ablation.attribute(
                inputs.input_ids,
                self.tokenizer.mask_token_id,
                target=self._entailment_index,
                feature_mask=torch.where(is_premise, is_premise.cumsum(1), 0).to(self.model.device),
                perturbations_per_eval=self.batch_size,
            )
            values.append(_sum_by_feature(features, score_drops[0].cpu().numpy(), inputs))
        return np.mean(values, axis=0)

    def _compute_input_x_gradient(self, features: FeatureSet) -> FloatArray:
        block = self.model.base_model.embeddings.requires_grad_()
        method = LayerGradientXActivation(lambda ids: self._compute_logits(input_ids=ids), block)
        values = []
        for hypothesis in self.hypotheses:
            inputs = self._encode_pairs([features.text], hypothesis)
            products = method.attribute(inputs.input_ids, target=self._entailment_index)
            token_values = products[0].sum(-1).detach().cpu().numpy()
            values.append(_sum_by_feature(features, token_values, inputs))
        block.requires_grad_(False)
        return np.mean(values, axis=0)

    def _compute_attention_x_gradient(self, features: FeatureSet) -> FloatArray:
        last_layer = self.model.base_model.encoder.layer[-1].requires_grad_()
        values = []
        for hypothesis in self.hypotheses:
            inputs = self._encode_pairs([features.text], hypothesis)
            self.pass_count += 1
            output = self.model(**inputs, output_attentions=True)
            attention = output.attentions[-1]
            (gradient,) = torch.autograd.grad(output.logits[0, self._entailment_index], attention)
            products = attention[0, :, 0].mean(0) * gradient[0, :, 0].mean(0)
            values.append(_sum_by_feature(features, products.detach().cpu().numpy(), inputs))
        last_layer.requires_grad_(False)
        return np.mean(values, axis=0)

    def _encode_pairs(self, texts: list[str], hypothesis: str) -> Any:
        inputs = self.tokenizer(texts, [hypothesis] * len(texts), padding=True, return_tensors="pt")
        return inputs.to(self.model.device)

    def _compute_logits(self, **inputs: torch.Tensor) -> torch.Tensor:
        self.pass_count += len(inputs["input_ids"])
        return self.model(**inputs).logits


def run_lime_library(
    features: FeatureSet,
    score_masks: Callable[[BoolArray], FloatArray],
    sample_count: int,
    seed: int,
) -> FloatArray:
    """Return the weights of `LimeTextExplainer`, whose only change is the definition of a word.

    Args:
        features: The text and its words.
        score_masks: Maps keep masks to class scores.
        sample_count: The number of perturbed texts.
        seed: Selects those texts.
    """
    # The library is case-sensitive, so it gets case-folded words. The model gets the originals.
    folded_text = "".join(
        segment if index is None else features.names[index]
        for segment, index in features.iter_segments()
    )

    def score_texts(texts: list[str]) -> FloatArray:
        word_sets = (set(WORD_PATTERN.findall(text)) for text in texts)
        keep_masks = [[name in words for name in features.names] for words in word_sets]
        return score_masks(np.array(keep_masks))[:, None]

    explainer = LimeTextExplainer(
        split_expression=WORD_PATTERN.findall, feature_selection="none", random_state=seed
    )
    explanation = explainer.explain_instance(
        folded_text, score_texts, labels=[0], num_features=len(features), num_samples=sample_count
    )
    weights = dict(explanation.as_list(0))
    return np.array([weights[name] for name in features.names])


def _sum_by_feature(features: FeatureSet, token_values: FloatArray, encoding: Any) -> FloatArray:
    values = np.zeros(len(features))
    for occurrence in features.occurrences:
        token_indices = set(map(encoding.char_to_token, range(occurrence.start, occurrence.end)))
        values[occurrence.feature_index] += token_values[list(token_indices - {None})].sum()
    return values
