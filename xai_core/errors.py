"""Errors that a user can act on. Each message is one line that names the cause."""


class AuditError(Exception):
    """Base class of every error whose message is written for the user."""


class InputError(AuditError, ValueError):
    """A text, file or setting is invalid."""


class ModelError(AuditError):
    """A checkpoint cannot be found, loaded or run."""


class UnsupportedError(AuditError):
    """The classifier lacks a capability that a method or a check requires."""


class StorageError(AuditError):
    """The database or a file cannot be read or written."""


class ErasedError(InputError):
    """The text has been erased, and the operation would store or disclose it again."""
