"""Text to token IDs, with each token aligned to its feature."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
lazy from tokenizers import Encoding, Regex, Tokenizer, pre_tokenizers

from xai_core.models.classifier import NO_FEATURE, IntArray, TokenizedText
from xai_core.text.features import FeatureSet


class PlainTextTokenizer:
    """Modifies a `transformers` `tokenizer` so that a typed `[SEP]` or `[MASK]` is plain text."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer: Tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True
        # SentencePiece vocabularies also list special tokens as ordinary pieces, which would still
        # match. A piece cannot cross a split, so split after the first character of each.
        pattern = "|".join(
            f"{re.escape(token[0])}(?={re.escape(token[1:])})"
            for token in tokenizer.all_special_tokens
        )
        split = pre_tokenizers.Split(Regex(pattern), "merged_with_previous")
        steps = [step for step in (self._tokenizer.pre_tokenizer, split) if step is not None]
        self._tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)

    def tokenize_texts(self, texts: Sequence[str]) -> list[IntArray]:
        """Return the token IDs of each of `texts`, without special tokens."""
        encodings = self._tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        return [np.array(encoding.ids, dtype=np.int64) for encoding in encodings]

    def tokenize_features(self, features: FeatureSet) -> TokenizedText:
        """Tokenize `features.text` without special tokens, and align the tokens with `features`."""
        encoding = self._tokenizer.encode(features.text, add_special_tokens=False)
        token_ids = np.array(encoding.ids, dtype=np.int64)
        return TokenizedText(token_ids, align_tokens(features, encoding.offsets))

    def encode_with_special_tokens(self, text: str, second_text: str | None = None) -> Encoding:
        """Encode `text`, or its pair with `second_text`, as a complete model input."""
        return self._tokenizer.encode(text, second_text)


def align_tokens(features: FeatureSet, token_spans: Sequence[tuple[int, int]]) -> IntArray:
    """Return the first of `features` that each of `token_spans` overlaps, or NO_FEATURE."""
    character_features = np.full(len(features.text), NO_FEATURE)
    for occurrence in features.occurrences:
        character_features[occurrence.start : occurrence.end] = occurrence.feature_index
    feature_indices = [
        next((index for index in character_features[start:end] if index != NO_FEATURE), NO_FEATURE)
        for start, end in token_spans
    ]
    return np.array(feature_indices, dtype=np.int64)
