"""Dashboard tabs under AppTest, on the fake classifier."""

import threading
from pathlib import Path
from unittest.mock import Mock

import pytest
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.runtime.media_file_manager import MediaFileManager

from tests.support.app_tab import AppTab
from tests.support.texts import ABSTRACT, make_abstracts
from xai_core import api
from xai_core.access.identity import Identity
from xai_core.jobs.job_queue import JobQueue
from xai_core.ui import authentication

PAGES_DIRECTORY = Path(__file__).parents[3] / "pages"


@pytest.fixture(scope="session")
def script_path(tmp_path_factory):
    """A main script that renders the pages without the access gate."""
    directory = tmp_path_factory.mktemp("app")
    (directory / "pages").symlink_to(PAGES_DIRECTORY)
    (directory / "main.py").write_text(
        "from xai_core.ui.navigation import render_navigation\nrender_navigation()"
    )
    return directory / "main.py"


@pytest.fixture
def profile(fake_profile, monkeypatch):
    """The dashboard's default profile."""
    monkeypatch.setenv("XAI_AUDIT_MODEL", fake_profile.checkpoint.id)
    monkeypatch.setenv("XAI_AUDIT_BUDGET", str(fake_profile.budget))
    return fake_profile


@pytest.fixture
def open_tab(script_path, profile, monkeypatch):
    """Return a function that opens a page, with query parameters, in a new session."""
    download_callables, add_deferred = {}, MediaFileManager.add_deferred

    def record_deferred(manager, generate_content, *arguments, **options):
        file_id = add_deferred(manager, generate_content, *arguments, **options)
        download_callables[file_id] = generate_content
        return file_id

    monkeypatch.setattr(MediaFileManager, "add_deferred", record_deferred)
    monkeypatch.setattr(authentication, "get_identity", Identity)
    monkeypatch.setattr(JobQueue, "preload_model", lambda *_: None)  # its thread outlives a test
    # Each AppTest would scan the installed packages for components, which the pages do not use.
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", Mock())
    return lambda page="explain", **params: AppTab(script_path, download_callables, page, params)


@pytest.fixture
def case(profile):
    """A stored, explained case."""
    return api.explain(ABSTRACT, profile)


@pytest.fixture
def study(profile):
    """A finished study of 15 labeled records, none of them explained."""
    return api.run_study("ward", make_abstracts(15), api.Design(profile))


@pytest.fixture
def model_gate(fake_classifier):
    """An event on which the model blocks before each batch. It starts cleared."""
    event = threading.Event()
    fake_classifier.before_batch = event.wait
    yield event
    event.set()
