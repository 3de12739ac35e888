import json

import pytest

from tests.support.files import read_all_bytes
from tests.support.texts import ABSTRACT
from xai_core.domain.explanation import DEFAULT_METHODS
from xai_core.domain.taxonomy import CORPUS_CLASS_KEYS
from xai_core.storage.bundled import read_example_texts


def test_read_json_prints_record_and_format(run_cli, abstract_file):
    status, stdout, stderr = run_cli("read", abstract_file, "--json")
    assert status == 0
    assert json.loads(stdout) == {
        "id": "trial",
        "text": ABSTRACT,
        "true_labels": [],
        "left_out": [],
    }
    assert stderr == "Read 1 record. Format: plain text.\n"


def test_read_text_prints_id_labels_and_warnings(run_cli, tmp_path):
    (tmp_path / "a.csv").write_text("id,abstract,label\nA,Melanoma,1\nA,Stroke,\n")
    _, stdout, stderr = run_cli("read", tmp_path / "a.csv")
    assert stdout == "A [neoplasms]: Melanoma\nA-2: Stroke\n"
    assert "Repeated IDs were renamed: A to A-2." in stderr


def test_classify_rejected_record_continues_and_exits_2(run_cli, tmp_path, model_options):
    (tmp_path / "a.csv").write_text("id,notes\nA,the of\nB,\nC,Melanoma\n")
    options = "--json", *model_options[:2], "--abstract-column", "Notes"
    status, stdout, stderr = run_cli("classify", tmp_path / "a.csv", *options)
    assert status == 2
    assert json.loads(stdout)["id"] == "C"
    assert "Read 3 records; 1 had no abstract: B. Format: CSV." in stderr
    assert "A: The text has only stop words" in stderr
    assert "1 of 2 abstracts were refused" in stderr


def test_classify_json_has_prediction_only(run_cli_json, abstract_file, model_options):
    [record] = run_cli_json("classify", abstract_file, *model_options[:2])
    for key in ("scores", "softmax", "hypotheses"):
        assert tuple(record[key]) == CORPUS_CLASS_KEYS
    assert record["scores"]["general"] is None
    assert record["hypotheses"]["neoplasms"] == [
        {
            "text": "This text is about cancer or tumors.",
            "entailment": record["scores"]["neoplasms"],
        }
    ]
    assert record["model"].keys() == {"id", "revision"}
    assert {"id", "label", "flags"} < record.keys()
    assert "explanations" not in record


def test_classify_single_record_prints_no_summary(run_cli, abstract_file, model_options):
    status, stdout, stderr = run_cli("classify", abstract_file, *model_options[:2])
    assert status == 0
    assert stdout.startswith("trial: ")
    assert stderr == ""


def test_explain_json_agreement_matches_values(run_cli_json, abstract_file, model_options):
    options = *model_options, "--taxonomy", "paper", "--target", "general"
    [record] = run_cli_json("explain", abstract_file, *options)
    assert record["target"] == "general"
    assert tuple(record["explanations"]) == DEFAULT_METHODS
    top_words = {}
    for method, explanation in record["explanations"].items():
        values = dict(zip(record["words"], explanation["values"], strict=True))
        assert explanation["top"] == sorted(values, key=lambda word: -abs(values[word]))[:20]
        assert ("base" in explanation) == (method == "shap")
        top_words[method] = set(explanation["top"])
    agreement = record["agreement"]
    assert len(agreement["pairs"]) == 10
    for pair in agreement["pairs"]:
        first, second = top_words[pair["a"]], top_words[pair["b"]]
        assert pair["jaccard"] == len(first & second) / len(first | second)
    assert set(agreement["shared"]) == set.intersection(*top_words.values())


