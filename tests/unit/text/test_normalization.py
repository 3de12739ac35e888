import textwrap
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xai_core.errors import InputError
from xai_core.text.normalization import normalize_text, validate_text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" \n\t\u00a0\u200b", "empty"),
        ("...", "no words"),
        ("12 + 0.5", "no words"),
        ("The and of, it is.", "stop words"),
        ("tumour \ud800", "unpaired surrogate"),
        ("tumour " * 30_000, "210,000 characters and the limit is 200,000"),
        ("Heart failure.\n" * 3000, "6,000 tokens, and the limit is 2,048"),
    ],
    ids=range(8),
)
def test_validate_text_unclassifiable_text_raises_with_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        validate_text(text)


@settings(derandomize=True, database=None)
@given(st.text())
def test_normalize_text_is_idempotent(raw_text):
    text = normalize_text(raw_text)
    assert normalize_text(text) == text


@pytest.mark.parametrize("width", range(18, 40))
def test_normalize_text_any_wrap_width_returns_same_text(width):
    text = "Long-term pre- and post-operative end-to-end care of Sjögren's HPV-18 disease."
    assert normalize_text("\r\n".join(textwrap.wrap(text, width))) == text


def test_normalize_text_composes_accents():
    assert normalize_text(unicodedata.normalize("NFD", "Ménière")) == "M\u00e9ni\u00e8re"
