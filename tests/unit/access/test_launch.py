import queue
import stat
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from xai_core.access.launch import announce_url

URL = "http://127.0.0.1:8501/?token=0123abcd"


@pytest.fixture
def opened_urls(monkeypatch):
    urls = queue.SimpleQueue()
    monkeypatch.setattr("webbrowser.open", urls.put)
    return urls


def test_announce_url_opens_private_redirect_file(opened_urls, capfd):
    with announce_url(URL, open_browser=True):
        opened_url = opened_urls.get(timeout=30)
        path = Path.from_uri(opened_url)
        assert "0123abcd" not in opened_url
        assert URL in path.read_text()
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert not path.exists()
    assert URL in capfd.readouterr().out


def test_announce_url_makes_log_file_private(tmp_path):
    log_path = tmp_path / "server.log"
    with log_path.open("w") as log, redirect_stdout(log):
        log_path.chmod(0o644)
        with announce_url(URL, open_browser=False):
            assert URL in log_path.read_text()
    assert stat.S_IMODE(log_path.stat().st_mode) == 0o600


def test_announce_url_closed_stdout_prints_only_file_path(capfd):
    with redirect_stdout(None), announce_url(URL, open_browser=False):
        stderr = capfd.readouterr().err
    assert "open.html" in stderr
    assert "0123abcd" not in stderr
