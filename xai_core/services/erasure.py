"""Erasing a case or a record."""

from collections.abc import Callable

from xai_core.domain.review import LogEntry
from xai_core.errors import InputError
from xai_core.services.review import validate_reviewer
from xai_core.storage.bundled import BundledRepository
from xai_core.storage.erasure import Eraser


class ErasureService:
    """Erases texts with `eraser`. Of a public text in `bundled`, only the user's data goes."""

    def __init__(self, eraser: Eraser, bundled: BundledRepository) -> None:
        self._eraser = eraser
        self._bundled = bundled
        self._listeners: list[Callable[[str], None]] = []

    def add_listener(self, on_erased: Callable[[str], None]) -> None:
        """Call `on_erased` with the text hash after each erasure in this process."""
        self._listeners.append(on_erased)

    def is_bundled_text(self, text_hash: str) -> bool:
        """Return whether the text with `text_hash` is bundled, and so remains after an erasure."""
        return self._bundled.has_text(text_hash)

    def erase_case(self, key: str, reviewer: str) -> list[LogEntry]:
        """Erase the text of the case `key` under every profile and seed, logged as `reviewer`."""
        reviewer, bundled_case = validate_reviewer(reviewer), self._bundled.find_case(key)
        text_hash = bundled_case.text_hash if bundled_case else self._eraser.find_text_hash(key)
        entries = self._erase_text(text_hash, reviewer) if text_hash else []
        self._eraser.finish_purge()  # also completes an earlier erasure that was interrupted
        if entries:
            return entries
        if bundled_case:
            raise InputError(
                f"{bundled_case.name} is bundled with the package, and has no data of yours."
            )
        raise InputError(f"There is no case '{key}'. It may have been erased.")

    def erase_record(self, study_name: str, record_name: str, reviewer: str) -> list[LogEntry]:
        """Erase `record_name` of `study_name`, even if unclassified or rejected, as `reviewer`."""
        reviewer = validate_reviewer(reviewer)
        if not (text_hashes := self._eraser.find_record_hashes(study_name, record_name)):
            raise InputError(f"The study '{study_name}' has no record '{record_name}'.")
        if None in text_hashes:
            self._eraser.erase_rejected_record(study_name, record_name)
        entries = [
            entry
            for text_hash in filter(None, text_hashes)
            for entry in self._erase_text(text_hash, reviewer)
        ]
        self._eraser.finish_purge()
        return entries

    def _erase_text(self, text_hash: str, reviewer: str) -> list[LogEntry]:
        add_tombstone = not self.is_bundled_text(text_hash)
        entries = self._eraser.erase_text(text_hash, reviewer, add_tombstone=add_tombstone)
        for on_erased in self._listeners:
            on_erased(text_hash)
        return entries
