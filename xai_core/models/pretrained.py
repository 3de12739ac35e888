"""Loading and validation of a checkpoint's files with `transformers`."""

from pathlib import Path
from typing import Any

import torch
import transformers

from xai_core.errors import ModelError


def load_pretrained(model_directory: Path) -> tuple[Any, Any]:
    """Return the frozen float32 sequence classifier in `model_directory`, and its tokenizer.

    Raises:
        ModelError: A file is missing or unreadable, or the files are inconsistent.
    """
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            model_directory, trust_remote_code=False
        )
        model, loading_info = transformers.AutoModelForSequenceClassification.from_pretrained(
            model_directory,
            dtype=torch.float32,  # the default is the stored type, float16 for built-in models
            attn_implementation="eager",  # the only one that returns attention weights
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(f"The model in {model_directory} cannot be loaded: {cause}") from error
    if loading_info["missing_keys"]:
        raise ModelError(
            f"The model in {model_directory} is not a trained classifier: weights are missing."
        )
    _validate_config(model_directory, model.config, len(tokenizer))
    return model.eval().requires_grad_(False), tokenizer


def _validate_config(model_directory: Path, config: Any, tokenizer_size: int) -> None:
    if tokenizer_size < config.vocab_size / 2:  # without files, a nearly empty tokenizer loads
        raise ModelError(f"The model in {model_directory} lacks its tokenizer's files.")
    if tokenizer_size > config.vocab_size:
        raise ModelError(
            f"The model in {model_directory} has vocab_size {config.vocab_size:,}, but its "
            f"tokenizer has {tokenizer_size:,} tokens."
        )
    for index, label in config.id2label.items():
        if index not in range(config.num_labels):
            raise ModelError(
                f"The model in {model_directory} has {config.num_labels} outputs, but its id2label "
                f"has {label!r} at index {index}."
            )
