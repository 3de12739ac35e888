"""A workbook's numbers and dates as their number formats display them.

A format that depends on the reader's locale gives an ISO date. One that is not supported, such as
a fraction or a condition, gives the unformatted number.
"""

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from math import isfinite

lazy from openpyxl.styles.numbers import BUILTIN_FORMATS
lazy from openpyxl.utils.datetime import from_excel

GENERAL_FORMAT = "General"

_MAX_FORMAT_CHARACTERS = 255  # Excel's own limit
_LOCALE_FORMATS = dict.fromkeys([14, *range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd") | {
    22: "yyyy-mm-dd hh:mm"
}
_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|y+|m+|d+|h+|s+|[0#?.][0#?,.]*(?:e[+-]0+)?|.',
    re.IGNORECASE,
)
_DATE_TOKEN = re.compile(r"y+|m+|d+|h+|s+|\[(?:h+|m+|s+)\]", re.IGNORECASE)
_NUMBER_TOKEN = re.compile(r"([0#?,]*?)(?:\.([0#?]*))?(,*)(?:[eE][+-](0+))?")
_ELAPSED_SECONDS = {"h": 3600, "m": 60, "s": 1}
_DECIMAL_CONTEXT = Context(prec=1000, rounding=ROUND_HALF_UP)


def get_format_code(format_id: int, custom_codes: dict[int, str]) -> str:
    """Return the code of the number format `format_id`: built in, or among `custom_codes`."""
    code = _LOCALE_FORMATS.get(format_id) or custom_codes.get(format_id)
    return code or str(BUILTIN_FORMATS.get(format_id, GENERAL_FORMAT))


def format_number(value: float, format_code: str, epoch: datetime) -> str:
    """Return `value` as `format_code` displays it. A date is a number of days from `epoch`."""
    general_text = str(value) if isinstance(value, int) else f"{value:.15g}"
    if format_code == GENERAL_FORMAT or len(format_code) > _MAX_FORMAT_CHARACTERS:
        return general_text
    sections = _split_sections(format_code)
    index = 1 if value < 0 else 2 if value == 0 else 0
    has_own_section = index < len(sections)
    tokens = sections[index if has_own_section else 0]
    try:
        if not isfinite(value) or any(token.startswith(("[<", "[>", "[=")) for token in tokens):
            return general_text
        if any(map(_DATE_TOKEN.fullmatch, tokens)):
            return _format_date(value, tokens, epoch)
        text = _format_decimal(general_text.removeprefix("-"), tokens).strip()
    except ArithmeticError, ValueError:
        return general_text
    return (f"-{text}" if value < 0 and not has_own_section else text) or general_text


@lru_cache(maxsize=256)
def _split_sections(format_code: str) -> list[list[str]]:
    """Return the tokens for positive numbers, and then any for negative numbers and zero."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(format_code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return [tokens for tokens in sections if tokens != ["@"]] or [["@"]]


def _format_literal(token: str) -> str:
    if token.startswith("[$"):  # a currency symbol and a locale
        return token[2:-1].partition("-")[0]
    if token.startswith(("[", "_", "*")):  # a color, or padding
        return ""
    return token[1:] if token.startswith("\\") else token.strip('"')


def _format_decimal(magnitude: str, tokens: list[str]) -> str:
    patterns = [token for token in tokens if token[0] in "0#?." and token != "."]
    if len(patterns) > 1:
        raise ValueError("A fraction or a digit template is not supported.")
    replacements = {"@": magnitude, "general": magnitude}
    for pattern in patterns:
        number = Decimal(magnitude).scaleb(2 * tokens.count("%"), _DECIMAL_CONTEXT)
        replacements[pattern.lower()] = _format_digits(number, pattern)
    return "".join(replacements.get(token.lower(), _format_literal(token)) for token in tokens)


def _format_digits(number: Decimal, pattern: str) -> str:
    if not (match := _NUMBER_TOKEN.fullmatch(pattern)):
        raise ValueError(f"The digit pattern {pattern} is not supported.")
    integer_pattern, fraction_pattern, scale_commas, exponent_pattern = match.groups("")
    if exponent_pattern:
        return f"{float(number):.{len(fraction_pattern)}E}"
    number = number.scaleb(-3 * len(scale_commas), _DECIMAL_CONTEXT)
    number = number.quantize(Decimal(1).scaleb(-len(fraction_pattern)), context=_DECIMAL_CONTEXT)
    integer, _, fraction = f"{number:{',' if ',' in integer_pattern else ''}f}".partition(".")
    integer = integer.lstrip("0").zfill(integer_pattern.count("0"))
    fraction = fraction.rstrip("0").ljust(fraction_pattern.count("0"), "0")
    return f"{integer}.{fraction}" if fraction else integer


def _format_date(days: float, tokens: list[str], epoch: datetime) -> str:
    if days < 0:
        raise ValueError(f"A date cannot be negative; got {days}.")
    codes = [token.lower() for token in tokens]
    fraction_code = next((code for code in codes if code.startswith(".0")), "")
    whole_days, seconds = divmod(round(days * 86_400, max(len(fraction_code) - 1, 0)), 86_400)
    time = (from_excel(whole_days, epoch) if whole_days else epoch) + timedelta(seconds=seconds)
    hour = (time.hour % 12 or 12) if "am/pm" in codes else time.hour
    values = {
        **{"yy": f"{time:%y}", "yyyy": f"{time:%Y}", "am/pm": "AM" if time.hour < 12 else "PM"},
        **{"mmm": f"{time:%b}", "mmmm": f"{time:%B}", "mmmmm": f"{time:%B}"[0]},
        **{"ddd": f"{time:%a}", "dddd": f"{time:%A}"},
        fraction_code: f".{time:%f}"[: len(fraction_code)],
    }
    units = {index: code.strip("[]")[0] for index, code in enumerate(codes) if _is_date_code(code)}
    unit_sequence = ["", *units.values(), ""]
    parts = [values.get(token.lower(), _format_literal(token)) for token in tokens]
    for position, (index, unit) in enumerate(units.items(), start=1):
        code = codes[index]
        if code.startswith("["):
            elapsed_count = int(whole_days * 86_400 + seconds) // _ELAPSED_SECONDS[unit]
            parts[index] = str(elapsed_count).zfill(len(code) - 2)
        elif code not in values:
            is_minute = unit_sequence[position - 1] == "h" or unit_sequence[position + 1] == "s"
            number = {
                **{"y": time.year, "d": time.day, "h": hour, "s": time.second},
                "m": time.minute if is_minute else time.month,
            }[unit]
            parts[index] = str(number).zfill(len(code))
    return "".join(parts)


def _is_date_code(code: str) -> bool:
    return bool(_DATE_TOKEN.fullmatch(code))
