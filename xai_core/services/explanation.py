"""Explaining one abstract, and opening a stored case."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from xai_core.checks.registry import CHECKS
from xai_core.domain.abstract import Abstract
from xai_core.domain.case import Case
from xai_core.domain.explanation import DEFAULT_METHODS
from xai_core.domain.progress import ProgressCallback, ignore_progress
from xai_core.domain.request import CaseRequest
from xai_core.domain.results import ENGINE_KEY, NO_RESULTS, CaseResults
from xai_core.errors import InputError, StorageError
from xai_core.services.pipeline import ExplanationPipeline
from xai_core.services.thresholds import ThresholdService
from xai_core.storage.bundled import BundledRepository
from xai_core.storage.case_repository import CaseRepository
from xai_core.storage.profile_store import resolve_bundled_profile
from xai_core.storage.tombstones import create_erased_error
from xai_core.text.segmentation import DEFAULT_UNIT
lazy from xai_core.services.cost import CostEstimate

_logger = logging.getLogger(__name__)


class ExplanationService:
    """Runs `pipeline` from what `cases` and `bundled` hold, and stores each result as it comes.

    Every case that it returns has its agreement threshold from `thresholds`.
    """

    def __init__(
        self,
        pipeline: ExplanationPipeline,
        cases: CaseRepository,
        bundled: BundledRepository,
        thresholds: ThresholdService,
    ) -> None:
        self._pipeline = pipeline
        self._cases = cases
        self._bundled = bundled
        self._thresholds = thresholds
        self._last_warning = ""

    def get_case(self, key: str) -> Case:
        """Return the stored case whose ID or corpus row (such as `test:12`) is `key`."""
        if (case := self._cases.find_case(key)) is None:
            raise InputError(f"There is no case '{key}'. It may have been erased.")
        return self._thresholds.attach_threshold(self._bundled.attach_text(case))

    def find_stored_case(self, request: CaseRequest) -> Case | None:
        """Return the stored case of `request`'s text, with every result that it has."""
        with self._log_storage_errors():
            case = self._cases.find_case(request.case_id)
            return case and replace(case, text=request.text)
        return None

    def find_case(self, request: CaseRequest) -> Case | None:
        """Return as much of `request` as is stored or cached. Nothing is computed or written."""
        stored = self.find_stored_case(request)
        case = self._pipeline.find_case(request, stored)
        return case and self._attach_context(case, stored)

    def iter_steps(
        self,
        request: CaseRequest,
        *,
        source: Abstract | None = None,
        store: bool = True,
        resume_from: Case | None = None,
        include_previews: bool = False,
        on_progress: ProgressCallback = ignore_progress,
    ) -> Iterator[Case]:
        """Yield the case of `request` once it is classified, and again after each step.

        A case that is already in the database gains each result. If the database cannot be used,
        a warning is logged and the results are still yielded.

        Args:
            request: What to compute.
            source: The user's record. With it, the case is stored and listed for review.
            store: If False, no text is added to the database, not even a bundled case's.
            resume_from: A case that an interrupted call yielded, with its provisional results.
            include_previews: Whether the stochastic methods first give provisional results.
            on_progress: Called between batches. It may raise to stop the work.

        Raises:
            ErasedError: The text is erased during the call, or is erased and `source` is given.
        """
        source = source if store and request.methods else None
        was_erased = self.is_erased(request)
        if was_erased and (source or resume_from):
            raise create_erased_error()
        stored = self.find_stored_case(request)
        steps = self._pipeline.iter_steps(
            request,
            resume_from or stored,
            include_previews=include_previews,
            on_progress=on_progress,
        )
        for case in steps:
            if not was_erased and self.is_erased(request):
                raise create_erased_error()
            with self._log_storage_errors():
                stored = self._save_case(case, stored, source, store)
                source = None
            yield self._attach_context(case, stored)

    def explain_request(
        self,
        request: CaseRequest,
        *,
        source: Abstract | None = None,
        store: bool = True,
        on_progress: ProgressCallback = ignore_progress,
    ) -> Case:
        """Return the complete case of `request`.

        `source`, `store` and `on_progress` are as in `iter_steps`.
        """
        *_, case = self.iter_steps(request, source=source, store=store, on_progress=on_progress)
        return case

    def estimate_cost(self, request: CaseRequest, keys: Iterable[str]) -> CostEstimate:
        """Estimate the passes and seconds of the methods and checks `keys` for `request`."""
        return self._pipeline.estimate_cost(request, keys)

    def is_erased(self, request: CaseRequest) -> bool:
        """Return whether `request`'s text, or the text that it was edited from, is erased."""
        with self._log_storage_errors():
            return self._cases.is_erased(request.erasure_keys)
        return False

    def restore_erased_text(self, request: CaseRequest) -> None:
        """Allow `request`'s erased text to be stored again, once the user has confirmed it."""
        if self.is_erased(request):
            self._cases.remove_tombstones(request.erasure_keys)

    def _save_case(
        self, case: Case, stored: Case | None, source: Abstract | None, store: bool
    ) -> Case | None:
        """Write what `case` adds to `stored`, and return the stored case."""
        storable = select_storable_results(case)
        results = storable.results
        if stored is None and source is None and results != NO_RESULTS:
            stored = self.find_stored_case(case.request)  # another caller may have stored it since
        has_news = bool(
            stored and self._cases.merge_results(stored.results, results) != stored.results
        )
        if source or (has_news and store and stored and stored.is_bundled):
            self._cases.create_case(storable, source)
        elif has_news:
            self._cases.update_cases([storable])
        else:
            return stored
        return self.find_stored_case(case.request)

    @contextmanager
    def _log_storage_errors(self) -> Iterator[None]:
        try:
            yield
        except StorageError as error:
            if str(error) != self._last_warning:  # every step of a case meets the same error
                self._last_warning = str(error)
                _logger.warning("The case is not being stored. %s", error)

    def _attach_context(self, case: Case, stored: Case | None) -> Case:
        if stored:
            case = replace(
                stored,
                prediction=case.prediction,  # the stored one may come from an older engine
                results=case.results,
                computed_request=case.computed_request,
            )
        profile = case.request.profile  # its MeSH prefixes take precedence over the stored ones
        if profile.taxonomy.mesh_prefixes not in ({}, case.profile.taxonomy.mesh_prefixes):
            case = replace(case, stored_counts=None)
        with self._log_storage_errors():
            case = case.attach_profile(self._cases.resolve_profile(profile))
            return self._thresholds.attach_threshold(case) if case.is_explained else case
        return case.attach_profile(resolve_bundled_profile(profile))


