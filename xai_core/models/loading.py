"""The registry of model types, and the cache of loaded models. Torch is imported at first load."""

from collections import OrderedDict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

lazy import torch

from xai_core.domain.profile import Checkpoint
from xai_core.domain.progress import Progress, ProgressCallback, ignore_progress
from xai_core.errors import ModelError
from xai_core.models.classifier import Classifier
from xai_core.models.hub import download_checkpoint
from xai_core.settings import AUTO_DEVICE
lazy from xai_core.models.backends.device import select_device
lazy from xai_core.models.pretrained import load_pretrained
lazy from xai_core.models.randomization import randomize_weights
lazy from xai_core.models.zero_shot import ZeroShotClassifier, has_nli_labels

_MAX_LOADED_MODELS = 2  # one for each built-in profile

type ClassifierFactory = Callable[[Any, Any, torch.device], Classifier]


@dataclass(frozen=True, kw_only=True)
class ModelType:
    """One kind of classifier. The callables are lambdas, which defers their lazy imports.

    Attributes:
        accepts_labels: Whether a checkpoint with these labels, by output index, is of this type.
        label_requirement: A sentence that states what `accepts_labels` requires.
        create_classifier: Takes a `transformers` model, its tokenizer and a device.
    """

    accepts_labels: Callable[[Mapping[int, str]], bool]
    label_requirement: str
    create_classifier: ClassifierFactory


# A checkpoint has the first type that accepts its labels.
MODEL_TYPES = {
    "zero_shot": ModelType(
        accepts_labels=lambda labels: has_nli_labels(labels),
        label_requirement=(
            "An NLI model needs 'entailment' and one or more of 'not_entailment', 'neutral' and "
            "'contradiction'."
        ),
        create_classifier=lambda *arguments: ZeroShotClassifier(*arguments),
    ),
}


def find_model_type(labels: Mapping[int, str]) -> ModelType:
    """Return the first of MODEL_TYPES that accepts `labels`, or raise ModelError."""
    for model_type in MODEL_TYPES.values():
        if model_type.accepts_labels(labels):
            return model_type
    requirements = " ".join(model_type.label_requirement for model_type in MODEL_TYPES.values())
    raise ModelError(f"The model's labels are {', '.join(labels.values())}. {requirements}")


def load_classifier(
    model_directory: Path,
    *,
    device: str = AUTO_DEVICE,
    modify_model: Callable[[Any], None] | None = None,
) -> Classifier:
    """Load the checkpoint in `model_directory`.

    Args:
        model_directory: Holds a configuration, a tokenizer and safetensors weights.
        device: As `Settings.device`.
        modify_model: Changes the `transformers` model in place, before its weights are used.

    Raises:
        InputError: `device` cannot be used.
        ModelError: The checkpoint is unreadable, inconsistent or of no registered type.
    """
    torch_device = select_device(device)
    model, tokenizer = load_pretrained(model_directory)
    model_type = find_model_type(model.config.id2label)
    if modify_model:
        modify_model(model)
    return model_type.create_classifier(model, tokenizer, torch_device)


class ModelCache:
    """The most recently used classifiers, on `device`. Calls to `get_classifier` need a lock."""

    def __init__(self, device: str = AUTO_DEVICE) -> None:
        self._device = device
        self._classifiers: OrderedDict[Checkpoint, Classifier] = OrderedDict()

    def get_classifier(self, checkpoint: Checkpoint, on_progress: ProgressCallback) -> Classifier:
        """Return the classifier of `checkpoint`. `on_progress` reports a download or a load."""
        if checkpoint not in self._classifiers:
            model_directory = download_checkpoint(checkpoint, on_progress)
            on_progress(Progress("Loading the model"))
            if len(self._classifiers) >= _MAX_LOADED_MODELS:  # evict first, to limit peak memory
                self._classifiers.popitem(last=False)
            self._classifiers[checkpoint] = load_classifier(model_directory, device=self._device)
        self._classifiers.move_to_end(checkpoint)
        return self._classifiers[checkpoint]

    def get_seconds_per_token(self, checkpoint: Checkpoint) -> float | None:
        """Return the recent speed of `checkpoint`, or None if it is not loaded or has not run."""
        classifier = self._classifiers.get(checkpoint)
        return None if classifier is None else classifier.seconds_per_token

    def load_randomized(
        self, checkpoint: Checkpoint, layer_fraction: float, seed: int
    ) -> Classifier:
        """Load an uncached copy of `checkpoint` with its top `layer_fraction` drawn from `seed`."""
        return load_classifier(
            download_checkpoint(checkpoint, ignore_progress),
            device=self._device,
            modify_model=partial(randomize_weights, layer_fraction=layer_fraction, seed=seed),
        )
