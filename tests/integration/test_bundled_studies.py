"""The studies and examples that are distributed with the package."""

import html
import json
import re
from collections import Counter
from dataclasses import replace

import pytest

from benchmarks import splits
from tests.support.pipelines import create_pipeline
from xai_core import api
from xai_core.application import create_codec
from xai_core.calibration.agreement_threshold import DEFAULT_PERCENTILE
from xai_core.calibration.score_bins import compute_score_bin_accuracy
from xai_core.domain.check_results import Counterfactual
from xai_core.domain.explanation import DEFAULT_METHODS
from xai_core.domain.request import compute_case_id
from xai_core.domain.taxonomy import CORPUS_CLASS_KEYS
from xai_core.services.requests import create_request
from xai_core.services.steps import get_algorithm_versions
from xai_core.storage.bundled import EXAMPLES_PATH, STUDIES_DIRECTORY, read_bundled_study

FAST = api.load_profile("fast")
PROFILES = {"fast": FAST, "paper": replace(api.load_profile("paper"), budget=250)}


def assert_recomputed(pipeline, bundled, methods=()):
    """The services would return the bundled results, so this runs `pipeline` directly."""
    case = pipeline.run_request(create_request(bundled.text, bundled.profile, methods=methods))
    assert case.prediction.outputs == pytest.approx(bundled.prediction.outputs, abs=1e-4)
    for method in methods:
        expected = bundled.explanations[method].values
        tolerance = 0.01 * max(map(abs, expected))
        assert case.explanations[method].values == pytest.approx(expected, abs=tolerance), method


def find_shortest_case(cases):
    return min(cases, key=lambda case: len(case.text))


def test_fast_study_is_frozen_evaluation_split(corpus):
    assert splits.draw_splits(corpus) == json.loads(splits.SPLITS_PATH.read_bytes())
    rows, cases = splits.load_split("evaluation"), api.open_study("fast").cases
    assert {row.text for row in rows}.isdisjoint(row.text for row in splits.load_split("tuning"))
    for row, case in zip(rows, cases, strict=True):
        assert case.name == row.id
        assert case.true_labels == row.true_labels
        assert case.text == row.text
        assert case.id == compute_case_id(row.text, FAST, 0)


def test_every_bundled_study_is_tested():
    assert {path.stem for path in STUDIES_DIRECTORY.iterdir()} == PROFILES.keys()


@pytest.mark.parametrize("name", PROFILES)
def test_bundled_study_is_finished_balanced_and_current(name):
    study, versions = api.open_study(name), get_algorithm_versions()
    assert study.is_finished
    assert study.profile == PROFILES[name]
    for cases in (study.cases, study.explained_cases):
        counts = Counter(case.true_label for case in cases)
        assert counts == dict.fromkeys(CORPUS_CLASS_KEYS, len(cases) / 5)
    for case in study.cases:
        assert case.results.is_current(versions), f"run {study.manifest.command}"


def test_bundled_examples_are_current():
    examples = read_bundled_study(EXAMPLES_PATH, create_codec())
    assert examples.profile == FAST
    for case in examples.cases:
        assert case.is_explained
        assert case.results.is_current(get_algorithm_versions())


@pytest.mark.parametrize("name", PROFILES)
def test_bundled_file_contains_no_abstract_word(name):
    case_lines = (STUDIES_DIRECTORY / f"{name}.jsonl").read_text().split("\n", 1)[1]
    strings = set(re.findall(r'"([^"]*)"', re.sub(r'"\w+":', "", case_lines)))
    words = {string for string in strings if not re.fullmatch(r"test:\d+|[0-9a-f]{16,}", string)}
    assert words <= {*CORPUS_CLASS_KEYS, *DEFAULT_METHODS}


