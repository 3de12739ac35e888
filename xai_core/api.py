"""The Python API. It shares its cache and its database with the dashboard and the command line."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO

from xai_core.application import get_application
from xai_core.domain.abstract import Abstract
from xai_core.domain.agreement import AgreementThreshold
from xai_core.domain.case import Case
from xai_core.domain.explanation import DEFAULT_METHODS
from xai_core.domain.policy import AcceptancePolicy
from xai_core.domain.profile import DEFAULT_PROFILE, Profile
from xai_core.domain.progress import Progress, ProgressCallback, ignore_progress
from xai_core.domain.review import LogEntry, LogVerification, ReviewItem
from xai_core.domain.risk import RiskModel
from xai_core.domain.source_table import FinalLabelRow
from xai_core.domain.study import Study
from xai_core.domain.workflow import StudyWorkflow
from xai_core.errors import AuditError, ErasedError, InputError, ModelError, StorageError
from xai_core.readers.columns import Columns
from xai_core.services.requests import create_deletion_request, create_request
from xai_core.services.study_design import Design, validate_study_name
from xai_core.services.study_run import StudyRun
from xai_core.settings import set_device
from xai_core.storage.files import replace_atomically
from xai_core.text.segmentation import DEFAULT_UNIT
lazy from xai_core.export.final_labels import write_final_labels
lazy from xai_core.export.json_records import build_case_record
lazy from xai_core.jobs.dask_executor import connect_cluster
lazy from xai_core.readers.dispatch import Reading, read_file, read_paste
lazy from xai_core.services.profiles import load_profile
lazy from xai_core.views.case_report import render_case_report
lazy from xai_core.views.study_report import render_study_report

__all__ = [
    "Abstract",
    "AcceptancePolicy",
    "AuditError",
    "Case",
    "Columns",
    "Design",
    "ErasedError",
    "InputError",
    "LogEntry",
    "ModelError",
    "Profile",
    "Progress",
    "Reading",
    "ReviewItem",
    "RiskModel",
    "StorageError",
    "Study",
    "StudyWorkflow",
    "adjudicate",
    "adopt_risk_model",
    "agreement_rule",
    "cancel_sample",
    "case_record",
    "case_report",
    "classify",
    "decide",
    "download_corpus",
    "draw_sample",
    "erase",
    "erase_record",
    "explain",
    "export_labels",
    "fit_risk_model",
    "flag",
    "get_workflow",
    "iter_final_labels",
    "load_profile",
    "open_case",
    "open_study",
    "prepare_study",
    "read_corpus",
    "read_file",
    "remove_policy",
    "restore_backup",
    "review_log",
    "review_queue",
    "run_study",
    "set_device",
    "set_policy",
    "study_report",
    "undo_entry",
    "verify_log",
    "what_if",
    "write_backup",
    "write_labels",
]


def classify(
    text: str,
    profile: Profile | str = DEFAULT_PROFILE,
    *,
    report: ProgressCallback = ignore_progress,
) -> Case:
    """Return the label and scores of `text` under `profile`. The text is not stored.

    `report` is as in `explain`.
    """
    return explain(text, profile, methods=(), report=report)


def explain(
    text: str | Abstract,
    profile: Profile | str = DEFAULT_PROFILE,
    *,
    methods: Iterable[str] = DEFAULT_METHODS,
    checks: Iterable[str] = (),
    target: str | None = None,
    seed: int = 0,
    unit: str = DEFAULT_UNIT,
    store: bool = True,
    restore_erased: bool = False,
    report: ProgressCallback = ignore_progress,
) -> Case:
    """Classify and explain `text`.

    Args:
        text: An abstract, or a whole database record of which the title and abstract are used.
        profile: A built-in profile's name, or the result of `load_profile`.
        methods, checks: The keys of the methods and checks to run.
        target: The class to explain; by default the one with the top score.
        seed: The seed of the stochastic methods.
        unit: What is perturbed and ranked: "word", "concept" or "sentence".
        store: Whether the case and its text go into the database, where they can be reviewed.
        restore_erased: Whether to store a text that was erased.
        report: Called with a `Progress` between batches. It may raise to stop the work.

    Raises:
        ErasedError: The text was erased and would be stored, and `restore_erased` is not set.
    """
    abstract = read_paste(text) if isinstance(text, str) else text
    if isinstance(profile, str):
        profile = load_profile(profile)
    request = create_request(
        abstract.text, profile, methods=methods, checks=checks, target=target, seed=seed, unit=unit
    )
    service = get_application().explanations
    if restore_erased and store:
        service.restore_erased_text(request)
    return service.explain_request(request, source=abstract, store=store, on_progress=report)


def what_if(
    case: Case, without: Iterable[str], *, report: ProgressCallback = ignore_progress
) -> Case:
    """Classify `case`'s text with the words in `without` deleted. `report` is as in `explain`."""
    request = create_deletion_request(case, without)
    return get_application().explanations.explain_request(request, store=False, on_progress=report)


