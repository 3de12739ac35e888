"""Limits on input size. Each is checked before the work that it bounds."""

from collections.abc import Iterable
from itertools import islice

from xai_core.readers.record import FormatError

MAX_BYTES = 100 * 2**20
MAX_RECORDS = 100_000
MAX_UNPACKED_BYTES = 300_000_000
MAX_COLUMNS = 16_384  # Excel's own limit
MAX_WORKBOOK_OBJECTS = 1_000_000  # strings, sheets and all other elements except rows and cells
MAX_XLS_CELLS = 20_000_000
MAX_TABLE_CELLS = 20_000_000  # records times columns, when all of a file's columns are kept
MAX_XML_ELEMENTS = 5_000_000
MAX_XML_DEPTH = 64
MAX_XML_NAMES = 10_000  # distinct element and attribute names
MAX_XML_TAG_BYTES = 4 * 2**20
MAX_JSON_VALUES = 15_000_000
MAX_BIBTEX_DELIMITERS = 10_000_000


def collect_records[T](records: Iterable[T]) -> list[T]:
    """Return `records` as a list, consuming at most one more than MAX_RECORDS."""
    collected = list(islice(records, MAX_RECORDS + 1))
    if len(collected) > MAX_RECORDS:
        raise create_limit_error(MAX_RECORDS, "records")
    return collected


def check_unpacked_size(byte_count: int) -> None:
    """Raise FormatError if `byte_count` exceeds MAX_UNPACKED_BYTES."""
    if byte_count > MAX_UNPACKED_BYTES:
        raise create_limit_error(MAX_UNPACKED_BYTES // 10**6, "MB when unpacked")


def create_limit_error(limit: int, unit: str) -> FormatError:
    """Create the error for a file that has more than `limit` of `unit`."""
    return FormatError(f"has more than the limit of {limit:,} {unit}. Split the file.")
