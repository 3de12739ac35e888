"""The interface of a loaded model: token IDs and output keys in, probabilities and gradients out.

An output key is a string that selects one probability of the model. For a zero-shot classifier it
is a hypothesis; for a classification head it would be a label name.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

lazy import numpy as np
lazy from numpy.typing import NDArray

from xai_core.errors import InputError, ModelError, UnsupportedError
lazy from xai_core.text.features import FeatureSet

type BoolArray = NDArray[np.bool_]
type IntArray = NDArray[np.int64]
type FloatArray = NDArray[np.float64]

NO_FEATURE = -1


class Capability(Enum):
    """An operation that only some classifiers support."""

    MASK_TOKEN = auto()
    GRADIENTS = auto()


class DeviceMemoryError(ModelError):
    """The device has too little free memory for the model or for a batch."""


@dataclass(frozen=True, eq=False)
class TokenizedText:
    """A text's `token_ids`, and for each token the index of its feature or NO_FEATURE."""

    token_ids: IntArray
    token_feature_indices: IntArray


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelInput:
    """The input of one pass, which yields the probability of one output for one text.

    Attributes:
        token_ids: The whole sequence, with special tokens.
        segment_ids: The token type of each token.
        text_slice: The position of the text's tokens in `token_ids`.
        output_key: The output to compute.
        cache_key: Equal for two inputs of a classifier only if their probabilities are equal.
    """

    token_ids: IntArray
    segment_ids: IntArray
    text_slice: slice
    output_key: str
    cache_key: str

    def __len__(self) -> int:
        return len(self.token_ids)


@dataclass(frozen=True, eq=False, kw_only=True)
class TokenGradients:
    """Two activations of one pass, each with the gradient of the output's `logit`."""

    logit: float
    embeddings: FloatArray  # [tokens, hidden], after the embedding block's LayerNorm
    embeddings_gradient: FloatArray
    attention: FloatArray  # [heads, tokens], from [CLS] in the last layer
    attention_gradient: FloatArray


class Classifier(Protocol):
    """A loaded model with its tokenizer.

    Attributes:
        architecture: The name of the architecture, for error messages.
        capabilities: The optional operations that it supports.
        mask_token_id: None without Capability.MASK_TOKEN.
        batch_token_limit: The most tokens in a batch. Batching lowers it when memory runs out.
        pass_count: The number of inputs run so far, forward or with gradients.
    """

    architecture: str
    capabilities: frozenset[Capability]
    mask_token_id: int | None
    batch_token_limit: int
    pass_count: int

    @property
    def seconds_per_token(self) -> float | None:
        """The mean over recent batches, or None before the first batch."""

    def tokenize_features(self, features: FeatureSet, output_keys: Sequence[str]) -> TokenizedText:
        """Tokenize the whole of `features.text`, and align the tokens with `features`.

        Raises:
            InputError: The text is too long for an input with one of `output_keys`.
        """

    def tokenize_texts(self, texts: Sequence[str]) -> list[IntArray]:
        """Return the token IDs of each of `texts`, without special tokens."""

    def build_input(self, token_ids: IntArray, output_key: str) -> ModelInput:
        """Return the input that computes `output_key` for the text with `token_ids`."""

    def predict_probabilities(
        self, batch: Sequence[ModelInput], *, use_float16: bool = False
    ) -> list[float]:
        """Return the probability of each input in `batch`, from one forward pass.

        With `use_float16`, matrix products run in float16.

        Raises:
            DeviceMemoryError: `batch` does not fit in the device's memory.
        """

    def compute_gradients(
        self, model_input: ModelInput, embeddings: FloatArray | None = None
    ) -> TokenGradients:
        """Run `model_input` forward and backward. Requires Capability.GRADIENTS.

        `embeddings`, of shape [tokens, hidden], replaces the embedding block's output.
        """

    def compute_layer_products(self, model_input: ModelInput) -> FloatArray:
        """Return each layer's input times the gradient of the log-odds, as [layers, tokens].

        It runs `model_input` forward and backward, and requires Capability.GRADIENTS.
        """


def require_capability(classifier: Classifier, capability: Capability) -> None:
    """Raise UnsupportedError if `classifier` lacks `capability`.

    The message is a clause that completes "<method> cannot explain this model: ".
    """
    if capability in classifier.capabilities:
        return
    reasons = {
        Capability.MASK_TOKEN: "it needs a mask token, and this model's tokenizer has none",
        Capability.GRADIENTS: (
            "it needs an encoder with one embedding block and a leading [CLS] token, "
            f"which a {classifier.architecture} model is not"
        ),
    }
    raise UnsupportedError(reasons[capability])


def validate_token_count(token_count: int, token_limit: int) -> None:
    """Raise InputError if a text's `token_count` exceeds `token_limit`."""
    if token_count > token_limit:
        raise InputError(
            f"The text is {token_count:,} tokens long and this model reads {token_limit:,}. "
            "Shorten it: text is never truncated."
        )