def test_explain_text_prints_selected_methods(run_cli, abstract_file, model_options, case_id):
    options = *model_options, "--methods", "occlusion, lime"
    status, stdout, _ = run_cli("explain", abstract_file, *options)
    assert status == 0
    for expected in ("Occlusion", "LIME", "adjusted agreement", case_id):
        assert expected in stdout
    assert "SHAP" not in stdout
    assert "Fuzzy" not in stdout
    assert "Fuzzy" in run_cli("explain", abstract_file, *options, "--measures")[1]


def test_explain_bundled_example_needs_no_model(run_cli_json, tmp_path, fake_classifier):
    (tmp_path / "example.txt").write_text(next(iter(read_example_texts().values())))
    [record] = run_cli_json("explain", tmp_path / "example.txt")
    assert tuple(record["explanations"]) == DEFAULT_METHODS
    assert fake_classifier.calls == []


def test_explain_without_absent_word_stores_nothing(
    run_failing_cli, abstract_file, model_options, home
):
    line = run_failing_cli("explain", abstract_file, *model_options, "--without", "zebra")
    assert "'zebra' is not in the text" in line
    assert b"cholangiocarcinoma" not in read_all_bytes(home)


def test_explain_no_store_writes_no_text(run_cli_json, abstract_file, model_options, home):
    run_cli_json("explain", abstract_file, *model_options, "--methods", "occlusion", "--no-store")
    assert b"cholangiocarcinoma" not in read_all_bytes(home)


@pytest.mark.parametrize("command", [["explain"], ["report", "--out", "report.html"]])
def test_erased_text_is_stored_only_with_restore_erased(
    run_cli, run_failing_cli, abstract_file, model_options, case_id, home, monkeypatch, command
):
    monkeypatch.chdir(abstract_file.parent)
    run_cli("review", "erase", case_id, "--reviewer", "first")
    arguments = *command, abstract_file, *model_options, "--methods", "occlusion"
    assert "--restore-erased" in run_failing_cli(*arguments)
    assert b"cholangiocarcinoma" not in read_all_bytes(home)
    assert run_cli(*arguments, "--restore-erased")[0] == 0
    assert "cholangiocarcinoma" in run_cli("review", "show", case_id)[1]


def test_classify_concept_offsets_index_read_text(run_cli_json, abstract_file, model_options):
    abstract_file.write_text(
        "  The \ufb01rst\u00a0 \U0001d6fd  trial.\n No stroke occurred in <i>hepatitis</i>."
    )
    [abstract] = run_cli_json("read", abstract_file)
    [record] = run_cli_json("classify", abstract_file, *model_options[:2])
    first, second = record["concepts"]
    assert abstract["text"][first.pop("start") : first.pop("end")] == "stroke"
    assert abstract["text"][second["start"] : second["end"]] == "hepatitis"
    assert first == {
        "id": "D020521",
        "name": "Stroke",
        "classes": ["nervous", "cardiovascular"],
        "negated": True,
    }


def test_explain_unit_concept_deletes_concept_by_name(run_cli_json, abstract_file, model_options):
    options = "--unit", "concept", "--methods", "occlusion", "--without", "neoplasm metastasis"
    [record] = run_cli_json("explain", abstract_file, *model_options, *options)
    remaining_names = {concept["name"] for concept in record["what_if"]["concepts"]}
    assert set(record["words"]) - remaining_names == {"Neoplasm Metastasis"}


@pytest.mark.parametrize(
    ("device", "expected_status", "expected_message"),
    [
        ("cpu", 0, ""),
        ("gpu", 2, "device must be auto, cpu, cuda, cuda:N or mps; got 'gpu'."),
        ("cuda:99", 2, "The device 'cuda:99' cannot be used"),
    ],
)
def test_classify_device(
    run_cli, abstract_file, tiny_directory, monkeypatch, device, expected_status, expected_message
):
    monkeypatch.setenv("XAI_AUDIT_DEVICE", "mps")  # the option takes precedence
    options = "--model", tiny_directory, "--device", device
    status, _, stderr = run_cli("classify", abstract_file, *options)
    assert status == expected_status
    assert expected_message in stderr