def select_storable_results(case: Case) -> Case:
    """Return `case` with only the results that the database keeps.

    Those are the top class's final explanations, and the checks that read every default method.
    For a unit other than words, they are returned under `other_units`.
    """
    results = case.results
    explanations = {
        method: explanation
        for method, explanation in results.explanations.items()
        if not explanation.is_provisional
    }
    if not (explanations and case.explains_top_class):
        return replace(case, results=NO_RESULTS)

    def covers_default_methods(check_key: str, methods: Iterable[str]) -> bool:
        required_methods = CHECKS[check_key].select_inputs(DEFAULT_METHODS)
        return {*methods, *results.unavailable}.issuperset(required_methods)

    findings = {
        key: finding
        for key, finding in results.findings.items()
        if covers_default_methods(key, finding.methods)
    }
    unavailable = {
        key: reason
        for key, reason in results.unavailable.items()
        if key not in CHECKS or covers_default_methods(key, explanations)
    }
    storable = replace(
        results,
        explanations=explanations,
        findings=findings,
        unavailable=unavailable,
        versions={key: results.versions[key] for key in (ENGINE_KEY, *explanations, *findings)},
    )
    if case.unit != DEFAULT_UNIT:
        storable = CaseResults(other_units={case.unit: storable})
    return replace(case, results=storable)
