"""Files for tests."""

import csv


def write_table(path, rows, header=("id", "abstract", "label")):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def read_all_bytes(directory):
    """Return the contents of every file under `directory`, concatenated."""
    return b"".join(path.read_bytes() for path in directory.rglob("*") if path.is_file())
