"""The reference pages match the code, and their examples run."""

import inspect
import re
from pathlib import Path

import pytest

from xai_core import api

DOCS_DIRECTORY = Path(__file__).parents[2] / "docs"


def read_code_blocks(page_name, language):
    page = (DOCS_DIRECTORY / page_name).read_text("utf-8")
    blocks = re.findall(r"^```(\w*)\n(.*?)^```$", page, re.DOTALL | re.MULTILINE)
    return "".join(code for block_language, code in blocks if block_language == language)


@pytest.mark.parametrize(
    "name", [name for name in api.__all__ if inspect.isfunction(getattr(api, name))]
)
def test_python_api_page_lists_parameters(name):
    signatures = read_code_blocks("python-api.md", "")
    [parameter_list] = re.findall(rf"^{name}\((.*?)\)(?: -> |$)", signatures, re.DOTALL | re.M)
    documented_names = re.findall(r"(?:^|,\s+)(\w+)", parameter_list)
    assert documented_names == list(inspect.signature(getattr(api, name)).parameters)


def test_python_api_examples_run(fake_classifier, monkeypatch, fake_profile):
    monkeypatch.setattr(api, "load_profile", lambda *_: fake_profile)
    variables = {}
    exec(read_code_blocks("python-api.md", "python"), variables)
    assert variables["study"].is_finished


def test_taxonomy_example_loads(tmp_path):
    (tmp_path / "news.toml").write_text(read_code_blocks("taxonomies.md", "toml"))
    taxonomy = api.load_profile(taxonomy=tmp_path / "news.toml").taxonomy
    assert list(taxonomy.classes_by_key) == ["sport", "business", "other"]
