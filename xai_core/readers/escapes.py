"""The escapes that keep text as text in a spreadsheet, each beside its inverse."""

import re

# A workbook cell is limited to 32,767 characters. The rest of a longer text is in this sheet.
OVERFLOW_SHEET_NAME = "Long cells"
OVERFLOW_HEADER = ("cell", "continuation")

_FORMULA = re.compile(r"'*+\s*+[=+\-@]")
_WORKBOOK_ESCAPE = re.compile(r"_x(?![Dd][89A-Fa-f])([0-9A-Fa-f]{4})_")  # except surrogates
_INVALID_IN_WORKBOOK = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1b]")  # the C0 codes that are not whitespace
_OVERFLOW_MARKER = re.compile(rf" \[continued in the sheet {OVERFLOW_SHEET_NAME}: ([A-Z]+\d+)\]\Z")


def is_formula(text: str) -> bool:
    """Return whether a spreadsheet would evaluate `text`, after any leading apostrophes."""
    return bool(_FORMULA.match(text))


def escape_formula(text: str) -> str:
    """Prefix an apostrophe to `text` if it is a formula."""
    return f"'{text}" if is_formula(text) else text


def unescape_formula(text: str) -> str:
    """Return `text` without the apostrophe that `escape_formula` added."""
    return text.removeprefix("'") if is_formula(text) else text


def escape_control_characters(text: str) -> str:
    """Return `text` with `_xHHHH_` for each control character that would make a file binary."""
    return _CONTROL_CHARACTER.sub(_escape_character, text)


def escape_workbook_text(text: str) -> str:
    """Return `text` with `_xHHHH_` for each character that a workbook's XML would not preserve."""
    return _INVALID_IN_WORKBOOK.sub(_escape_character, text)


def unescape_workbook_text(text: str) -> str:
    """Return `text` with a character for each `_xHHHH_`."""
    if "_x" not in text:
        return text
    return _WORKBOOK_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)


def format_overflow_marker(cell_reference: str) -> str:
    """Return the suffix of a text that continues in the overflow sheet under `cell_reference`."""
    return f" [continued in the sheet {OVERFLOW_SHEET_NAME}: {cell_reference}]"


def restore_overflow(text: str, continuations: dict[str, list[str]]) -> str:
    """Replace the overflow marker of `text` with the entry that it pops from `continuations`."""
    match = _OVERFLOW_MARKER.search(text)
    if match and match[1] in continuations:
        return "".join([text[: match.start()], *continuations.pop(match[1])])
    return text


def _escape_character(match: re.Match[str]) -> str:
    return f"_x{ord(match[0]):04X}_"
