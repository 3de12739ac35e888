"""Removal of the copyright notices, licenses and keywords before and after an abstract."""

import re

_MAX_TRAILING_CHARACTERS = 1000  # a longer remainder contains abstract text
_MAX_LEADING_CHARACTERS = 160

_KEYWORDS = (
    *("©", "Ⓒ", "opyright", "COPYRIGHT", "(c)", "(C)", "ights reserved", "ublished by", "icens"),
    *("icenc", "ccess article", "ermissions", "ABSTRACT FROM", "Database Record"),
    *("ords:", "ORDS:"),
)
_YEAR = r"(?:19|20)\d\d"
_SYMBOL = r"(?:[©Ⓒ]|\([cC]\))"
_COPYRIGHT = rf"""
    [©Ⓒ]
  | \([cC]\)\ ?(?:{_YEAR},?\ (?:by\ |the\ )*[A-Z]|(?:The\ )?Author)
  | (?:Crown\ |Article\ )?(?:Copyright|COPYRIGHT):?\ ?
    (?:{_SYMBOL}|\(?{_YEAR}\b|(?:The\ )?Author|of\ .{{1,200}}?\ is\ the\ property\ of
      |(?:by\ )?(?:the\ )?(?:[A-Z][\w.&-]*+,?\ (?:(?:of|for|and|&)\ )?){{1,8}}{_YEAR}\b)
"""
_LICENSE = rf"""
    All\ [Rr]ights\ [Rr]eserved
  | This\ article\ is\ protected\ by\ copyright
  | (?:Published\ {_YEAR}\.\ )?This\ article\ is\ a\ U\.?S\.?\ Government\ work
  | Published\ by\ (?:the\ )?[A-Z]
  | This\ is\ an\ [Oo]pen[- ][Aa]ccess\ article
  | (?:Open\ Access:?\ )?This\ (?:article|work|paper)\ is\ (?:an\ open[- ]access\ article
      |(?:licen[sc]ed|distributed|published|made\ available)\ under)
  | (?:Licen[sc]ed|Distributed|Published)\ under\ (?:an?\ |the\ )?(?:terms|CC|Creative|licen[sc]e)
  | Licensee\ [A-Z] | For\ [Pp]ermissions,
"""
_TRAILING_NOTICE = re.compile(
    rf"""
    (?:(?<=[.!?)\]"\u201d])\ ?|^)[(\[]?(?:{_COPYRIGHT}|{_LICENSE})
  | (?<=[.!?)]\ )(?i:key\ ?words):[^.]{{1,300}}(?:\.?$|\.\ (?:©|Copyright))
    # With no sentence end before it, only a year and a name follow the symbol.
  | \ (?:Copyright\ )?©\ ?{_YEAR},?
    (?:\ (?:[A-Z&]\S*+|of|the|and|by|for|et|al\.|rights|reserved\.?)){{1,20}}$
    """,
    re.VERBOSE,
)
_DATABASE_NOTICE = re.compile(
    r"(?:\([A-Z][a-z]+\) )?\[ABSTRACT FROM [A-Z]+\]|\((?i:PsycInfo) Database Record"
)
_NOTICE_START = re.compile(rf"{_COPYRIGHT}|{_LICENSE}", re.VERBOSE)
_LICENSE_START = re.compile(_LICENSE, re.VERBOSE)
_PROSE_WORD = re.compile(
    r" (?!(?:of|the|and|by|for|on|et|al|behalf|part|under|to|exclusive|licen[sc]e|published"
    r"|all|rights|reserved|authors?)\b)[a-z]+"
)
_NOTICE_END = re.compile(
    r"(?:\b(?:B\.V|S\.A|S\.L\.U)|(?<!\b[A-Z])(?<!\bCo)(?<![©)t] \d{4})|(?<=\(s\) \d{4}))"
    r"\.(?: |$|(?=[A-Z]))"
    r"|\b(?:Ltd|Inc|LLC|GmbH|Authors?)(?= ?[A-Z][a-z]*[: ])(?! [A-Z]\w*\.| Germany)"
)


def remove_notices(abstract: str, left_out: list[str]) -> str:
    """Move the notices at either end of the normalized `abstract` to `left_out`."""
    if not any(map(abstract.__contains__, _KEYWORDS)):
        return abstract
    start = 0
    while _NOTICE_START.match(abstract, start):
        sentence_end = _NOTICE_END.search(abstract, start, start + _MAX_LEADING_CHARACTERS)
        if sentence_end is None:
            break
        sentence = abstract[start : sentence_end.end()]
        if not _LICENSE_START.match(sentence) and len(_PROSE_WORD.findall(sentence)) > 1:
            break  # the notice has no period, and this one ends the abstract's first sentence
        start = len(abstract) - len(abstract[sentence_end.end() :].lstrip())
    if start:
        left_out.append(abstract[:start].strip())
        abstract = abstract[start:]
    notices = (
        _DATABASE_NOTICE.search(abstract),
        _TRAILING_NOTICE.search(abstract, max(0, len(abstract) - _MAX_TRAILING_CHARACTERS)),
    )
    # A notice at index 0 whose end was not found has the abstract itself after it.
    is_short = len(abstract) <= _MAX_LEADING_CHARACTERS
    ends = [notice.start() for notice in notices if notice and (notice.start() or is_short)]
    if not ends:
        return abstract
    left_out.append(abstract[min(ends) :].strip())
    return abstract[: min(ends)].strip()
