"""An input file's own rows and columns, and the same rows with their final labels."""

from collections.abc import Sequence
from dataclasses import dataclass

RIS_FORMAT_NAME = "RIS"
# Joins the values of a field that a citation repeats. A value's later lines start with a space.
REPEATED_VALUE_SEPARATOR = "\n"
# The columns that a file of final labels has after the input's own.
FINAL_LABEL_COLUMNS = (
    *("id", "case", "model_label", "error_risk"),
    *("final_label", "review_status", "decided_by", "left_out_reason"),
)


@dataclass(frozen=True, slots=True)
class SourceRow:
    """One record of an input file.

    Attributes:
        id: The record's unique ID, as in its `Abstract` or in `Reading.without_abstract`.
        values: One cell for each column of the table.
        text_hash: `hash_text` of the normalized text to classify. None if there is no abstract.
    """

    id: str
    values: tuple[str, ...]
    text_hash: str | None


@dataclass(frozen=True)
class SourceTable:
    """Every record of an input file, in file order.

    Attributes:
        columns: A table's header, whose names may be empty or repeated, or a citation format's
            field names.
        rows: The records, including those with no abstract.
        format_name: The detected format, such as "RIS".
        abstract_index, title_index: The columns that the classified text came from.
    """

    columns: tuple[str, ...]
    rows: Sequence[SourceRow]
    format_name: str
    abstract_index: int | None = None
    title_index: int | None = None


@dataclass(frozen=True, slots=True)
class FinalLabelRow:
    """An input row and the outcome of its audit. A field that does not apply is None.

    Attributes:
        id, values: Those of the `SourceRow`.
        case: The case ID.
        model_label: The audited model's label.
        error_risk: The probability that `model_label` is wrong.
        final_label: The label after review or acceptance.
        review_status: The case's status, such as "accepted".
        decided_by: Who set `final_label`.
        reason: Why the row was left out of the study.
    """

    id: str
    values: tuple[str, ...]
    case: str | None = None
    model_label: str | None = None
    error_risk: float | None = None
    final_label: str | None = None
    review_status: str | None = None
    decided_by: str | None = None
    reason: str | None = None
