"""Reading frozen files, and comparing values with them."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from xai_core.metrics.intervals import MIN_SAMPLE_SIZE

FORMATS_DIRECTORY = Path(__file__).parents[1] / "formats"


def load_released(name):
    """Return the contents of released/`name`.json."""
    return json.loads((Path(__file__).with_name("released") / f"{name}.json").read_bytes())


def fetch_rows(database_path, query):
    """Return the rows of `query`, without modifying the database at `database_path`."""
    with closing(sqlite3.connect(f"{database_path.as_uri()}?mode=ro", uri=True)) as connection:
        return connection.execute(query).fetchall()


def list_differences(actual, expected, path=""):
    """Describe each value of `expected` that differs in `actual`. Added keys are compatible."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        differences = [f"{path}.{key} is missing" for key in expected if key not in actual]
        for key in filter(actual.__contains__, expected):
            differences += list_differences(actual[key], expected[key], f"{path}.{key}")
        return differences
    if isinstance(expected, list) and isinstance(actual, list) and len(actual) == len(expected):
        return [
            difference
            for index, pair in enumerate(zip(actual, expected, strict=True))
            for difference in list_differences(*pair, f"{path}[{index}]")
        ]
    is_equal = actual == (pytest.approx(expected) if isinstance(expected, float) else expected)
    return [] if is_equal else [f"{path} is {actual!r}; expected {expected!r}"]


def collect_key_paths(value, path=""):
    """Return the path of every key in the JSON `value`. The items of an array share one path."""
    if isinstance(value, list):
        return set().union(*(collect_key_paths(item, f"{path}[]") for item in value))
    if not isinstance(value, dict):
        return set()
    children = {f"{path}.{key}": child for key, child in value.items()}
    return set(children).union(*(collect_key_paths(child, key) for key, child in children.items()))


def remove_invalid_intervals(value):
    """Return the JSON `value` with null bounds where a sample is too small or they are equal.

    Release 0.1.0 printed such intervals, which claim a precision that the data does not have.
    """
    if not isinstance(value, dict):
        return value
    if "low" in value and (value["n"] < MIN_SAMPLE_SIZE or value["low"] == value["high"]):
        return value | {"low": None, "high": None}
    return {key: remove_invalid_intervals(child) for key, child in value.items()}
