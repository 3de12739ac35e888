"""Running, resuming, showing and deleting studies, through the command line and the API."""

import csv
import html
import io
import json
import shutil
import signal
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support.files import read_all_bytes, write_table
from tests.support.pipelines import create_application, record_calls
from tests.support.texts import ABSTRACT, make_abstracts, make_rows
from xai_core import api
from xai_core.attribution.registry import METHODS
from xai_core.domain.taxonomy import CORPUS_CLASS_KEYS
from xai_core.services.step_runner import StepRunner

NEWS_TAXONOMY = """template = "This text is about {}."
[classes.sport]
name = "Sports news"
hypotheses = ["a match"]
[classes.money]
hypotheses = ["markets", "a company"]
"""

# Runs the command line on the fake classifier, and kills its own process after 50 passes.
KILLED_COMMAND_SCRIPT = """
import signal, sys
from tests.support.fake_classifier import FakeClassifier
from xai_core.cli.main import main
from xai_core.models import loading
from xai_core.services.study_run import StudyRun

classifier = FakeClassifier()
classifier.before_batch = lambda: classifier.pass_count < 50 or signal.raise_signal(signal.SIGKILL)
loading.load_classifier = lambda *_, **__: classifier
StudyRun.estimate = lambda *_: 1.0
main(sys.argv[1:])
"""


@pytest.fixture
def table_path(tmp_path):
    return write_table(tmp_path / "ward.csv", make_rows(20))


@pytest.fixture
def model_options(fake_classifier, fake_directory):
    return "--model", fake_directory, "--budget", 16


@pytest.fixture
def run_study(run_cli, run_cli_json, model_options):
    """Run a study, and return the record of `study show` and the run's stderr."""

    def run_command(path, *options, name="ward"):
        arguments = path, "--name", name, *model_options, "--checks", "", *options
        status, _, stderr = run_cli("study", "run", *arguments)
        assert status == 0, stderr
        return run_cli_json("study", "show", name)[0], stderr

    return run_command


@pytest.fixture
def render_report(run_cli, tmp_path):
    def run_command(name):
        status, _, stderr = run_cli("report", name, "--out", tmp_path / "report.html")
        assert status == 0, stderr
        return html.unescape((tmp_path / "report.html").read_text())

    return run_command


def get_record_ids(record, *, explained_only=False):
    return {case["id"] for case in record["cases"] if case["explained"] or not explained_only}


def get_flag_names(case):
    return [flag.name for flag in case.flags]


def test_study_matches_classify_and_explains_balanced_sample(
    run_study, run_cli_json, table_path, fake_directory, tmp_path, monkeypatch
):
    record, stderr = run_study(table_path, "--explain", 10)
    assert "20 to classify and 10 to explain: about" in stderr
    assert record["finished"]
    cases = record["cases"]
    monkeypatch.setenv("XAI_AUDIT_HOME", str(tmp_path / "empty"))
    classified = run_cli_json("classify", table_path, "--model", fake_directory)
    for key in ("id", "label", "scores"):
        assert [case[key] for case in cases] == [case[key] for case in classified]
    counts = Counter((case["true_labels"][0], case["label"]) for case in cases)
    assert record["confusion"] == [
        [counts[true_label, label] for label in (*CORPUS_CLASS_KEYS, None)]
        for true_label in CORPUS_CLASS_KEYS
    ]
    assert record["recall"] == {key: counts[key, key] / 4 for key in CORPUS_CLASS_KEYS}
    sample_counts = Counter(case["true_labels"][0] for case in cases if case["explained"])
    assert sample_counts == dict.fromkeys(CORPUS_CLASS_KEYS, 2)


def test_per_class_sample_is_nested_and_depends_on_seed(run_study, table_path):
    small = get_record_ids(run_study(table_path, "--per-class", 1, name="a")[0])
    large = get_record_ids(run_study(table_path, "--per-class", 2, name="b")[0])
    reseeded = get_record_ids(run_study(table_path, "--per-class", 2, "--seed", 1, name="c")[0])
    assert len(small) == 5
    assert len(large) == 10
    assert small < large
    assert reseeded != large


def test_larger_explain_count_extends_sample(run_study, table_path, fake_classifier):
    small, _ = run_study(table_path, "--explain", 2)
    large, stderr = run_study(table_path, "--explain", 3)
    assert get_record_ids(small, explained_only=True) < get_record_ids(large, explained_only=True)
    assert "0 to classify and 1 to explain" in stderr
    fake_classifier.calls.clear()
    assert "Nothing is left" in run_study(table_path, "--explain", 3)[1]
    assert not fake_classifier.calls


