import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xai_core.text.normalization import normalize_text
from xai_core.text.words import segment_words


@pytest.mark.parametrize(
    ("text", "expected_words"),
    [
        ("cholangiocarcinoma HPV-18", ["cholangiocarcinoma", "HPV-18"]),
        ("p<0.05, p=.01 (0·3).", ["p", "0.05", ".01", "0·3"]),
        ("$50,000 in weeks 1,2", ["50,000", "in", "weeks", "1", "2"]),
        ("Crohn's 'disease' and/or pre- care", ["Crohn's", "disease", "and", "or", "pre", "care"]),
        (
            "β-blocker ≥5 µg ± 2 中文 ﬁbrosis fibrosis",
            ["β-blocker", "5", "µg", "2", "中文", "ﬁbrosis"],
        ),
        ("Tumour TUMOUR tumour", ["Tumour"]),
    ],
)
def test_segment_words_returns_distinct_words_as_first_written(text, expected_words):
    assert list(segment_words(text).display_names) == expected_words


def test_delete_features_deletes_every_occurrence():
    features = segment_words("Tumour size, tumour grade")
    assert features.delete_features([False, True, True]) == "size, grade"


@settings(derandomize=True, database=None)
@given(st.text())
def test_segment_words_any_text_is_covered_by_segments(raw_text):
    text = normalize_text(raw_text)
    features = segment_words(text)
    assert "".join(segment for segment, _ in features.iter_segments()) == text
    for occurrence in features.occurrences:
        word = text[occurrence.start : occurrence.end]
        assert word.casefold() == features.names[occurrence.feature_index]
