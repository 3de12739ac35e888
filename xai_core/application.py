"""The composition root: the one place where stores and services are constructed."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from xai_core.analysis.search import search_records
from xai_core.checks.registry import CHECKS
from xai_core.errors import StorageError
from xai_core.services.erasure import ErasureService
from xai_core.services.executors import Executor, LocalExecutor
from xai_core.services.explanation import ExplanationService
from xai_core.services.final_labels import FinalLabelService
from xai_core.services.listing import ListingService
from xai_core.services.pipeline import ExplanationPipeline
from xai_core.services.policy import PolicyService
from xai_core.services.review import ReviewService
from xai_core.services.risk import RiskService
from xai_core.services.sampling import SamplingService
from xai_core.services.steps import get_algorithm_versions
from xai_core.services.study import StudyService
from xai_core.services.thresholds import ThresholdService
from xai_core.services.workflow import WorkflowService
from xai_core.settings import Settings, load_settings
from xai_core.storage.bundled import BundledRepository
from xai_core.storage.case_browser import CaseBrowser
from xai_core.storage.case_index import CaseIndexer
from xai_core.storage.case_repository import CaseRepository
from xai_core.storage.corpus import Corpus
from xai_core.storage.database import DATABASE_NAME, Database
from xai_core.storage.disk_cache import DiskCache
from xai_core.storage.erasure import Eraser
from xai_core.storage.format_v1 import ResultCodec
from xai_core.storage.review_log import ReviewLog
from xai_core.storage.source_rows import SourceRowReader
from xai_core.storage.study_repository import StudyRepository
from xai_core.storage.workflow_repository import WorkflowRepository
lazy from xai_core.jobs.job_queue import JobQueue
lazy from xai_core.storage.backup import restore_backup, write_backup

_construction_lock = threading.Lock()


def create_codec() -> ResultCodec:
    """Return the codec for the results of every registered check."""
    return ResultCodec({key: check.result_type for key, check in CHECKS.items()})


class Application:
    """The services over the files that `settings` locates. Constructing one loads no model."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.corpus = Corpus(settings)
        self._codec = create_codec()
        self._database = Database(settings.data_directory / DATABASE_NAME)
        disk_cache = DiskCache(settings.cache_directory)
        bundled = BundledRepository(self._codec, self.corpus)
        self._cases = CaseRepository(self._database, bundled, self._codec, get_algorithm_versions())
        self._database.set_indexer(CaseIndexer(self._cases, self._codec))
        studies = StudyRepository(self._database, self._codec)
        self._eraser = Eraser(self._database, disk_cache)
        self._pipeline = ExplanationPipeline(disk_cache, self._is_erased, settings.device)
        self._job_queue: JobQueue | None = None

        self.thresholds = ThresholdService(self._database, studies, bundled)
        self.explanations = ExplanationService(
            self._pipeline, self._cases, bundled, self.thresholds
        )
        self.studies = StudyService(
            studies=studies,
            cases=self._cases,
            bundled=bundled,
            corpus=self.corpus,
            eraser=self._eraser,
            thresholds=self.thresholds,
            get_revision=self._database.get_revision,
        )
        browser = CaseBrowser(self._database, self._cases, studies, search_records)
        repository = WorkflowRepository(self._database, self._cases)
        log = ReviewLog(self._database, self._codec)
        self.policies = PolicyService(repository, browser, self.studies)
        self.listings = ListingService(
            browser=browser,
            cases=self._cases,
            studies=self.studies,
            thresholds=self.thresholds,
            policies=self.policies,
        )
        self.reviews = ReviewService(
            log=log,
            cases=self._cases,
            explanations=self.explanations,
            listings=self.listings,
            thresholds=self.thresholds,
            repository=repository,
        )
        self.samples = SamplingService(
            repository=repository,
            cases=self._cases,
            bundled=bundled,
            studies=self.studies,
            listings=self.listings,
        )
        self.workflows = WorkflowService(
            repository=repository,
            studies=self.studies,
            listings=self.listings,
            policies=self.policies,
            samples=self.samples,
        )
        self.final_labels = FinalLabelService(
            reader=SourceRowReader(self._database),
            repository=studies,
            log=log,
            studies=self.studies,
            thresholds=self.thresholds,
            policies=self.policies,
        )
        self.risks = RiskService(self._cases, self.studies, self.listings)
        self.erasures = ErasureService(self._eraser, bundled)
        self.local_executor: Executor = LocalExecutor(
            self._pipeline.run_next_batch, self._pipeline.measure_seconds_per_pass
        )
        with suppress(StorageError):  # the first operation that needs the database reports this
            self._eraser.finish_purge()

    def get_job_queue(self) -> JobQueue:
        """Return the dashboard's job queue, starting its thread on the first call."""
        with _construction_lock:
            if self._job_queue is None:
                self._job_queue = JobQueue(self.explanations, self._pipeline)
                self.erasures.add_listener(self._job_queue.cancel_jobs_for_text)
            return self._job_queue

    def write_backup(self, path: Path) -> None:
        """Write a consistent copy of the database to `path`."""
        write_backup(self._database, path)

    def restore_backup(self, path: Path, *, replace: bool = False) -> None:
        """Restore the backup at `path`. A database that is not empty needs `replace`."""
        restore_backup(self._database, path, self._codec, replace=replace)
        self._eraser.finish_purge()

    def _is_erased(self, keys: Iterable[str]) -> bool:
        """An unusable database does not disable the cache."""
        with suppress(StorageError):
            return self._cases.is_erased(keys)
        return False


def get_application() -> Application:
    """Return this process's application for the current environment variables."""
    with _construction_lock:
        return _create_application(load_settings())


@lru_cache(maxsize=1)  # an earlier application would keep its models in memory
def _create_application(settings: Settings) -> Application:
    return Application(settings)
