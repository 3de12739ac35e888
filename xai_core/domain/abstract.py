"""An abstract as read from a file or a paste."""

from dataclasses import dataclass

PASTED_ID = "pasted"  # the ID of a text that came from no file


@dataclass(frozen=True)
class Abstract:
    """A text to classify.

    Attributes:
        id: The record's identifier in its file.
        text: The title followed by the abstract.
        true_labels: The labels that the file gives the record.
        left_out: The parts of the record that are not classified.
    """

    id: str
    text: str
    true_labels: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
