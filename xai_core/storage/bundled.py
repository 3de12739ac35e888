"""Read-only results that are distributed with the package: two studies and the examples.

Each file is JSON Lines: a study manifest, then one line for each case. No file holds a text. A
study's texts come from the corpus, and the examples' from `examples.toml`.
"""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from pathlib import Path

import msgspec
from msgspec import Raw, Struct

from xai_core.domain.case import Case
from xai_core.domain.concept_counts import ConceptCounts
from xai_core.domain.results import NO_RESULTS
from xai_core.domain.study import Study
from xai_core.hashing import hash_text
from xai_core.storage.corpus import Corpus
from xai_core.storage.format_v1 import (
    ResultCodec,
    decode_manifest,
    decode_prediction,
    encode_json,
    encode_manifest,
    encode_prediction,
    is_null,
)
from xai_core.storage.profile_store import DATA_DIRECTORY, resolve_bundled_profile
from xai_core.text.normalization import normalize_text

STUDIES_DIRECTORY = DATA_DIRECTORY / "studies"
EXAMPLES_PATH = DATA_DIRECTORY / "examples.jsonl"


class _CaseLine(Struct):
    name: str
    case: str
    sha256: str
    true_labels: tuple[str, ...]
    listed_labels: tuple[str, ...]
    entailments: Raw
    evidence: Raw
    concept_counts: ConceptCounts | None = None
    single_label: bool | None = None


@cache
def read_example_texts() -> dict[str, str]:
    """Return the synthetic example abstracts by title."""
    examples = tomllib.loads((DATA_DIRECTORY / "examples.toml").read_text("utf-8"))["example"]
    return {example["title"]: normalize_text(example["text"]) for example in examples}


class BundledRepository:
    """The bundled results, decoded by `codec`, with texts from `corpus` where it is present."""

    def __init__(self, codec: ResultCodec, corpus: Corpus) -> None:
        self._codec = codec
        self._corpus = corpus
        self._join_corpus = lru_cache(maxsize=4)(
            lambda name, _version: _attach_texts(self._studies[name], corpus.get_texts_by_hash())
        )

    @cached_property
    def study_names(self) -> list[str]:
        return sorted(path.stem for path in STUDIES_DIRECTORY.glob("*.jsonl"))

    def get_study(self, name: str, *, include_texts: bool = False) -> Study:
        """Return the study `name`. With `include_texts`, join it to the corpus if present."""
        if include_texts:
            return self._join_corpus(name, self._corpus.get_version())
        return self._studies[name]

    def list_studies(self) -> list[Study]:
        """Return every bundled study, without texts."""
        return list(self._studies.values())

    def find_case(self, key: str) -> Case | None:
        """Return the case whose ID or corpus row (such as `test:12`) is `key`.

        Only an example has its text. If several studies have the row, the first one answers.
        """
        return self._cases_by_key.get(key)

    def has_text(self, text_hash: str) -> bool:
        """Return whether a bundled case has the text with `text_hash`."""
        return any(case.text_hash == text_hash for case in self._cases_by_key.values())

    def attach_text(self, case: Case) -> Case:
        """Return `case` with its text. Raise InputError if that needs the absent corpus."""
        if case.text:
            return case
        if (text := self._corpus.get_texts_by_hash().get(case.text_hash)) is None:
            raise self._corpus.create_missing_error()
        return replace(case, text=text)

    @cached_property
    def _studies(self) -> dict[str, Study]:
        paths = {name: STUDIES_DIRECTORY / f"{name}.jsonl" for name in self.study_names}
        return {name: read_bundled_study(path, self._codec) for name, path in paths.items()}

    @cached_property
    def _cases_by_key(self) -> dict[str, Case]:
        cases = [case for study in self._studies.values() for case in study.cases]
        texts = {hash_text(text): text for text in read_example_texts().values()}
        examples = _attach_texts(read_bundled_study(EXAMPLES_PATH, self._codec), texts)
        return {key: case for case in reversed(cases) for key in (case.id, case.name)} | {
            case.id: replace(case, is_sampled=False) for case in examples.cases
        }


def read_bundled_study(path: Path, codec: ResultCodec) -> Study:
    """Return the study in the file at `path`, decoding its results with `codec`."""
    first_line, other_lines = path.read_bytes().split(b"\n", 1)
    manifest = decode_manifest(first_line)
    manifest = replace(manifest, profile=resolve_bundled_profile(manifest.profile))
    cases = tuple(
        Case(
            id=line.case,
            name=line.name,
            text="",
            text_hash=line.sha256,
            profile=manifest.profile,
            seed=manifest.seed,
            prediction=decode_prediction(manifest.profile.taxonomy, line.entailments),
            results=NO_RESULTS if is_null(line.evidence) else codec.decode_results(line.evidence),
            true_labels=line.true_labels,
            listed_labels=line.listed_labels,
            is_sampled=not is_null(line.evidence),
            is_bundled=True,
            has_single_category=line.single_label,
            stored_counts=line.concept_counts,
        )
        for line in msgspec.json.Decoder(_CaseLine).decode_lines(other_lines)
    )
    return Study(manifest=manifest, cases=cases, is_bundled=True)


def write_bundled_study(path: Path, study: Study, codec: ResultCodec) -> None:
    """Write `study` to `path` with `codec`, keeping results only for its explained sample."""
    lines = [encode_manifest(study.manifest)]
    for case in study.cases:
        is_kept = case.is_sampled and case.is_explained
        line = _CaseLine(
            name=case.name,
            case=case.id,
            sha256=case.text_hash,
            true_labels=case.true_labels,
            listed_labels=case.listed_labels,
            entailments=Raw(encode_prediction(case.prediction)),
            evidence=Raw(encode_json(codec.serialize_results(case.results) if is_kept else None)),
            concept_counts=case.concept_counts,
            single_label=case.has_single_category,
        )
        lines.append(encode_json(line))
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")


def _attach_texts(study: Study, texts_by_hash: Mapping[str, str]) -> Study:
    cases = (replace(case, text=texts_by_hash.get(case.text_hash, "")) for case in study.cases)
    return replace(study, cases=tuple(cases))
