"""JSON Lines, JSON arrays such as CSL JSON, and the responses of literature APIs."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from xai_core.readers import limits
from xai_core.readers.cells import check_cell_count
from xai_core.readers.columns import (
    Columns,
    TableLayout,
    find_layout,
    get_parts_by_name,
    normalize_name,
)
from xai_core.readers.record import Cells, FormatError, ParsedFile

JSON_START = re.compile(r'\s*(?:\{\s*"|\[\s*(?:\{|null\s*,|\]\s*$))')

_NON_WHITESPACE = re.compile(r"\S")
_INVERTED_INDEX_KEY = "abstract_inverted_index"
_ENVELOPE_KEYS = ("results", "resultList", "result", "data", "message", "items", "records")
_TEXT_KEYS = ("en", "text", "value")  # of an object that wraps one string
_FORMATS_BY_KEY = {
    _INVERTED_INDEX_KEY: "OpenAlex JSON",
    "paperId": "Semantic Scholar JSON",
    "abstractText": "Europe PMC JSON",
    "issued": "CSL JSON",
    "container-title": "CSL JSON",
}

type _Entry = dict[str, Any]


def parse_json(text: str, columns: Columns) -> ParsedFile:
    """Parse the JSON documents in `text`. The keys of each entry are matched against `columns`."""
    if sum(map(text.count, ",[{")) > limits.MAX_JSON_VALUES:
        raise limits.create_limit_error(limits.MAX_JSON_VALUES, "JSON values")
    abstract_names = {
        name for name, part in get_parts_by_name(columns).items() if part == "abstract"
    } | {normalize_name(_INVERTED_INDEX_KEY)}
    document_count = 0

    def iter_entries() -> Iterator[_Entry]:
        nonlocal document_count
        for document in _iter_documents(text):
            document_count += 1
            for entry in _unwrap_entries(document, abstract_names):
                if any(value not in (None, "", []) for value in entry.values()):
                    yield entry

    entries = limits.collect_records(iter_entries())
    if not entries:
        raise FormatError("is JSON with no records.")
    restored_length = 0
    for entry in entries:
        if _INVERTED_INDEX_KEY in entry:
            words = _restore_words(entry[_INVERTED_INDEX_KEY])
            restored_length += sum(map(len, words))  # a word is stored once for all its positions
            limits.check_unpacked_size(restored_length)
            entry["abstract"] = entry.get("abstract") or " ".join(words)
            entry["title"] = entry.get("title") or entry.get("display_name")
    keys = list(dict.fromkeys(key for entry in entries for key in entry))
    layout = find_layout(keys, columns)
    records = [layout.build_record(partial(_get_cell, entry, keys)) for entry in entries]
    format_names = (name for key, name in _FORMATS_BY_KEY.items() if key in keys)
    format_name = next(format_names, "JSON Lines" if document_count > 1 else "JSON")
    return ParsedFile(format_name, records, (), partial(_load_cells, entries, keys, layout), keys)


def _load_cells(entries: list[_Entry], keys: list[str], layout: TableLayout) -> Cells:
    check_cell_count(len(entries), len(keys))
    text_indices = (layout.abstract_index, layout.title_index, layout.label_index)
    rows = [
        tuple(
            _get_cell(entry, keys, index) if index in text_indices else _serialize(entry.get(key))
            for index, key in enumerate(keys)
        )
        for entry in entries
    ]
    return Cells(tuple(keys), rows, layout.abstract_index, layout.title_index)


def _serialize(value: Any) -> str:
    """Return a string as it is, null as empty, and any other `value` as JSON."""
    if value is None or isinstance(value, str):
        return value or ""
    try:
        return json.dumps(value, ensure_ascii=False)
    except RecursionError as error:
        raise FormatError("has JSON with too deep a nesting.") from error


def _iter_documents(text: str) -> Iterator[_Entry | list[Any]]:
    decoder = json.JSONDecoder(strict=False)
    position = 0
    while start := _NON_WHITESPACE.search(text, position):
        try:
            document, position = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise FormatError(
                f"has invalid JSON on line {error.lineno}, column {error.colno}: {error.msg}."
            ) from error
        except (ValueError, RecursionError) as error:
            raise FormatError("has JSON with too deep a nesting or too long a number.") from error
        if not isinstance(document, dict | list):
            line_number = text.count("\n", 0, position) + 1
            raise FormatError(f"has a JSON value that is not an object on line {line_number}.")
        yield document


def _unwrap_entries(document: Any, abstract_names: set[str]) -> list[_Entry]:
    """Return the entries of `document`: an entry, an array of them, or an API envelope."""
    while isinstance(document, dict):
        nested_keys = [key for key, value in document.items() if _has_entries(value)]
        if len(document) > 1:
            nested_keys = [key for key in _ENVELOPE_KEYS if key in nested_keys]
        if not nested_keys or any(normalize_name(key) in abstract_names for key in document):
            return [document]
        document = document[nested_keys[0]]
    if not all(entry is None or isinstance(entry, dict) for entry in document):
        raise FormatError("has a JSON array whose elements are not objects.")
    return [entry for entry in document if entry]


def _has_entries(value: Any) -> bool:
    if isinstance(value, list):
        return not value or any(isinstance(element, dict) for element in value)
    return isinstance(value, dict)


def _restore_words(inverted_index: Any) -> list[str]:
    """Order the words of OpenAlex's `inverted_index`, which maps each to its positions."""
    if not isinstance(inverted_index, dict):
        return []
    words_by_position = {
        position: word
        for word, positions in inverted_index.items()
        if isinstance(positions, list)
        for position in positions
        if isinstance(position, int | float)
    }
    return [words_by_position[position] for position in sorted(words_by_position)]


def _get_cell(entry: _Entry, keys: list[str], index: int) -> str:
    value = entry.get(keys[index])
    if isinstance(value, list):
        return "; ".join(filter(None, map(_format_scalar, value)))
    return _format_scalar(value)


def _format_scalar(value: Any) -> str:
    if isinstance(value, dict):
        value = next((value[key] for key in _TEXT_KEYS if key in value), None)
    return "" if value is None or isinstance(value, dict | list) else str(value)
