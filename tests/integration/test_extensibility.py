"""One registry entry makes a method or a check run, persist and appear in every output."""

import html
import shutil
from contextlib import suppress

import numpy as np
import pytest

from tests.support.pipelines import create_application, create_pipeline
from tests.support.texts import ABSTRACT, make_abstracts
from xai_core import api
from xai_core.attribution.registry import METHODS, MethodSpec
from xai_core.checks.registry import CHECKS, CheckSpec
from xai_core.domain.check_results import CheckResult
from xai_core.domain.explanation import DEFAULT_METHODS, Explanation

METHOD_KEYS = (*DEFAULT_METHODS, "deletion")


class EmptyTextResult(CheckResult, frozen=True):
    key = "empty_text"
    masked_score: float


def compute_deletion_attribution(scorer, _config):
    keep_masks = ~np.eye(len(scorer.features) + 1, len(scorer.features), dtype=bool)
    *scores, whole_score = scorer.score_deleted(keep_masks).tolist()
    return Explanation(tuple(whole_score - score for score in scores))


def score_empty_text(context):
    score = context.score_masked(np.zeros((1, context.feature_count), dtype=bool)).item()
    return EmptyTextResult(context.methods, round(score, 6))


@pytest.fixture(autouse=True)
def registered_extensions(monkeypatch):
    method = MethodSpec(
        key="deletion",
        display_name="Single-word deletion",
        summary="Deletes one word at a time.",
        value_unit="class score",
        negligible_value=0.001,
        estimate_cost=lambda feature_count, _budget: feature_count,
        compute_attribution=compute_deletion_attribution,
    )
    check = CheckSpec(
        result_type=EmptyTextResult,
        display_name="Fully masked text",
        summary="Mask every word.",
        run_check=score_empty_text,
        estimate_cost=lambda *_: 1,
    )
    monkeypatch.setitem(METHODS, method.key, method)
    monkeypatch.setitem(CHECKS, check.key, check)


@pytest.fixture
def case(fake_profile):
    return api.explain(ABSTRACT, fake_profile, methods=METHOD_KEYS, checks=["empty_text"])


def test_extensions_are_cached_stored_and_reopened(case, home):
    assert isinstance(case.findings["empty_text"], EmptyTextResult)
    assert len(case.explanations["deletion"].values) == len(case.features)
    assert create_pipeline().find_case(case.request).results == case.results
    shutil.rmtree(home / "cache")
    assert create_application().explanations.get_case(case.id).results == case.results


def test_extensions_appear_in_json_and_terminal(
    case, run_cli, run_cli_json, fake_directory, tmp_path
):
    (path := tmp_path / "abstract.txt").write_text(ABSTRACT)
    arguments = ["explain", path, "--model", fake_directory, "--budget", case.profile.budget]
    arguments += ["--methods", ",".join(METHOD_KEYS), "--checks", "empty_text"]
    masked_score = case.findings["empty_text"].masked_score
    (record,) = run_cli_json(*arguments)
    assert record["explanations"]["deletion"]["top"] == case.top("deletion")
    assert record["checks"]["empty_text"]["masked_score"] == masked_score
    _, stdout, _ = run_cli(*arguments)
    assert "Single-word deletion (class score)" in stdout
    assert "Fully masked text" in stdout
    assert str(masked_score) in stdout


def test_extensions_appear_in_report(case):
    report = html.unescape(api.case_report(api.open_case(case.id)))
    masked_score = str(case.findings["empty_text"].masked_score)
    expected_texts = "Single-word deletion", "Fully masked text", masked_score
    assert not [text for text in expected_texts if text not in report]


def test_extensions_appear_in_command_help(capsys):
    from xai_core.cli.main import main

    with suppress(SystemExit):
        main(["explain", "--help"])
    help_text = capsys.readouterr().out
    assert "deletion" in help_text
    assert "empty_text" in help_text


def test_new_check_runs_in_study(fake_profile):
    design = api.Design(fake_profile, explain=1, checks=("empty_text",))
    study = api.run_study("ward", make_abstracts(2), design)
    assert study.is_finished
    assert list(study.explained_cases[0].findings) == ["empty_text"]