def open_case(case_id: str) -> Case:
    """Return the stored case `case_id`, or a bundled row such as `test:12`, without a model."""
    return get_application().explanations.get_case(case_id)


def case_record(case: Case) -> dict[str, Any]:
    """Return `case` as the JSON object of `xai-audit explain --json`, without its `id`."""
    return build_case_record(case)


def read_corpus(split: str = "test") -> tuple[Abstract, ...]:
    """Return the rows of the public corpus's `split`, "test" or "train"."""
    return get_application().corpus.read_split(split)


def download_corpus(split: str = "test", announce: Callable[[], None] = lambda: None) -> None:
    """Download the corpus's `split` unless it is present, calling `announce` first."""
    get_application().corpus.download_split(split, announce)


@contextmanager
def prepare_study(
    name: str,
    abstracts: Sequence[Abstract] | Reading,
    design: Design | None = None,
    *,
    scheduler: str | None = None,
    source: str = "Abstracts from Python",
    command: str = "",
    without_abstract: Sequence[str] = (),
    restore_erased: bool = False,
) -> Iterator[StudyRun]:
    """Store a study, or find it again, and yield its remaining work to `estimate()` and `run()`.

    Args:
        name: The study's name.
        abstracts: Its records. Given the `Reading` of a file, the study keeps every column and
            row of it for `export_labels`.
        design: Its profile and sample sizes; by default, classify everything under "fast".
        scheduler: The address of a Dask scheduler to run on.
        source, command: Its provenance, for reports.
        without_abstract: The IDs of the source's other records, to be counted as left out.
        restore_erased: Whether to store texts that were erased. By default they are left out.
    """
    application = get_application()
    validate_study_name(name)
    table = None
    if isinstance(abstracts, Reading):
        table, without_abstract = abstracts.table, abstracts.without_abstract
        abstracts = abstracts.abstracts
    local_executor = nullcontext(application.local_executor)
    with connect_cluster(scheduler) if scheduler else local_executor as executor:
        name = application.studies.create_study(
            name,
            abstracts,
            design or Design(load_profile()),
            source=source,
            command=command,
            without_abstract=without_abstract,
            table=table,
            restore_erased=restore_erased,
        )
        yield application.studies.prepare_run(name, executor)


def run_study(
    name: str,
    abstracts: Sequence[Abstract] | Reading,
    design: Design | None = None,
    *,
    scheduler: str | None = None,
    restore_erased: bool = False,
    report: ProgressCallback = ignore_progress,
) -> Study:
    """Run or resume the study `name` of `abstracts`, and return it.

    `design`, `scheduler` and `restore_erased` are as in `prepare_study`; `report` as in `explain`.
    """
    with prepare_study(
        name, abstracts, design, scheduler=scheduler, restore_erased=restore_erased
    ) as study_run:
        return study_run.run(report)


def open_study(name: str) -> Study:
    """Return the stored or bundled study `name`, without a model."""
    return get_application().studies.get_study(name)


def agreement_rule(profile: Profile) -> AgreementThreshold | None:
    """Return the threshold of the `low_agreement` flag for `profile`; None if it is off."""
    return get_application().thresholds.get_threshold(profile)


def review_queue(study: str | None = None) -> list[ReviewItem]:
    """Return the cases of `study`, or else those stored outside any study, most doubtful first."""
    return get_application().reviews.list_queue(study)


def flag(case_id: str, reviewer: str, note: str = "") -> LogEntry:
    """Send `case_id` to review in the name of `reviewer`, with `note`."""
    reviews = get_application().reviews
    return reviews.record_flag(reviews.get_item(case_id), reviewer, note)


def decide(
    case_id: str,
    reviewer: str,
    verdict: str,
    note: str = "",
    patterns: Mapping[str, bool] | None = None,
) -> LogEntry:
    """Record `reviewer`'s `verdict` on `case_id`: a class key, `none`, `ambiguous` or `escalate`.

    `note` is free text. `patterns` confirms (True) or rejects (False) failure patterns by key.
    """
    reviews = get_application().reviews
    item = reviews.get_item(case_id)
    return reviews.record_decision(item, reviewer, verdict, note=note, patterns=patterns)


def adjudicate(case_id: str, reviewer: str, verdict: str, note: str = "") -> LogEntry:
    """Settle `case_id` as `verdict` in the name of `reviewer`, with `note`."""
    reviews = get_application().reviews
    return reviews.record_adjudication(reviews.get_item(case_id), reviewer, verdict, note)