def test_added_check_with_empty_cache_recomputes_no_explanation(fake_profile, home, monkeypatch):
    design = api.Design(fake_profile, explain=2, checks=())
    api.run_study("ward", make_abstracts(3), design)
    shutil.rmtree(home / "cache")
    step_calls = record_calls(monkeypatch, StepRunner, "run_step")
    study = api.run_study("ward", make_abstracts(3), replace(design, checks=("flip",)))
    assert [step.spec.key for *_, step in step_calls] == ["flip"] * 2
    assert study.is_finished


def test_added_check_after_raised_version_replaces_stale_results(fake_profile, monkeypatch):
    design = api.Design(fake_profile, explain=1, checks=("patterns",))
    api.run_study("ward", make_abstracts(1), design)
    monkeypatch.setitem(METHODS, "lime", replace(METHODS["lime"], version=99))
    application = create_application()
    design = replace(design, checks=("flip",))
    application.studies.create_study("ward", make_abstracts(1), design, source="ward.csv")
    (case,) = application.studies.prepare_run("ward", application.local_executor).run().cases
    assert case.results.versions["lime"] == 99
    assert list(case.findings) == ["flip"]


def test_invalid_records_are_reported_and_others_run(run_study, run_cli, tmp_path, home):
    rows = [("long", "zymurgy, " * 1500, "1"), ("stop", "the of and", "2"), ("ok", ABSTRACT, "1")]
    record, stderr = run_study(write_table(tmp_path / "a.csv", rows), "--explain", 3)
    assert get_record_ids(record) == {"ok"}
    assert record["finished"]
    assert [problem["id"] for problem in record["problems"]] == ["long", "stop"]
    assert "long is left out: The text is" in stderr
    assert "stop is left out: The text has only stop words" in stderr
    assert "zymurgy" in next(api.iter_final_labels("ward")).values[1]
    assert run_cli("review", "erase", "long", "--study", "ward", "--reviewer", "a")[0] == 0
    assert b"zymurgy" not in read_all_bytes(home)


def test_unpaired_surrogate_rejects_only_its_record(run_study, tmp_path):
    records = [{"id": "a", "abstract": "Hepatitis \ud83d"}, {"id": "b\ud83d", "abstract": ABSTRACT}]
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    record, stderr = run_study(path)
    assert get_record_ids(record) == {"b?"}
    assert "a is left out: The text contains an invalid character" in stderr


def test_api_text_is_normalized(fake_profile):
    abstract = api.Abstract("a", ABSTRACT.replace(" ", "\r\n"))
    (case,) = api.run_study("ward", [abstract], api.Design(fake_profile)).cases
    assert case.id == api.classify(ABSTRACT, fake_profile).id


def test_unlabeled_file_has_no_confusion_matrix(run_study, run_cli, render_report, tmp_path):
    path = write_table(tmp_path / "a.csv", [row[:2] for row in make_rows(4)], ("id", "abstract"))
    record, _ = run_study(path, "--explain", 2)
    assert record["confusion"] is None
    assert record["macro_f1"] is None
    assert len(record["cases"]) == 4
    assert "no labels on record" in run_cli("study", "show", "ward")[1]
    assert render_report("ward").count("no labels on record") > 0
    assert "cannot be sampled" in run_cli("study", "run", path, "--name", "b", "--per-class", 1)[2]


def test_text_with_several_labels_is_classified_once(run_study, tmp_path, fake_classifier):
    rows = [(f"r{label}", ABSTRACT, label) for label in range(1, 6)]
    record, _ = run_study(write_table(tmp_path / "a.csv", rows))
    assert record["accuracy"] == 0.2
    assert record["accuracy_on_any_label"] == 1
    assert record["cases"][0]["listed_labels"] == list(CORPUS_CLASS_KEYS)
    assert len(set(fake_classifier.calls)) == 5  # one text, five hypotheses


def test_custom_taxonomy_works_in_every_command(run_study, run_cli, render_report, tmp_path):
    (taxonomy_path := tmp_path / "news.toml").write_text(NEWS_TAXONOMY)
    labels = ["SPORTS NEWS", "money", "Sport", "weather"]
    rows = [(*row[:2], label) for row, label in zip(make_rows(4), labels, strict=True)]
    options = "--taxonomy", taxonomy_path, "--checks", "patterns,faithfulness,stability"
    record, _ = run_study(write_table(tmp_path / "a.csv", rows), "--explain", 4, *options)
    assert list(map(sum, record["confusion"])) == [2, 1]
    _, stdout, _ = run_cli("study", "show", "ward")
    assert "1 record with a label that is none of" in " ".join(stdout.split())
    assert "ublished recall" not in stdout
    status, stdout, _ = run_cli("study", "show", "ward", "--compare", "fast")
    assert status == 0
    assert "share no labelled text" in " ".join(stdout.split())
    report = render_report("ward")
    assert report.count("Sports news") > 0
    assert report.count("Neoplasms") == 0
    case_id = record["cases"][0]["case"]
    assert run_cli("review", "decide", case_id, "--reviewer", "first", "--label", "money")[0] == 0
    assert [entry.label for entry in api.review_log()] == ["money"]


