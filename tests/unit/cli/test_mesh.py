import pytest

from xai_core import api
from xai_core.text.concepts.vocabulary import load_vocabulary


@pytest.fixture
def source_path(tmp_path):
    path = tmp_path / "mesh2027.tsv"
    path.write_text("id\tname\ttree_numbers\tentry_terms\textra_terms\nD1\tExampleitis\tC06\t\t\n")
    return path


def test_compile_release_writes_vocabulary(run_cli, source_path, tmp_path):
    output_path = tmp_path / "mesh.lexicon"
    assert "1 descriptor to" in run_cli("mesh", "compile", source_path, output_path)[2]
    assert load_vocabulary(output_path).branch_names == {"C06": "Exampleitis"}


def test_compile_release_missing_source_exits_2(run_failing_cli, tmp_path):
    line = run_failing_cli("mesh", "compile", tmp_path / "absent.xml", tmp_path / "mesh.lexicon")
    assert "absent.xml" in line


def test_compile_release_to_database_exits_2(run_failing_cli, source_path, case_id, home):
    line = run_failing_cli("mesh", "compile", source_path, home / "data" / "audit.sqlite3")
    assert "OUTPUT must not be the database" in line
    assert api.open_case(case_id).id == case_id
