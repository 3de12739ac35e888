from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

PAGE_PATHS = sorted((Path(__file__).parents[3] / "pages").glob("*.py"))


@pytest.mark.parametrize("page_path", PAGE_PATHS, ids=lambda path: path.stem)
def test_page_without_gate_renders_only_refusal(page_path):
    app = AppTest.from_file(page_path, default_timeout=60).run()
    assert [element.type for element in app.main.children.values()] == ["title", "error"]
    assert app.title[0].value == "This page cannot run alone"
