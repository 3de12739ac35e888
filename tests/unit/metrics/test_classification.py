import pytest
from sklearn.metrics import f1_score, precision_score

from xai_core.metrics.classification import compute_confusion_matrix

TRUE_LABELS, PREDICTED_LABELS = list("aaabbc"), ["a", "b", None, "b", "b", "a"]
LABEL_PAIRS = list(zip(TRUE_LABELS, PREDICTED_LABELS, strict=True))
MATRIX = compute_confusion_matrix("abcd", LABEL_PAIRS)


def test_compute_confusion_matrix_counts_no_label_in_last_column():
    assert MATRIX.counts == ((1, 1, 0, 0, 1), (0, 2, 0, 0, 0), (1, 0, 0, 0, 0), (0, 0, 0, 0, 0))


def test_estimate_recall_counts_no_label_as_error():
    assert MATRIX.estimate_recall("a").value == pytest.approx(1 / 3)


def test_estimate_recall_of_absent_class_returns_no_value():
    assert MATRIX.estimate_recall("d").value is None


def test_precision_and_macro_f1_match_scikit_learn():
    labels = TRUE_LABELS, list(map(str, PREDICTED_LABELS))
    precision = precision_score(*labels, labels=["b"], average="macro")
    assert MATRIX.estimate_precision("b").value == pytest.approx(precision)
    macro_f1 = f1_score(*labels, labels=list("abc"), average="macro")
    assert MATRIX.macro_f1.value == pytest.approx(macro_f1)


def test_macro_f1_interval_contains_value():
    estimate = compute_confusion_matrix("abcd", 5 * LABEL_PAIRS).macro_f1
    assert estimate.low < estimate.value < estimate.high


def test_macro_f1_below_min_sample_size_has_no_interval():
    assert MATRIX.macro_f1.is_sample_too_small
    assert MATRIX.macro_f1.low is None


def test_macro_f1_without_errors_has_no_interval():
    estimate = compute_confusion_matrix("ab", [("a", "a")] * 20 + [("b", "b")]).macro_f1
    assert estimate.value == 1
    assert estimate.low is None


@pytest.mark.parametrize(
    ("label_pairs", "expected"),
    [([*LABEL_PAIRS, ("a", None)], ("a", None)), ([("a", "a")], None)],
)
def test_most_common_error_returns_largest_off_diagonal_cell(label_pairs, expected):
    assert compute_confusion_matrix("abcd", label_pairs).most_common_error == expected