def test_compare_uses_texts_in_both_studies(run_study, run_cli, table_path):
    run_study(table_path)
    run_study(table_path, "--per-class", 1, name="part")
    stdout = " ".join(run_cli("study", "show", "ward", "--compare", "part")[1].split())
    assert "On the 5 labelled texts in both, they give the same label to 100%" in stdout


@pytest.mark.parametrize(
    ("name", "cause"), [("ward", "other records or settings"), ("fast", "bundled"), (" ", "name")]
)
def test_unavailable_name_exits_2(run_study, run_cli, table_path, fake_directory, name, cause):
    expected, _ = run_study(table_path)
    status, _, stderr = run_cli(
        "study", "run", table_path, "--name", name, "--model", fake_directory
    )
    assert status == 2
    assert cause in stderr
    assert run_study(table_path)[0] == expected


def test_delete_keeps_only_reviewed_cases(run_study, run_cli, table_path, home):
    record, _ = run_study(table_path)
    api.flag(record["cases"][0]["case"], "first")
    assert run_cli("study", "delete", "ward")[0] == 0
    stored_bytes = read_all_bytes(home)
    assert [name for name, text, _ in make_rows(20) if text.encode() in stored_bytes] == ["r0"]
    assert run_cli("study", "show", "ward")[0] == 2
    assert run_cli("study", "delete", "fast")[0] == 2


def test_csv_export_escapes_formulas(run_study, run_cli, tmp_path):
    rows = [("=SUM(A1)", f"@cmd {ABSTRACT}", "1"), ("β-7", f'-2 "µg", {ABSTRACT}', "2")]
    run_study(write_table(tmp_path / "a.csv", rows))
    _, stdout, _ = run_cli("study", "show", "ward", "--csv")
    exported = list(csv.DictReader(io.StringIO(stdout.removeprefix("\ufeff"))))
    assert [row["id"] for row in exported] == ["'=SUM(A1)", "β-7"]
    assert [row["text"] for row in exported] == [f"'{text}" for _, text, _ in rows]


def test_study_calibrates_agreement_threshold_for_its_profile(
    run_study, table_path, fake_directory, application
):
    profile = api.load_profile(model=fake_directory, budget=16)
    assert not api.agreement_rule(profile).is_calibrated
    record, _ = run_study(table_path, "--explain", 20)
    threshold = api.agreement_rule(profile)
    assert threshold.is_calibrated
    assert threshold.study_name == "ward"
    assert threshold.case_count == 20
    cases = sorted(record["cases"], key=lambda case: case["adjusted_agreement"])
    assert ["low_agreement" in case["flags"] for case in cases] == [True] * 4 + [False] * 16
    text = api.open_case(cases[0]["case"]).text
    assert "low_agreement" in get_flag_names(api.explain(text, profile))
    application.thresholds.set_percentile(0)
    assert "low_agreement" not in get_flag_names(api.explain(text, profile))


def test_killed_study_resumes_without_loss_or_repetition(
    run_study, table_path, model_options, fake_classifier, home, tmp_path, monkeypatch
):
    arguments = "study", "run", table_path, *model_options, "--checks", "", "--name", "ward"
    command = [sys.executable, "-c", KILLED_COMMAND_SCRIPT, *map(str, arguments), "--explain", "2"]
    process = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert process.returncode == -signal.SIGKILL, process.stderr
    stored_cases = api.open_study("ward").cases
    assert 5 <= len(stored_cases) < 20

    shutil.rmtree(home / "cache")  # so that only the database can prevent a repetition
    monkeypatch.setattr("xai_core.services.study_run.StudyRun.estimate", lambda *_: 1.0)
    resumed, stderr = run_study(table_path, "--explain", 2)
    assert f"{20 - len(stored_cases)} to classify" in stderr
    resumed_passes = set(fake_classifier.calls)

    monkeypatch.setenv("XAI_AUDIT_HOME", str(tmp_path / "uninterrupted"))
    assert run_study(table_path, "--explain", 2)[0] == resumed
    skipped_count = len(set(fake_classifier.calls) - resumed_passes)
    assert skipped_count >= 5 * len(stored_cases) - 2  # explaining repeats the target's pass
