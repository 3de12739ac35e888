"""Small random checkpoints, and reference results from unmodified `transformers`."""

import shutil
from functools import cache

lazy import torch
lazy import transformers

from xai_core.domain.progress import ignore_progress
from xai_core.models.checkpoints import XSMALL_MODEL, resolve_checkpoint
from xai_core.models.hub import download_checkpoint
from xai_core.models.loading import load_classifier

UNICODE_TEXT = "β-blocker ≥5 µg ± 2 中文 ﬁbrosis in Ménière's disease"
NLI_LABELS = ("entailment", "not_entailment")
TINY_BERT = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "initializer_range": 0.2,
}
TINY_DEBERTA = TINY_BERT | {
    "pooler_hidden_size": 32,
    "relative_attention": True,
    "share_att_key": True,
    "position_buckets": 16,
    "max_position_embeddings": 64,
    "pos_att_type": ["p2c", "c2p"],
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
}
TINY_BART = {"d_model": 8, "pad_token_id": 0} | {
    f"{stack}_{parameter}": 2
    for stack in ("encoder", "decoder")
    for parameter in ("layers", "attention_heads", "ffn_dim")
}


def save_random_model(directory, config_class, labels=NLI_LABELS, **settings):
    """Save a seeded random classifier with the DeBERTa-v3 tokenizer, and return `directory`.

    `labels` are in output order. `settings` are passed to `config_class`.
    """
    torch.manual_seed(0)
    defaults = {"vocab_size": 128_100, "id2label": dict(enumerate(labels))}
    model = transformers.AutoModelForSequenceClassification.from_config(
        config_class(**defaults | settings)
    )
    transformers.logging.disable_progress_bar()
    model.save_pretrained(directory)
    xsmall_directory = download_checkpoint(resolve_checkpoint(XSMALL_MODEL), ignore_progress)
    for filename in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copyfile(xsmall_directory / filename, directory / filename)
    return directory


@cache
def load_shared_classifier(model_directory):
    """Return one CPU classifier for each `model_directory`. Patch it only with `monkeypatch`."""
    return load_classifier(model_directory, device="cpu")


@cache
def load_stock_tokenizer(model_directory):
    """Return the tokenizer in `model_directory`, as `transformers` loads it."""
    return transformers.AutoTokenizer.from_pretrained(model_directory)


@cache
def load_stock_model(model_directory):
    """Return the float32 model in `model_directory`, as `transformers` loads it."""
    return transformers.AutoModelForSequenceClassification.from_pretrained(
        model_directory, dtype=torch.float32, attn_implementation="eager"
    ).eval()


def predict_stock_entailment(model_directory, text, hypothesis, entailment_index=0):
    """Return the probability at `entailment_index` for the pair of `text` and `hypothesis`."""
    encoding = load_stock_tokenizer(model_directory)(text, hypothesis, return_tensors="pt")
    with torch.no_grad():
        logits = load_stock_model(model_directory)(**encoding).logits
    return logits.softmax(-1)[0, entailment_index].item()