@pytest.mark.checkpoint
@pytest.mark.usefixtures("corpus")
def test_fast_study_matches_recomputation():
    study, pipeline = api.open_study("fast"), create_pipeline()
    for case in study.cases[::400]:
        assert_recomputed(pipeline, case)
    methods = "occlusion", "input_x_gradient", "attention_x_gradient"
    assert_recomputed(pipeline, find_shortest_case(study.explained_cases), methods)


@pytest.mark.checkpoint
@pytest.mark.usefixtures("corpus")
def test_paper_study_matches_recomputation():
    case = find_shortest_case(api.open_study("paper").explained_cases)
    assert_recomputed(create_pipeline(), case, ["input_x_gradient"])


@pytest.mark.usefixtures("corpus")
def test_paper_study_explains_shortest_correct_case_of_each_class():
    study = api.open_study("paper")
    assert len(study.cases) >= 250
    assert not study.manifest.is_random_sample
    assert sorted(case.label for case in study.explained_cases) == sorted(CORPUS_CLASS_KEYS)
    for explained in study.explained_cases:
        candidates = (
            case
            for case in study.cases
            if case.true_label == case.label == explained.label and len(case.features) > 25
        )
        assert explained.id == find_shortest_case(candidates).id


@pytest.mark.usefixtures("corpus")
def test_check_added_to_bundled_case_is_merged_with_bundled_results(application):
    cases = api.open_study("fast").explained_cases
    bundled = next(case for case in cases if "stability" in case.findings)
    counterfactual = Counterfactual(DEFAULT_METHODS, 12, (0,), None, {})
    results = replace(bundled.results, findings={"flip": counterfactual})
    application._cases.create_case(replace(bundled, results=results))
    expected = {**bundled.findings, "flip": counterfactual}
    assert api.open_case(bundled.id).findings == expected
    assert expected in [case.findings for case in api.open_study("fast").explained_cases]


def test_commands_without_corpus_show_everything_except_texts(
    run_cli, run_cli_json, monkeypatch, tmp_path
):
    monkeypatch.delenv("XAI_AUDIT_CORPUS", raising=False)
    (record,) = run_cli_json("study", "show", "fast")
    assert list(map(sum, record["confusion"])) == [200] * 5
    assert "AUROC" in run_cli("study", "show", "fast")[1]
    assert run_cli("report", "fast", "--out", tmp_path / "fast.html")[0] == 0
    report = html.unescape((tmp_path / "fast.html").read_text())
    assert report.count(f"{record['macro_f1']:.3f}") > 0
    assert report.count(record["model"]["revision"]) > 0
    status, _, stderr = run_cli("review", "flag", "test:0", "--reviewer", "first")
    assert status == 2
    assert "xai-audit corpus" in stderr


def test_default_threshold_is_20th_percentile_of_fast_study():
    threshold, agreements = api.agreement_rule(FAST), api.open_study("fast").case_agreements
    assert threshold.is_calibrated
    assert threshold.study_name == "fast"
    assert threshold.percentile == DEFAULT_PERCENTILE
    low_count = sum(agreement.adjusted < threshold.value for _, agreement in agreements)
    assert low_count == pytest.approx(len(agreements) / 5, abs=1)
    flag_names = [{flag.name for flag in case.flags} for case, _ in agreements]
    assert sum("low_agreement" in names for names in flag_names) == low_count
    assert sum(bool(names - {"high_error_risk"}) for names in flag_names) <= len(agreements) / 2
    assert not api.agreement_rule(api.load_profile("paper")).is_calibrated


def test_score_bin_accuracy_exists_only_for_evaluated_settings(application):
    study = application.studies.find_evaluation_study(FAST)
    cases = [case for case in study.cases if case.label and case.prediction.top_score >= 0.99]
    accuracy = compute_score_bin_accuracy(study, cases[0].prediction)
    assert accuracy.case_count == len(cases)
    assert accuracy.correct_count == sum(not case.is_misclassified for case in cases)
    modified_profile = api.load_profile("paper", taxonomy="fast")
    assert application.studies.find_evaluation_study(modified_profile) is None
