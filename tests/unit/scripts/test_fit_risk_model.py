import msgspec
import pytest

from benchmarks import error_risk
from benchmarks.fitting_rows import read_outputs
from scripts.fit_risk_model import MODEL_PATH, fit_bundled_model
from xai_core.application import create_codec
from xai_core.domain.concept_counts import get_counts_key
from xai_core.domain.risk import FEATURE_NAMES, TEXT_HASH_LENGTH, RiskModel
from xai_core.services.profiles import load_profile
from xai_core.storage.bundled import STUDIES_DIRECTORY, read_bundled_study

MODEL = msgspec.json.decode(MODEL_PATH.read_bytes(), type=RiskModel)


def test_bundled_model_counts_key_is_current():
    assert MODEL.counts_key == get_counts_key(load_profile().taxonomy)


def test_bundled_model_features_are_current():
    assert tuple(MODEL.coefficients.shared) == FEATURE_NAMES


def test_bundled_model_fitted_texts_are_those_with_saved_outputs():
    expected = sorted(text_hash[:TEXT_HASH_LENGTH] for text_hash in read_outputs())
    assert list(MODEL.fitted_text_hashes) == expected


def test_bundled_model_is_fitted_on_no_evaluation_text():
    study = read_bundled_study(STUDIES_DIRECTORY / "fast.jsonl", create_codec())
    assert not any(MODEL.is_fitted_on(case.text_hash) for case in study.cases)


def test_bundled_model_is_the_evaluated_one():
    assert msgspec.json.decode(error_risk.RESULTS_PATH.read_bytes())["model"] == MODEL.id


def test_fit_bundled_model_reproduces_bundled_weights(corpus):
    # The optimizer's stopping point depends on the platform's rounding.
    expected = pytest.approx(MODEL.coefficients.shared, abs=0.01)
    assert fit_bundled_model().coefficients.shared == expected
