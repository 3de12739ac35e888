"""Creating, running, opening and deleting studies."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from xai_core.domain.abstract import Abstract
from xai_core.domain.agreement import AgreementThreshold
from xai_core.domain.profile import Profile
from xai_core.domain.source_table import SourceTable
from xai_core.domain.study import Study, StudyManifest, StudyRecord, StudySummary
from xai_core.errors import InputError
from xai_core.services.executors import Executor
from xai_core.services.thresholds import ThresholdService
from xai_core.storage.bundled import BundledRepository
from xai_core.storage.case_repository import CaseRepository
from xai_core.storage.corpus import Corpus, describe_split
from xai_core.storage.erasure import Eraser
from xai_core.storage.study_repository import StudyRepository
from xai_core.text.normalization import replace_surrogates
lazy from xai_core.services.study_design import (
    Design,
    build_empty_record,
    build_records,
    compute_input_digest,
    draw_random_sample,
    validate_study_name,
)
lazy from xai_core.services.study_run import Sampler, StudyRun

_CACHED_STUDY_COUNT = 4


class StudyService:
    """The user's studies and the bundled ones. The arguments are the stores that it uses."""

    def __init__(
        self,
        *,
        studies: StudyRepository,
        cases: CaseRepository,
        bundled: BundledRepository,
        corpus: Corpus,
        eraser: Eraser,
        thresholds: ThresholdService,
        get_revision: Callable[[], str],
    ) -> None:
        self._studies = studies
        self._cases = cases
        self._bundled = bundled
        self._corpus = corpus
        self._eraser = eraser
        self._thresholds = thresholds
        # An unchanged study stays one object, and so keeps its cached properties between pages.
        self._assemble_study = lru_cache(_CACHED_STUDY_COUNT)(_assemble_study)
        self._get_joined_study = lru_cache(_CACHED_STUDY_COUNT)(
            lambda study, _revision: self._join_user_data(study)
        )
        self._get_revision = get_revision

    def list_names(self, *, include_bundled: bool = True) -> list[str]:
        """Return the user's studies, newest first, and with `include_bundled`, the bundled ones."""
        names = [manifest.name for manifest in self._studies.list_manifests()]
        return [*names, *self._bundled.study_names] if include_bundled else names

    def list_summaries(self) -> list[StudySummary]:
        """Return the counts of every study, in the order of `list_names`."""
        return list(map(self.get_summary, self.list_names()))

    def get_summary(self, name: str) -> StudySummary:
        """Return the counts of the study `name`, without loading a user's cases."""
        return self._studies.find_summary(name) or self.get_study(name, include_texts=False).summary

    def get_manifest(self, name: str) -> tuple[StudyManifest, bool]:
        """Return the manifest of the study `name`, and whether that study is bundled."""
        if manifest := self._studies.find_manifest(name):
            return manifest, False
        self._require_bundled(name)
        manifest = self._bundled.get_study(name).manifest
        return replace(manifest, profile=self._cases.resolve_profile(manifest.profile)), True

    def get_study(self, name: str, *, include_texts: bool = True) -> Study:
        """Return the study `name`.

        Its sampled cases that have no label in their file have the reviewers' as their reference.
        Without `include_texts`, a bundled study is not joined to the corpus.
        """
        study = self._studies.find_study(name) or self.get_bundled_study(
            name, include_texts=include_texts
        )
        reviewed_cases = self._studies.find_reviewed_cases(study)
        reviewed_labels = tuple((index, case.true_labels) for index, case in reviewed_cases.items())
        return self._assemble_study(
            study, self._thresholds.get_threshold(study.profile), reviewed_labels
        )

    def get_bundled_study(self, name: str, *, include_texts: bool = True) -> Study:
        """Return the bundled study `name`, with users' results and the risk model in use.

        With `include_texts`, it is joined to the corpus if that is present.
        """
        self._require_bundled(name)
        study = self._bundled.get_study(name, include_texts=include_texts)
        return self._get_joined_study(study, self._get_revision())

    def get_classified_summary(self, name: str) -> StudySummary:
        """Return the summary of the study `name`, or raise InputError if it is not classified."""
        summary = self.get_summary(name)
        if not summary.is_classified:
            raise InputError(f"The study '{name}' is not fully classified. Resume it first.")
        return summary

    def find_evaluation_study(self, profile: Profile) -> Study | None:
        """Return the bundled study that makes `profile`'s predictions, whatever its budget."""
        for study in self._bundled.list_studies():
            if replace(study.profile, name=profile.name, budget=profile.budget) == profile:
                return study
        return None

    def load_corpus(
        self, split: str, on_download: Callable[[], None] = lambda: None
    ) -> tuple[str, Sequence[Abstract]]:
        """Return the source line and rows of `split`, calling `on_download` if it is fetched."""
        self._corpus.download_split(split, on_download)
        return describe_split(split), self._corpus.read_split(split)

    def create_study(
        self,
        name: str,
        abstracts: Sequence[Abstract],
        design: Design,
        *,
        source: str,
        command: str = "",
        without_abstract: Sequence[str] = (),
        table: SourceTable | None = None,
        restore_erased: bool = False,
    ) -> str:
        """Store a study, or give the identical stored one `design`'s sample size and checks.

        Args:
            name: The study's name.
            abstracts: Its source's records.
            design: What to do with them.
            source, command: Its provenance.
            without_abstract: The IDs of the source's other records, to be counted as left out.
            table: The source's rows with all their columns, which the final labels' export returns.
            restore_erased: Whether erased texts are stored again. By default they are left out.

        Returns:
            The stored study's name. It differs from `name` only if that was an erased record's ID.
        """
        manifest, records = _build_study(name, abstracts, design, source, command, without_abstract)
        return self._studies.create_study(manifest, records, table, restore_erased=restore_erased)

    def prepare_study(
        self,
        name: str,
        abstracts: Sequence[Abstract],
        design: Design,
        executor: Executor,
        *,
        source: str,
        without_abstract: Sequence[str] = (),
        table: SourceTable | None = None,
        restore_erased: bool = False,
    ) -> StudyRun:
        """Return the run of the study `name` of `abstracts` under `design`, on `executor`.

        A new study is stored at once. An existing one is unchanged until the run starts.
        `source`, `without_abstract`, `table` and `restore_erased` are as in `create_study`.
        """
        manifest, records = _build_study(name, abstracts, design, source, "", without_abstract)
        store_study = partial(
            self._studies.create_study, manifest, records, table, restore_erased=restore_erased
        )
        study = self._studies.find_study(name, include_texts=False)
        if study is None:
            return self.prepare_run(store_study(), executor)
        self._studies.validate_update(manifest, records)
        study = replace(study, manifest=manifest)
        return self._create_run(study, executor, draw_random_sample, on_start=store_study)

    def find_erased_hashes(self, text_hashes: Iterable[str]) -> set[str]:
        """Return those of `text_hashes` that are erased."""
        return self._cases.find_tombstones(text_hashes)

    def prepare_run(
        self, name: str, executor: Executor, draw_sample: Sampler = draw_random_sample
    ) -> StudyRun:
        """Return the remaining work of the study `name` on `executor`.

        `draw_sample` selects the cases to explain.
        """
        if (study := self._studies.find_study(name, include_texts=False)) is None:
            self._require_bundled(name)
            raise InputError(f"The bundled study '{name}' is finished, and cannot be run.")
        return self._create_run(study, executor, draw_sample)

    def delete_study(self, name: str) -> None:
        """Delete the study `name`, with the cases that nothing else refers to, and the cache."""
        if name not in self._studies.list_names():
            self._require_bundled(name)
            raise InputError(
                f"The study '{name}' is bundled with the package, and cannot be deleted."
            )
        self._studies.delete_study(name)
        self._eraser.finish_purge()

    def _create_run(
        self,
        study: Study,
        executor: Executor,
        draw_sample: Sampler,
        on_start: Callable[[], object] = lambda: None,
    ) -> StudyRun:
        return StudyRun(
            study,
            studies=self._studies,
            cases=self._cases,
            executor=executor,
            draw_sample=draw_sample,
            load_result=lambda: self.get_study(study.name),
            on_start=on_start,
        )

    def _require_bundled(self, name: str) -> None:
        if name not in self._bundled.study_names:
            raise InputError(
                f"There is no study '{name}'. Choose from {', '.join(self.list_names())}."
            )

    def _join_user_data(self, study: Study) -> Study:
        cases = self._cases.merge_user_results(study.cases) or study.cases
        profile = self._cases.resolve_profile(study.profile)
        if profile.risk_model != study.profile.risk_model:
            profile = replace(study.profile, risk_model=profile.risk_model)
            cases = tuple(replace(case, profile=profile) for case in cases)
            return replace(study, manifest=replace(study.manifest, profile=profile), cases=cases)
        return study if cases is study.cases else replace(study, cases=cases)


def _assemble_study(
    study: Study,
    threshold: AgreementThreshold | None,
    reviewed_labels: Sequence[tuple[int, tuple[str, ...]]],
) -> Study:
    cases = list(study.cases)
    for index, labels in reviewed_labels:
        cases[index] = cases[index].attach_reviewed_label(labels[0])
    return replace(study, cases=tuple(cases)).attach_threshold(threshold)


def _build_study(
    name: str,
    abstracts: Sequence[Abstract],
    design: Design,
    source: str,
    command: str,
    without_abstract: Sequence[str],
) -> tuple[StudyManifest, list[StudyRecord]]:
    validate_study_name(name)
    records = build_records(abstracts, design)
    input_digest, explain_count = (
        compute_input_digest(records),
        min(design.explain, len(records)),
    )
    if design.per_class is None:
        records += map(build_empty_record, without_abstract)
    manifest = StudyManifest(
        name=name,
        profile=design.profile,
        seed=design.seed,
        source=replace_surrogates(source),
        input_digest=input_digest,
        record_count=len(records),
        explain_count=explain_count,
        checks=tuple(design.checks),
        command=replace_surrogates(command),
    )
    return manifest, records
