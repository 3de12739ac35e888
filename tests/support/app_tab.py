"""A dashboard tab under Streamlit's AppTest, with elements located by their labels."""

import json
import re

from markupsafe import Markup
from streamlit.testing.v1 import AppTest

from tests.support.waiting import wait_until
from xai_core.ui.resources import get_study_jobs

_TIMEOUT_SECONDS = 60
_TEXT_TYPES = {
    *("title", "header", "subheader", "markdown", "caption", "text"),
    *("error", "warning", "info", "success"),
}


def unescape_markdown(text):
    return re.sub(r"\\(\W|_)", r"\1", text)


class AppTab:
    """One session of `script_path`, opened on `page` with `query_params`.

    `download_callables` maps the file ID of each download button to its callable.
    """

    def __init__(self, script_path, download_callables, page, query_params):
        self.app = AppTest.from_file(script_path, default_timeout=_TIMEOUT_SECONDS)
        self._download_callables = download_callables
        self._container_states = {}
        self.open_page(page, **query_params)

    @property
    def session(self):
        return self.app.session_state.session

    @property
    def text(self):
        """The text of every element and of every HTML view, one to a line."""
        lines = []
        for node in self.app.main:
            lines += _get_node_text(node)
        for node in self.app._tree[2]:  # the open dialog
            lines += _get_node_text(node)
        return "\n".join(lines)

    def run(self):
        # AppTest does not send back the state of tabs and expanders, as a browser does.
        for key, value in self._container_states.items():
            self.app.session_state[key] = value
        self.app.run()
        assert [exception.value for exception in self.app.exception] == []

    def finish_jobs(self):
        """Wait for this tab's jobs and for every started study, and rerun."""
        case_jobs = self.session.jobs if "session" in self.app.session_state else ()
        wait_until(lambda: not any(job.is_active for job in case_jobs))
        study_jobs = get_study_jobs().values()
        wait_until(lambda: all(job.is_awaiting_start or not job.is_active for job in study_jobs))
        self.run()

    def open_page(self, page, **query_params):
        self.app.switch_page(f"pages/{page}.py")
        self.app.query_params = query_params
        self.run()

    def set_containers(self, **states):
        """Open tabs and expanders, by widget key."""
        self._container_states |= states
        self.run()

    def list_widgets(self, widget_type, label):
        widgets = self.app.get(widget_type)
        return [widget for widget in widgets if unescape_markdown(widget.label).startswith(label)]

    def get_widget(self, widget_type, label):
        """Return the widget that has `label`, or else the only one whose label starts with it."""
        widgets = self.list_widgets(widget_type, label)
        (widget,) = [widget for widget in widgets if widget.label == label] or widgets
        return widget

    def set_value(self, widget_type, label, value):
        self.get_widget(widget_type, label).set_value(value)
        self.run()

    def click_button(self, label):
        self.get_widget("button", label).click()
        self.run()

    def submit_abstract(self, text):
        self.get_widget("text_area", "Abstract").set_value(text)
        self.click_button("Explain")

    def explain_abstract(self, text):
        self.submit_abstract(text)
        self.finish_jobs()

    def upload_file(self, label, file_name, content):
        file = (file_name, content.encode(), "text/plain")
        self.set_value("file_uploader", label, file)

    def download_file(self, label):
        """Return the content that a click on the download button with `label` generates."""
        file_id = self.get_widget("download_button", label).proto.deferred_file_id
        return self._download_callables[file_id]()

    def get_component_data(self, key):
        (node,) = (node for node in self.app.get("bidi_component") if node.key == key)
        return json.loads(node.proto.json)


def _get_node_text(node):
    if node.type in _TEXT_TYPES:
        return [unescape_markdown(node.value)]
    if node.type == "progress":
        return [unescape_markdown(node.proto.text)]
    if node.type == "bidi_component":
        return [Markup(json.loads(node.proto.json).get("html", "")).striptags()]
    if node.type in ("text_area", "text_input"):
        return [node.value or ""]
    return list(node.options) if node.type == "selectbox" else []
