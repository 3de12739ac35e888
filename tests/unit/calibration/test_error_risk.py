import random
from dataclasses import replace
from statistics import fmean

import msgspec
import pytest

from xai_core.calibration.error_risk import RiskExample, assess_out_of_fold, fit_risk_model
from xai_core.domain.concept_counts import ClassCounts, ConceptCounts
from xai_core.domain.prediction import Prediction
from xai_core.domain.risk import RiskModel
from xai_core.domain.taxonomy import NO_LABEL, Category, Scope, Taxonomy
from xai_core.errors import InputError
from xai_core.hashing import hash_text

KEYS = ("a", "b", "c")
TAXONOMY = Taxonomy(
    "letters",
    tuple(Category(key, key, (key,), mesh=(f"C0{index}",)) for index, key in enumerate(KEYS)),
    scope=Scope("scope", 0.5),
)


def make_examples(row_count, *, seed=0, class_weights=(1, 1, 1)):
    """Return rows whose scores and disease counts are independent, noisy signs of the class."""
    generator, examples = random.Random(seed), []
    for index in range(row_count):
        (true_label,) = generator.choices(KEYS, class_weights)
        scores = {
            key: generator.betavariate(*((3, 2) if key == true_label else (2, 3))) for key in KEYS
        }
        diseases = [generator.binomialvariate(8, 0.4 if key == true_label else 0.1) for key in KEYS]
        counts = ConceptCounts(
            body_diseases=sum(diseases),
            classes=tuple(ClassCounts(body_diseases=count) for count in diseases),
        )
        prediction = Prediction(TAXONOMY, scores | {"scope": 1.0})
        examples.append(
            RiskExample(prediction, counts, (true_label,), hash_text(f"{seed} {index}"))
        )
    return examples


def compute_mean_risk(model, examples):
    return fmean(model.assess_risk(row.prediction, row.counts).error_risk for row in examples)


def shuffle_labels(examples, **fields):
    generator = random.Random(0)
    return [replace(row, true_labels=(generator.choice(KEYS),), **fields) for row in examples]


@pytest.fixture(scope="module")
def model():
    return fit_risk_model(make_examples(400), source="Synthetic rows.")


@pytest.fixture(scope="module")
def held_out():
    return make_examples(1000, seed=1)


def test_fit_risk_model_informative_counts_beats_top_score(model):
    assert model.figures.auroc_interval[0] > model.figures.top_score_auroc_interval[1]


def test_fit_risk_model_informative_counts_improves_macro_f1(model):
    assert model.figures.suggestion_macro_f1 > model.figures.label_macro_f1 + 0.1


def test_fit_risk_model_held_out_rows_mean_risk_matches_error_rate(model, held_out):
    error_rate = fmean(row.is_error for row in held_out)
    assert compute_mean_risk(model, held_out) == pytest.approx(error_rate, abs=0.03)


def test_fit_risk_model_threshold_flags_30_percent(model):
    risks = [model.assess_risk(row.prediction, row.counts).error_risk for row in make_examples(400)]
    assert fmean(risk >= model.high_risk_threshold for risk in risks) == pytest.approx(
        0.3, abs=0.01
    )


def test_fit_risk_model_reordered_rows_returns_same_model(model):
    assert fit_risk_model(make_examples(400)[::-1], source="Synthetic rows.") == model


def test_fit_risk_model_json_round_trip_is_equal(model):
    assert msgspec.json.decode(msgspec.json.encode(model), type=RiskModel) == model


def test_fit_risk_model_records_fitted_texts(model, held_out):
    rows = [make_examples(1)[0], held_out[0]]
    assert [model.is_fitted_on(row.text_hash) for row in rows] == [True, False]


def test_fit_risk_model_too_few_texts_names_number_needed():
    examples = make_examples(20)
    unknown_rows = [replace(row, true_labels=("other",)) for row in make_examples(60, seed=1)]
    with pytest.raises(InputError, match=r"needs 50 labelled abstracts; got 20\. Label 30 more"):
        fit_risk_model(examples * 3 + unknown_rows, source="")


def test_fit_risk_model_prior_reports_its_figures_on_same_rows(model):
    refitted = fit_risk_model(make_examples(60, seed=2), source="", prior=model)
    assert refitted.prior_figures.error_count == refitted.figures.error_count


def test_fit_risk_model_prior_pulls_weights_towards_it(model):
    examples = shuffle_labels(make_examples(50, seed=2))
    with_prior, without_prior = (
        fit_risk_model(examples, source="", prior=prior).coefficients.shared["log_diseases"]
        for prior in (model, None)
    )
    assert without_prior + 0.2 < with_prior < model.coefficients.shared["log_diseases"]


def test_fit_risk_model_noisy_incomplete_rows_do_not_inflate_risk(model, held_out):
    noisy_rows = shuffle_labels(make_examples(400, seed=3), has_complete_labels=False)
    mixed_model = fit_risk_model(make_examples(400) + noisy_rows, source="")
    expected = compute_mean_risk(model, held_out)
    assert compute_mean_risk(mixed_model, held_out) == pytest.approx(expected, abs=0.02)


def test_fit_risk_model_balance_classes_removes_class_frequency(held_out):
    examples = make_examples(400, class_weights=(8, 1, 1))
    balanced = fit_risk_model(examples, source="", balance_classes=True)
    assessments = [balanced.assess_risk(row.prediction, row.counts) for row in held_out]
    assert fmean(entry.probabilities["a"] for entry in assessments) == pytest.approx(
        1 / 3, abs=0.05
    )


def test_fit_risk_model_no_errors_reports_no_auroc():
    examples = [replace(row, true_labels=KEYS) for row in make_examples(50)]
    assert fit_risk_model(examples, source="").figures.auroc is None


def test_fit_risk_model_no_class_counts_uses_scores():
    examples = [replace(row, counts=ConceptCounts()) for row in make_examples(300)]
    assert fit_risk_model(examples, source="").figures.auroc_interval[0] > 0.5


def test_fit_risk_model_right_absent_labels_get_low_risk():
    prediction = Prediction(TAXONOMY, dict.fromkeys(TAXONOMY.output_keys, 0.1))
    examples = [
        replace(row, prediction=prediction, true_labels=(NO_LABEL,)) for row in make_examples(50)
    ]
    assert compute_mean_risk(fit_risk_model(examples, source=""), examples) < 0.02


def test_assess_out_of_fold_changed_label_does_not_affect_rows_of_its_text():
    first, *others = make_examples(60)
    original, changed = (
        assess_out_of_fold([first, replace(first, true_labels=(label,)), *others])[0]
        for label in "ab"
    )
    assert changed == original
