"""The diskcache adapter. It holds JSON only, and a damaged entry is a miss, never an error."""

import json
import logging
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import diskcache

from xai_core.storage.database import BUSY_TIMEOUT_SECONDS

_logger = logging.getLogger(__name__)

SIZE_LIMIT_BYTES = 2**30

_CACHE_ERRORS = (OSError, sqlite3.Error, diskcache.Timeout)


class _RawOnlyDisk(diskcache.Disk):  # type: ignore[misc]
    """Never unpickles. diskcache unpickles any row marked as a pickle, even under its JSONDisk."""

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> Any:
        return value if mode == diskcache.core.MODE_RAW else None

    def get(self, key: Any, raw: bool) -> Any:
        return key


class DiskCache:
    """A thread-safe cache of JSON values in `cache_directory`, created on first use."""

    def __init__(self, cache_directory: Path) -> None:
        self._directory = cache_directory / "results"
        self._database_path = self._directory / diskcache.core.DBNAME
        self._lock = threading.Lock()
        self._store: diskcache.Cache | None = None
        self._has_warned = False

    def get_many(self, keys: Iterable[str]) -> dict[str, Any]:
        """Return the value of each of `keys` that is present and intact."""
        values = {}
        with self._lock, self._suppress_cache_errors():
            store = self._open_store()
            for key in keys:
                try:
                    values[key] = json.loads(zlib.decompress(store.get(key)))
                except TypeError, ValueError, zlib.error:  # absent or damaged
                    continue
        return values

    def set_many(self, values: Mapping[str, Any]) -> None:
        """Write all of `values`, or none."""
        with self._lock, self._suppress_cache_errors(), (store := self._open_store()).transact():
            for key, value in values.items():
                store.set(key, zlib.compress(json.dumps(value).encode()))

    def clear_entries(self) -> None:
        """Remove every entry, from the files as well as the index.

        Raises:
            OSError: The files can be neither rewritten nor deleted.
        """
        with self._lock:
            if not self._database_path.exists():
                return
            try:
                self._open_store().clear(retry=True)
                connection = sqlite3.connect(self._database_path, timeout=BUSY_TIMEOUT_SECONDS)
                with closing(connection):
                    connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
            except _CACHE_ERRORS:
                self._close_store()
                self._delete_files()

    def _open_store(self) -> diskcache.Cache:
        if self._store is None or not self._database_path.exists():
            self._directory.mkdir(parents=True, exist_ok=True)
            self._directory.chmod(0o700)
            self._store = diskcache.Cache(
                self._directory,
                disk=_RawOnlyDisk,
                size_limit=SIZE_LIMIT_BYTES,
                disk_min_file_size=SIZE_LIMIT_BYTES,  # keeps every value inside the database
                sqlite_secure_delete=1,
            )
        return self._store

    def _close_store(self) -> None:
        if self._store is not None:
            self._store.close()
            self._store = None

    def _delete_files(self) -> None:
        for path in self._directory.glob(f"{self._database_path.name}*"):
            path.unlink(missing_ok=True)

    @contextmanager
    def _suppress_cache_errors(self) -> Iterator[None]:
        try:
            yield
        except _CACHE_ERRORS as error:
            self._close_store()
            if type(error) is sqlite3.DatabaseError:  # corrupt; subclasses mean full or busy
                self._delete_files()
            elif not self._has_warned:
                self._has_warned = True
                _logger.warning("Results are not being cached in %s: %s", self._directory, error)
