"""A large stored study for timing. Its results are the bundled `fast` study's, repeated."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import batched, cycle, islice

from xai_core.application import Application, create_codec
from xai_core.domain.abstract import Abstract
from xai_core.domain.case import Case
from xai_core.domain.progress import ProgressCallback
from xai_core.domain.query import CaseOrder, CaseQuery
from xai_core.domain.request import CaseRequest
from xai_core.domain.results import NO_RESULTS
from xai_core.domain.review import FLAG, ReviewAnnotation
from xai_core.services.executors import CaseTask, TaskOutcome
from xai_core.services.study_design import Design
from xai_core.storage.database import DATABASE_NAME, Database
from xai_core.storage.review_log import insert_entry

_EXPLAINED_INTERVAL = 100
_BATCH_SIZE = 5000
_PUNCTUATION = str.maketrans("01", ".;")


class _ReplayExecutor:
    """An executor that answers each text with the results of its case in `templates`."""

    def __init__(self, templates: dict[str, Case]) -> None:
        self._templates = templates

    def measure_seconds_per_pass(
        self, request: CaseRequest, on_progress: ProgressCallback
    ) -> float:
        return 0

    def run_tasks(
        self, tasks: Iterable[CaseTask], on_progress: ProgressCallback
    ) -> Iterator[list[TaskOutcome]]:
        for batch in batched(tasks, _BATCH_SIZE, strict=False):
            yield [self._replay_request(task.request) for task in batch]

    def _replay_request(self, request: CaseRequest) -> Case:
        template = self._templates[request.text]
        case = Case.from_prediction(request, template.prediction)
        return replace(case, results=template.results if request.methods else NO_RESULTS)


def store_synthetic_study(application: Application, name: str, record_count: int) -> None:
    """Store a study `name` of `record_count` records in `application`, one in 100 explained."""
    bundled = application.studies.get_study("fast")
    templates = list(islice(cycle(bundled.cases), record_count))
    explain_count = len(templates[::_EXPLAINED_INTERVAL])
    templates[::_EXPLAINED_INTERVAL] = islice(cycle(bundled.explained_cases), explain_count)
    abstracts = [  # trailing punctuation makes each text distinct, and leaves its words the same
        Abstract(
            f"row-{row}", f"{case.text} {f'{row:b}'.translate(_PUNCTUATION)}", case.true_labels
        )
        for row, case in enumerate(templates)
    ]
    design = Design(bundled.profile, explain=explain_count)
    application.studies.create_study(name, abstracts, design, source="Synthetic")
    executor = _ReplayExecutor(
        {abstract.text: case for abstract, case in zip(abstracts, templates, strict=True)}
    )
    application.studies.prepare_run(
        name, executor, lambda study: list(study.cases[::_EXPLAINED_INTERVAL])
    ).run()


def store_synthetic_log(application: Application, name: str, entry_count: int) -> None:
    """Flag `entry_count` cases of `application`'s study `name`, in one transaction."""
    query, codec = CaseQuery(source=name, order=CaseOrder.SOURCE), create_codec()
    items = list(application.listings.iter_items(query, limit=entry_count))
    with Database(application.settings.data_directory / DATABASE_NAME).begin_write() as connection:
        for item in items:
            snapshot = codec.encode_snapshot(item)
            insert_entry(
                connection, "benchmark", item.case.id, FLAG, None, ReviewAnnotation(), snapshot
            )
    application.studies.get_summary(name)  # indexes the new entries
