import hashlib
import json
import os
from importlib.resources import files
from pathlib import Path

import pytest

from xai_core.errors import InputError
from xai_core.readers.corpus import read_corpus_file
from xai_core.readers.dispatch import read_file
from xai_core.text.language import is_english


@pytest.fixture
def corpus_path():
    path = Path(os.environ.get("XAI_AUDIT_CORPUS", ""), "medical_tc_test.csv")
    if not path.is_file():
        pytest.skip("XAI_AUDIT_CORPUS does not name a directory with the corpus")
    return path


def test_read_corpus_file_texts_match_bundled_study_hashes(corpus_path):
    abstracts = read_corpus_file(corpus_path)
    _, *lines = (files("xai_core") / "data/studies/fast.jsonl").read_bytes().splitlines()
    assert len(lines) == 1000
    for case in map(json.loads, lines):
        abstract = abstracts[int(case["name"].removeprefix("test:"))]
        assert hashlib.sha256(abstract.text.encode()).hexdigest() == case["sha256"]
        assert list(abstract.true_labels) == case["true_labels"]


def test_read_file_corpus_changes_no_row(corpus_path):
    assert read_file(corpus_path).abstracts == read_corpus_file(corpus_path)


def test_is_english_corpus_flags_no_row(corpus_path):
    assert [row.id for row in read_corpus_file(corpus_path) if not is_english(row.text)] == []


def test_read_corpus_file_keeps_every_row_and_all_markup(tmp_path):
    texts = ["<i>Fever</i>. © 2020 Example Press.", "N/A", "N/A"]
    path = tmp_path / "a.csv"
    rows = "".join(f"1,{text}\n" for text in texts)
    path.write_text(f"condition_label,medical_abstract\n{rows}", "utf-8")
    assert [abstract.text for abstract in read_corpus_file(path)] == texts


@pytest.mark.parametrize("content", [b"", b"id,abstract\n1,Fever\n", b"\xff"])
def test_read_corpus_file_other_file_raises(tmp_path, content):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(InputError, match=r"a\.csv is not a corpus file"):
        read_corpus_file(tmp_path / "a.csv")