def undo_entry(case_id: str, reviewer: str) -> LogEntry:
    """Withdraw `reviewer`'s latest flag, decision or adjudication on `case_id`, by a new entry."""
    reviews = get_application().reviews
    return reviews.undo_entry(reviews.get_item(case_id), reviewer)


def draw_sample(
    study: str, size: int, reviewers: Iterable[str], *, seed: int | None = None
) -> list[ReviewItem]:
    """Grow `study`'s random review sample to `size` cases, assigned to `reviewers`, and return it.

    `seed` defaults to the study's.
    """
    names = reviewers.split(",") if isinstance(reviewers, str) else reviewers
    return get_application().samples.draw_sample(study, size, names, seed)


def cancel_sample(study: str) -> int:
    """Drop `study`'s sample from its first undecided case on, and return the number dropped."""
    return get_application().samples.cancel_pending(study)


def set_policy(study: str, max_error: float) -> AcceptancePolicy:
    """Accept `study`'s safest labels unread, at a certified error rate of at most `max_error`."""
    return get_application().policies.set_policy(study, max_error)


def remove_policy(study: str) -> None:
    """Remove the acceptance policy of `study`."""
    get_application().policies.remove_policy(study)


def get_workflow(study: str) -> StudyWorkflow:
    """Return where `study` stands: its counts, policy, kappa, accuracies and next step."""
    return get_application().workflows.get_workflow(study)


def iter_final_labels(study: str) -> Iterator[FinalLabelRow]:
    """Yield every input row of `study`, in order, with its final label."""
    return get_application().final_labels.load_final_labels(study).rows


def export_labels(study: str, path: str | Path) -> None:
    """Write `study`'s input rows and final labels to `path`: .csv, .xlsx, .jsonl or .ris."""
    path = Path(path)
    with replace_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        write_labels(study, file, path.suffix)


def write_labels(study: str, file: BinaryIO, suffix: str) -> None:
    """Stream what `export_labels` writes for `study` to `file`, in the format of `suffix`."""
    labels = get_application().final_labels.load_final_labels(study)
    header = labels.header
    write_final_labels(
        file,
        suffix.lower(),
        header.columns,
        header.format_name,
        labels.rows,
        abstract_index=header.abstract_index,
        title_index=header.title_index,
    )


def fit_risk_model(study: str) -> RiskModel:
    """Fit a risk model to `study`'s reference labels. Its `figures` are cross-validated."""
    return get_application().risks.fit_model(study)


def adopt_risk_model(study: str, model: RiskModel | None) -> None:
    """Use `model` for every case with `study`'s model and categories. None restores the default."""
    get_application().risks.adopt_model(study, model)


def erase(case_id: str, reviewer: str) -> list[LogEntry]:
    """Permanently remove the text, results and notes of `case_id`, in the name of `reviewer`."""
    return get_application().erasures.erase_case(case_id, reviewer)


def erase_record(study: str, record_id: str, reviewer: str) -> list[LogEntry]:
    """Erase `record_id` of `study`, even if it was never classified, in the name of `reviewer`."""
    return get_application().erasures.erase_record(study, record_id, reviewer)


def review_log() -> list[LogEntry]:
    """Return every entry of the review log, each with its snapshot."""
    return list(get_application().reviews.iter_entries())


def verify_log(head: str | None = None) -> LogVerification:
    """Verify the review log, and that it contains `head` from an earlier verification."""
    return get_application().reviews.verify_log(head)


def write_backup(path: str | Path) -> None:
    """Write a consistent copy of the database to `path`, even while the dashboard runs."""
    get_application().write_backup(Path(path))


def restore_backup(path: str | Path, *, replace: bool = False) -> None:
    """Restore the backup at `path`. A database that is not empty needs `replace`."""
    get_application().restore_backup(Path(path), replace=replace)


def case_report(case: Case, changed: Case | None = None) -> str:
    """Return `case` as one HTML document. `changed` is a result of `what_if` to show beside it."""
    application = get_application()
    item = application.reviews.get_item_for_case(case)
    evaluation_study = application.studies.find_evaluation_study(case.profile)
    return str(render_case_report(case, item, evaluation_study, changed))


def study_report(study: Study) -> str:
    """Return the stored study that has `study`'s name as one HTML document."""
    application = get_application()
    current = application.studies.get_study(study.name)  # `study` may predate an erasure
    references = application.policies.load_references(study.name)
    report = render_study_report(
        current,
        application.reviews.list_queue(study.name),
        application.workflows.get_workflow(study.name),
        risks=references.risks,
        sample=references.sample,
        log_head=application.reviews.get_log_head(),
    )
    return str(report)
