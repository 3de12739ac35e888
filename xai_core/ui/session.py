"""The state of one browser tab: its profiles, and the case that is open on the Explain page."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import streamlit as st

from xai_core.application import get_application
from xai_core.domain.abstract import PASTED_ID, Abstract
from xai_core.domain.case import Case
from xai_core.domain.profile import Profile
from xai_core.domain.request import CaseRequest
from xai_core.errors import AuditError
from xai_core.jobs.queued_job import CaseJob
from xai_core.readers.dispatch import read_paste
from xai_core.services.requests import create_request, extend_request
from xai_core.storage.bundled import read_example_texts
from xai_core.text.segmentation import DEFAULT_UNIT, SEGMENTERS, segment_text
from xai_core.ui.resources import get_job_queue, get_profiles

DRAFT_KEY = "draft"  # the widget key of the paste box

_REMOVED_MESSAGE = "This case has been erased or deleted, so it is no longer shown."


@dataclass
class TextEdit:
    """A what-if `text`, made by typing or by deleting the features at `deleted_indices`."""

    text: str
    deleted_indices: set[int] = field(default_factory=set)


@dataclass(kw_only=True)
class Session:
    """One tab's state. A method that fails closes the case and sets `error_message`.

    Attributes:
        profile: The profile of the open case, and of the next text that is submitted.
        preferred_profile: The profile that the user last selected. Opening a case never sets it.
        custom_profiles: By name, those that came from a taxonomy file or from an opened case.
        request: The open case.
        left_out: The parts of its record that are not classified.
        text_edit: Its what-if draft.
        erased_abstract: An erased text that was submitted again, and awaits confirmation.
        jobs: The jobs that this tab has submitted.
    """

    profile: Profile
    preferred_profile: Profile
    custom_profiles: dict[str, Profile] = field(default_factory=dict)
    request: CaseRequest | None = None
    left_out: tuple[str, ...] = ()
    text_edit: TextEdit | None = None
    erased_abstract: Abstract | None = None
    error_message: str = ""
    jobs: set[CaseJob] = field(default_factory=set)
    _draft_request: CaseRequest | None = None  # for the text in the paste box
    _stored_case_id: str | None = None  # the open case's, once it has been seen in storage
    _query_params: dict[str, str] | None = None  # as last written; None before the first run

    @property
    def profiles(self) -> dict[str, Profile]:
        return get_profiles() | self.custom_profiles

    @property
    def example_title(self) -> str | None:
        """The title of the open case, if its text is a bundled example."""
        titles = {text: title for title, text in read_example_texts().items()}
        return titles.get(self.request.text) if self.request else None

    def submit_draft(self) -> None:
        """Explain the text in the paste box, unless it was erased while the box held it."""
        with self._capture_errors():
            abstract = read_paste(st.session_state[DRAFT_KEY])
            request = create_request(abstract.text, self.profile)
            is_unchanged = self._draft_request and self._draft_request.text == request.text
            if is_unchanged and self._is_draft_erased():
                return
            self._draft_request = request
            self.open_abstract(abstract)

    def open_record(self, abstract: Abstract) -> None:
        """Explain `abstract` from an uploaded file, and put its text in the paste box."""
        st.session_state[DRAFT_KEY] = abstract.text
        with self._capture_errors():
            self._draft_request = create_request(abstract.text, self.profile)
            self.open_abstract(abstract)

    def open_abstract(self, abstract: Abstract) -> None:
        """Explain `abstract`. If its text is erased, only set `erased_abstract`."""
        explanations = get_application().explanations
        self._close_case()
        with self._capture_errors():
            request = create_request(abstract.text, self.profile)
            if explanations.is_erased(request):
                self.erased_abstract = abstract
                return
            stored = explanations.find_stored_case(request)
            self.request = stored.request if stored else request  # includes its earlier checks
            self.left_out = abstract.left_out
            is_bundled_example = self.example_title and stored and stored.is_bundled
            self.submit_request(self.request, None if is_bundled_example else abstract)

    def restore_erased_abstract(self) -> None:
        """Store and explain `erased_abstract`, which the user has confirmed."""
        if abstract := self.erased_abstract:
            with self._capture_errors():
                request = create_request(abstract.text, self.profile)
                get_application().explanations.restore_erased_text(request)
                self.open_abstract(abstract)

    def select_profile(self, profile: Profile) -> None:
        """Make `profile` the preferred one, and explain the open text under it."""
        self.discard_removed_text()
        self.profile = self.preferred_profile = self._register_profile(profile)
        if self.request:
            self.open_abstract(Abstract(PASTED_ID, self.request.text, left_out=self.left_out))

    def select_target(self, target: str | None) -> None:
        """Explain the class `target` of the open case; None is the class with the top score."""
        if self.request:
            self.start_request(replace(self.request, target=target, checks=()))

    def select_unit(self, unit: str) -> None:
        """Show the open case's results for `unit`, which may be none. No job is started."""
        self.discard_removed_text()
        if self.request:
            self.request, self.text_edit = create_unit_request(self.request, unit), None

    def add_step(self, case: Case, key: str) -> None:
        """Run the method or check `key` on `case`, in place of any unfinished one."""
        if job := get_job_queue().find_job(case.request):
            job.cancel()

        def select_finished(keys: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(key for key in keys if case.results.get_result(key) is not None)

        methods, checks = map(select_finished, (case.request.methods, case.request.checks))
        with self._capture_errors():
            finished_request = replace(case.request, methods=methods, checks=checks)
            self.start_request(extend_request(finished_request, key))

    def start_request(self, request: CaseRequest) -> None:
        """Replace the open case's request with `request`, and start or resume its job."""
        self.discard_removed_text()
        if self.request:
            self.request = request
            with self._capture_errors():
                self.submit_request(request)

    def submit_request(self, request: CaseRequest, source: Abstract | None = None) -> None:
        """Start the job of `request` and `source`, without opening its case. It may raise."""
        self.jobs.add(get_job_queue().submit_request(request, source))

    def discard_removed_text(self) -> None:
        """Drop every copy of a text that any user has erased, or deleted with its study."""
        explanations = get_application().explanations
        if self._is_draft_erased():
            self._set_draft(None)
        if (request := self.request) is None:
            return
        if explanations.find_stored_case(request):
            self._stored_case_id = request.case_id
        elif self._stored_case_id == request.case_id or explanations.is_erased(request):
            self._close_case(_REMOVED_MESSAGE)
            if self._draft_request and self._draft_request.text == request.text:
                self._set_draft(None)

    def sync_query_params(self) -> None:
        """Open the case in the URL after a link, a reload or Back, or else write the URL.

        No job is started. A text that has been removed is discarded first.
        """
        self.discard_removed_text()
        params = st.query_params.to_dict()
        if self._query_params is None or ("case" in params and params != self._query_params):
            self._close_case()
            with self._capture_errors():
                self._open_link(params.get("case"), params.get("target"), params.get("unit"))
            self.discard_removed_text()
        self._query_params = {}
        if self.request:
            self._query_params["case"] = self.request.case_id
            if self.request.target:
                self._query_params["target"] = self.request.target
            if self.request.unit != DEFAULT_UNIT:
                self._query_params["unit"] = self.request.unit
        if self._query_params != params:
            st.query_params.from_dict(self._query_params)

    def _open_link(self, case_id: str | None, target: str | None, unit: str | None) -> None:
        explanations = get_application().explanations
        if case_id is None:
            request = create_request(next(iter(read_example_texts().values())), self.profile)
            self.request = request if explanations.find_case(request) else None
            return
        active_request = get_job_queue().find_active_request(case_id)
        request = active_request or explanations.get_case(case_id).request
        has_features = unit in SEGMENTERS and segment_text(request.text, unit)
        request = create_unit_request(request, unit if unit and has_features else DEFAULT_UNIT)
        if target in {category.key for category in request.profile.taxonomy.scored_classes}:
            request = replace(request, target=target, checks=())
        self.request, self.profile = request, self._register_profile(request.profile)
        if not self.example_title:
            self._set_draft(request)

    def _register_profile(self, profile: Profile) -> Profile:
        """Return the entry of `profiles` that equals `profile`, adding one under a unique name."""
        for known_profile in self.profiles.values():
            if known_profile.fingerprint == profile.fingerprint:
                return known_profile
        if same_name := self.profiles.get(profile.name):
            differs_in_budget = replace(same_name, budget=profile.budget) == profile
            suffix = f"budget {profile.budget}" if differs_in_budget else profile.fingerprint[:4]
            profile = replace(profile, name=f"{profile.name} ({suffix})")
        self.custom_profiles[profile.name] = profile
        return profile

    def _is_draft_erased(self) -> bool:
        """A draft that awaits confirmation was submitted after its erasure, and does not count."""
        if self._draft_request is None or self.erased_abstract:
            return False
        return get_application().explanations.is_erased(self._draft_request)

    def _set_draft(self, request: CaseRequest | None) -> None:
        self._draft_request = request
        st.session_state[DRAFT_KEY] = request.text if request else ""

    def _close_case(self, error_message: str = "") -> None:
        self.request = self.text_edit = self.erased_abstract = self._stored_case_id = None
        self.left_out, self.error_message = (), error_message

    @contextmanager
    def _capture_errors(self) -> Iterator[None]:
        try:
            yield
        except AuditError as error:
            self._close_case(str(error))


def create_unit_request(request: CaseRequest, unit: str) -> CaseRequest:
    """Return `request` for `unit`, with the methods and checks that are stored for that unit."""
    if unit == request.unit:
        return request
    stored = None if request.target else get_application().explanations.find_stored_case(request)
    if stored is None:
        return replace(request, unit=unit, checks=())
    return replace(stored.select_unit(unit).request, profile=request.profile)


def get_session() -> Session:
    """Return this tab's session, creating it on the first call."""
    if "session" not in st.session_state:
        profile = next(iter(get_profiles().values()))
        st.session_state.session = Session(profile=profile, preferred_profile=profile)
    return st.session_state.session
