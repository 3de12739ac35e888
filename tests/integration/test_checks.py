"""The checks, through the API, the command line and the report."""

import html

import pytest

from tests.support.pipelines import create_pipeline
from tests.support.texts import ABSTRACT, OTHER_ABSTRACT, make_rows
from xai_core import api
from xai_core.checks.registry import CHECKS
from xai_core.services.requests import create_request

SECTION_TITLES = (
    "Failure patterns",
    "change the label",
    "Noise or",
    "bear out",
    "Sanity",
    "What if",
    "Five measures",
)


@pytest.fixture
def abstract_path(tmp_path, fake_classifier):
    (path := tmp_path / "abstract.txt").write_text(ABSTRACT)
    return path


def assert_minimal_counterfactual(case):
    counterfactual = case.findings["flip"]
    words = {case.words.names[index] for index in counterfactual.feature_indices}
    changed = api.what_if(case, words)
    assert changed.label != case.label
    assert changed.label == counterfactual.label
    assert changed.prediction.scores == pytest.approx(counterfactual.scores, abs=1e-5)
    for restored_word in words:
        assert api.what_if(case, words - {restored_word}).label == case.label


def test_counterfactual_on_real_model_matches_what_if(xsmall_profile):
    case = api.explain(OTHER_ABSTRACT, xsmall_profile, methods=["occlusion"], checks=["flip"])
    assert case.label == "cardiovascular"
    assert_minimal_counterfactual(case)


def test_counterfactual_of_several_words_is_minimal(fake_profile):
    cases = [
        api.explain(text, fake_profile, methods=["occlusion"], checks=["flip"])
        for _, text, _ in make_rows(6)
    ]
    case = max(cases, key=lambda case: len(case.findings["flip"].feature_indices))
    assert len(case.findings["flip"].feature_indices) > 1
    assert_minimal_counterfactual(case)


def test_randomizing_real_weights_changes_every_explanation(xsmall_profile, tmp_path):
    methods = ["occlusion", "input_x_gradient"]
    case = api.explain(OTHER_ABSTRACT, xsmall_profile, methods=methods, checks=["sanity"])
    for method in methods:
        assert case.findings["sanity"].depends_on_weights(method), method
    request = create_request(
        OTHER_ABSTRACT, xsmall_profile, methods=["occlusion"], target="nervous"
    )
    expected = create_pipeline(tmp_path / "empty").run_request(request)
    assert create_pipeline().run_request(request).explanations == expected.explanations


def test_stability_result_equals_methods_run_with_second_seed(fake_profile):
    case = api.explain(ABSTRACT, fake_profile, checks=["stability"])
    stability = case.findings["stability"]
    reseeded = api.explain(ABSTRACT, fake_profile, seed=stability.seed, methods=["shap", "lime"])
    assert stability.reseeded_explanations == reseeded.explanations
    assert reseeded.explanations["lime"] != case.explanations["lime"]


def test_every_check_appears_in_json_terminal_and_report(
    abstract_path, run_cli, run_cli_json, fake_directory, tmp_path
):
    arguments = ["explain", abstract_path, "--model", fake_directory, "--budget", 16]
    arguments += ["--checks", ",".join(CHECKS), "--without", "TUMOUR"]
    (record,) = run_cli_json(*arguments)
    checks = record["checks"]
    assert checks.keys() == CHECKS.keys()
    assert record["what_if"]["scores"] != record["scores"]
    similarities = [pair["jaccard"] for pair in record["similarity"]]
    assert similarities == [pair["jaccard"] for pair in record["agreement"]["pairs"]]

    report_path = tmp_path / "report.html"
    status, _, stderr = run_cli(
        "report", record["case"], "--out", report_path, "--without", "tumour"
    )
    assert status == 0, stderr
    report_text = html.unescape(report_path.read_text())
    terminal_text = run_cli(*arguments, "--measures")[1]
    expected_values = (
        checks["patterns"][0]["evidence"][:20],
        f"{abs(checks['faithfulness']['rankings']['occlusion']['gain']):.3f}",
        f"{checks['stability']['lime']['self_agreement']:.2f}",
        f"{abs(checks['sanity']['occlusion']['correlation'][-1]):.2f}",
        f"{record['what_if']['scores']['neoplasms']:.3f}",
    )
    for output_name, output in {"report": report_text, "terminal": terminal_text}.items():
        missing = [text for text in (*SECTION_TITLES, *expected_values) if text not in output]
        assert not missing, output_name


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--checks", "luck"], "no check 'luck'"),
        (["--checks", "stability", "--methods", "occlusion"], "needs one or more of the methods"),
        (["--checks", "patterns", "--target", "nervous"], "concerns the label"),
        (["--without", "zebra"], "'zebra' is not in the text"),
    ],
)
def test_invalid_check_option_exits_2(abstract_path, run_cli, fake_directory, options, cause):
    status, stdout, stderr = run_cli("explain", abstract_path, "--model", fake_directory, *options)
    assert status == 2
    assert stdout == ""
    assert cause in stderr


def test_every_check_accepts_single_word(fake_profile):
    case = api.explain("Melanoma", fake_profile, checks=CHECKS)
    assert case.findings.keys() == CHECKS.keys()
    assert case.findings["flip"].feature_indices == ()
    assert "Too short to judge" in api.case_report(case)
