import unicodedata

import pytest

from tests.support.fake_classifier import HYPOTHESES
from tests.support.models import UNICODE_TEXT, load_shared_classifier, load_stock_tokenizer
from xai_core.models.classifier import NO_FEATURE
from xai_core.models.tokenization import align_tokens
from xai_core.text.normalization import normalize_text
from xai_core.text.words import segment_words


def test_align_tokens_returns_first_overlapping_feature():
    features = segment_words("ab, cd ab")
    spans = [(0, 1), (2, 3), (3, 6), (5, 9), (7, 9), (9, 9)]
    assert align_tokens(features, spans).tolist() == [0, NO_FEATURE, 1, 1, 0, NO_FEATURE]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_tokenize_features_non_ascii_text_keeps_ids_and_offsets(tiny_directory, form):
    classifier = load_shared_classifier(tiny_directory)
    tokenizer = load_stock_tokenizer(tiny_directory)
    features = segment_words(normalize_text(unicodedata.normalize(form, UNICODE_TEXT)))
    text = classifier.tokenize_features(features, HYPOTHESES)
    model_input = classifier.build_input(text.token_ids, HYPOTHESES[0])
    assert model_input.token_ids.tolist() == tokenizer(UNICODE_TEXT, HYPOTHESES[0]).input_ids
    for index, display_name in enumerate(features.display_names):
        decoded = tokenizer.decode(text.token_ids[text.token_feature_indices == index])
        assert decoded == unicodedata.normalize("NFKC", display_name)
    remainder = tokenizer.decode(text.token_ids[text.token_feature_indices == NO_FEATURE])
    assert remainder.replace(" ", "") == "≥±"


@pytest.mark.parametrize(
    "text", ["tumour [SEP] heart [MASK]", "a[CLS][PAD]b [UNK] \uff3bSEP\uff3d"]
)
def test_tokenize_typed_special_tokens_yields_plain_text(tiny_directory, text):
    classifier = load_shared_classifier(tiny_directory)
    tokenizer = load_stock_tokenizer(tiny_directory)
    aligned_ids = classifier.tokenize_features(segment_words(text), HYPOTHESES).token_ids
    for token_ids in (aligned_ids, *classifier.tokenize_texts([text])):
        assert set(token_ids.tolist()) & set(tokenizer.all_special_ids) == set()
        assert tokenizer.decode(token_ids) == unicodedata.normalize("NFKC", text)
