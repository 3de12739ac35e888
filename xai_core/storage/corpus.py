"""The Medical Abstracts corpus (Schopf, Braun and Matthes, 2022; CC BY-SA 3.0)."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
lazy from http import client as http_client
lazy from urllib.request import urlopen

from xai_core.domain.abstract import Abstract
from xai_core.errors import InputError, StorageError
from xai_core.hashing import hash_text
from xai_core.settings import Settings
from xai_core.storage.files import write_private_file
lazy from xai_core.readers.corpus import read_corpus_file
lazy from xai_core.readers.limits import MAX_BYTES

CORPUS_CREDIT = "Medical Abstracts corpus (Schopf, Braun and Matthes, 2022), CC BY-SA 3.0"
CORPUS_REPOSITORY = "sebischair/Medical-Abstracts-TC-Corpus"
SPLIT_SHA256 = {
    "test": "1eecea73c9ecad292c55e10403bd139fab9580545d6878482997c5564d51ac05",
    "train": "ad53aebc682d6b87a5647f619a079bb446d286fdc93bf0159b812418f5758609",
}

_COMMIT = "70a2d9106c724729be8b3c4ddb00d1b14ec300c8"
_BASE_URL = f"https://raw.githubusercontent.com/{CORPUS_REPOSITORY}/{_COMMIT}"
_DOWNLOAD_TIMEOUT_SECONDS = 30

type CorpusVersion = tuple[Path, int] | None


def describe_split(split: str) -> str:
    """Return the source line of a study on the corpus's `split`."""
    return f"The {split} split of the {CORPUS_CREDIT}"


class Corpus:
    """The corpus's files, at the location that `settings` gives."""

    def __init__(self, settings: Settings) -> None:
        self._is_user_directory = settings.corpus_directory is not None
        self._directory = settings.corpus_directory or settings.data_directory / "corpus"
        self._base_url = (settings.corpus_url or _BASE_URL).rstrip("/")

    def get_path(self, split: str = "test") -> Path:
        """Return where `split` is, or would be after its download."""
        if split not in SPLIT_SHA256:
            raise InputError(f"split must be {' or '.join(SPLIT_SHA256)}; got '{split}'.")
        return self._directory / f"medical_tc_{split}.csv"

    def get_version(self, split: str = "test") -> CorpusVersion:
        """Return a value that changes whenever `split`'s file does; None if there is no file."""
        path = self.get_path(split)
        return (path, path.stat().st_mtime_ns) if path.is_file() else None

    def read_split(self, split: str = "test") -> tuple[Abstract, ...]:
        """Return the rows of `split`. Row 0 of the test split has the ID `test:0`."""
        if (version := self.get_version(split)) is None:
            raise self.create_missing_error(split)
        return _read_split(version, split)

    def get_texts_by_hash(self) -> Mapping[str, str]:
        """Return the test split's texts by SHA-256; empty if the split is absent."""
        version = self.get_version()
        return _index_texts(version) if version else {}

    def download_split(
        self, split: str = "test", on_start: Callable[[], None] = lambda: None
    ) -> None:
        """Download `split` unless it is present, calling `on_start` first."""
        path = self.get_path(split)
        if path.is_file():
            return
        if self._is_user_directory:
            raise self.create_missing_error(split)
        on_start()
        url = f"{self._base_url}/{path.name}"
        try:
            with urlopen(url, timeout=_DOWNLOAD_TIMEOUT_SECONDS) as response:
                content = response.read(MAX_BYTES)
        except (OSError, http_client.HTTPException, ValueError) as error:
            raise InputError(
                f"The corpus could not be downloaded ({error}). Check the connection, or copy "
                f"{path.name} from github.com/{CORPUS_REPOSITORY} and set XAI_AUDIT_CORPUS to its "
                "directory."
            ) from error
        if hashlib.sha256(content).hexdigest() != SPLIT_SHA256[split]:
            raise InputError(
                f"The download of {path.name} does not match its hash. It was not kept."
            )
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(f"{path} cannot be written: {error.strerror}.") from error
        write_private_file(path, content)

    def create_missing_error(self, split: str = "test") -> InputError:
        """Return the error for a text that `split` should supply and does not."""
        if (path := self.get_path(split)).is_file():
            return InputError(f"{path} lacks this text, so it is not the published file.")
        if self._is_user_directory:
            return InputError(f"XAI_AUDIT_CORPUS names {path.parent}, which has no {path.name}.")
        return InputError(
            "The corpus is not on this machine. Run 'xai-audit corpus' to download it."
        )


@lru_cache(maxsize=2)
def _read_split(version: tuple[Path, int], split: str) -> tuple[Abstract, ...]:
    abstracts = enumerate(read_corpus_file(version[0]))
    return tuple(replace(abstract, id=f"{split}:{row}") for row, abstract in abstracts)


@lru_cache(maxsize=1)
def _index_texts(version: tuple[Path, int]) -> dict[str, str]:
    return {hash_text(abstract.text): abstract.text for abstract in _read_split(version, "test")}
