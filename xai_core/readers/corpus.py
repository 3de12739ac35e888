"""The CSV files of the Medical Abstracts corpus."""

import csv
from pathlib import Path

from xai_core.domain.abstract import Abstract
from xai_core.errors import InputError
from xai_core.readers.labels import parse_labels
from xai_core.text.normalization import normalize_text

_TEXT_COLUMN, _LABEL_COLUMN = "medical_abstract", "condition_label"


def read_corpus_file(path: Path) -> tuple[Abstract, ...]:
    """Read every row of the corpus file at `path`, in order, with the IDs record-1, record-2, ...

    Bundled studies are joined to the corpus by row index and text hash, so the text is only
    normalized: no row is dropped, and no markup or copyright notice is removed.
    """
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.DictReader(file, restval="", strict=True)
            for column in (_TEXT_COLUMN, _LABEL_COLUMN):
                if column not in (reader.fieldnames or ()):
                    raise InputError(f"{path} is not a corpus file: it has no column {column}.")
            rows = list(reader)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path} is not a corpus file: {error}.") from error
    row_labels = parse_labels([row[_LABEL_COLUMN] for row in rows])
    return tuple(
        Abstract(f"record-{number}", normalize_text(row[_TEXT_COLUMN]), labels)
        for number, (row, labels) in enumerate(zip(rows, row_labels, strict=True), start=1)
    )
