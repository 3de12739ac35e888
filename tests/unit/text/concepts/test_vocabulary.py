import subprocess
import sys

import pytest

from xai_core.errors import InputError
from xai_core.hashing import hash_text
from xai_core.text.concepts.lexicon import RULES_PATH
from xai_core.text.concepts.tagger import tag_concepts
from xai_core.text.concepts.vocabulary import (
    BUNDLED_PATH,
    RULES_VERSION,
    Concept,
    find_branch_name,
    get_vocabulary_version,
)


@pytest.mark.parametrize(
    ("prefix", "expected_name"),
    [
        ("C", "Diseases"),
        ("C04", "Neoplasms"),
        ("C14.907.253.855", "Stroke"),
        ("C0", None),
        ("C99", None),
        ("", None),
    ],
)
def test_find_branch_name_prefix_returns_name_or_none(prefix, expected_name):
    assert find_branch_name(prefix) == expected_name


def test_concept_url_names_the_descriptor():
    assert Concept("D020521", "Stroke", ()).url == "https://meshb.nlm.nih.gov/record/ui?ui=D020521"


def test_rules_version_changed_rules_file_requires_an_increment():
    assert (RULES_VERSION, hash_text(RULES_PATH.read_text("utf-8"))[:8]) == (2, "bf5d117f")


def test_get_vocabulary_version_new_process_loads_no_vocabulary():
    code = (
        "from xai_core.text.concepts import segmenter, vocabulary as v;"
        "v.get_vocabulary_version(); print(v.load_vocabulary.cache_info().misses)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "0\n"


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (None, "cannot be read"),
        (b"", "is not a compiled vocabulary"),
        (b"[1]\n", "is not a compiled vocabulary"),
        (b"\x80\x04pickle", "is not a compiled vocabulary"),
        (
            b'{"format": "xai-audit-mesh", "format_version": 0, "release": "", "digest": ""}\n',
            "another version",
        ),
    ],
)
def test_get_vocabulary_version_invalid_file_raises(
    tmp_path, monkeypatch, content, expected_message
):
    path = tmp_path / "mesh.lexicon"
    if content is not None:
        path.write_bytes(content)
    monkeypatch.setenv("XAI_AUDIT_MESH", str(path))
    with pytest.raises(InputError, match=f"{expected_message}.*XAI_AUDIT_MESH"):
        get_vocabulary_version()


def test_tag_concepts_truncated_file_raises(tmp_path, monkeypatch):
    path = tmp_path / "mesh.lexicon"
    path.write_bytes(BUNDLED_PATH.read_bytes()[:5000])
    monkeypatch.setenv("XAI_AUDIT_MESH", str(path))
    with pytest.raises(InputError, match="truncated or corrupt"):
        tag_concepts("stroke")
