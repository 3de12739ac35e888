"""Log records as one-line warnings on stderr."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import override

from xai_core.cli.output import print_diagnostic


class _WarningHandler(logging.Handler):
    """Prints each distinct message once: a storage failure is logged again at every step."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._printed_messages: set[str] = set()

    @override
    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._printed_messages:
            self._printed_messages.add(message)
            print_diagnostic(f"warning: {message}")


@contextmanager
def print_logged_warnings() -> Iterator[None]:
    """Print the warnings of this package, and of libraries with no handler, within the block."""
    handler, logger = _WarningHandler(), logging.getLogger("xai_core")
    previous_fallback, logging.lastResort = logging.lastResort, handler
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logging.lastResort = previous_fallback
