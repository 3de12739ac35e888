"""Negation scopes, after NegEx (Chapman et al., 2001), with triggers for research abstracts."""

import re
from collections.abc import Iterator

from xai_core.text.sentences import find_sentence_spans

_FINDING_VERB = (
    "(?:ha(?:ve|d|s)|develop(?:ed)?|show(?:ed|n)?|reveal(?:ed)?|experienced?|demonstrated?|"
    "exhibit(?:ed)?|suffer(?:ed)?|receive[ds]?|required?|undergo|underwent|cause[ds]?|"
    "detect(?:ed)?|find|found|observed?)"
)
# A pseudo-negation contains a trigger, but denies a relation or nothing. It is tried first.
_PRE_TRIGGER = re.compile(
    rf"""\b(?:
        (?P<pseudo>
            with\ (?:and|or|versus|vs\.?)\ (?:those\ )?without | presence\ (?:or|and)\ absence\ of
          | (?:no|without)\ (?:[\w-]+\ ){{0,2}}?
            (?:change|difference|increase|decrease|reduction|improvement|effect|correlation
              |association|relation(?:ship)?|influence|impact|benefit|advantage|role|doubt)s?
          | no\ (?:longer|more|less|fewer|greater|better|worse|different|matter)
          | neither\ of | without\ (?:\w+ly\ )?(?:affect|alter|chang|compromis|increas|reduc)ing
        )
      | no(?!-) | without | neither | nor | absence\ of | lack\ of | (?:free|devoid)\ (?:of|from)
      | negative\ for | den(?:y|ies|ied) | ruled\ out(?=\ \w)
      | (?:not|never|fail(?:s|ed)?\ to|\w+n['’]t)\ {_FINDING_VERB}
      | (?:none|no\ (?:patient|subject|case|child|one)s?)
        (?:\ of(?:\ (?!who)\w+){{1,4}}?)?\ {_FINDING_VERB}
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)
_POST_TRIGGER = re.compile(
    r"""\b(?<!and\ )(?:
        (?:was|were|is|are|(?:has|have|had)\ been|(?:can|could)\ be)
        \ (?:absent|negative|excluded|ruled\ out)
      | (?:(?:was|were|is|are)\ (?:not|never)|(?:could|can)\ ?not\ be|ha(?:s|ve|d)\ not\ been)
        \ (?:seen|observed|found|detected|present|identified|noted|demonstrated|encountered|evident)
      | (?:did|does|do)\ not\ (?:occur|develop|recur) | never\ (?:occurred|developed|recurred)
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)
_SCOPE_END = re.compile(
    r"""[;:()\[\]] | ,\ and\ (?:the|an?|\d)\b | \band\ (?:the|an?|\d+|all|one|two|three)\b
    | (?<![\w-])(?:
        but|however|although|though|yet|except|despite|whereas|while|because|since|apart|other\ than
      | who|whom|whose|which|that|when|where|if|unless|than|versus|vs|compared|as
      | is|are|was|were|be|been|has|have|had|do|does|did|can|could|may|might|will|would|should
      | occur(?:s|red)?|developed|underwent|received|showed|revealed|presented|died|remain(?:s|ed)?
      | affected|altered|influenced|prevented|produced|resulted
      | in|on|at|with|within|after|before|during|following|for|from|by|to|among|between|due|using
    )(?![\w-])""",
    re.VERBOSE | re.IGNORECASE,
)
# The object of one of these is not the subject of a later trigger: "pain after surgery was absent".
_MODIFIER_PREPOSITIONS = frozenset(["with", "in", "after", "during", "despite", "on", "by"])
_CONJUNCTION = re.compile(r"\b(?:or|nor|and)\b")
_MAX_ITEM_WORDS = 6  # per item of a negated list
_LIST_SEPARATOR = re.compile(r",|\b(?:or|nor|and)\b")
_WORD = re.compile(r"\S+")
_NEGATING_SUFFIX = re.compile(r"-(?:free|negative)\b(?! survival)| free\b(?! \w)")
_PARENTHESIZED_WORD = re.compile(r"\([^\s()]+\)")
_MAX_SCOPE_LENGTH = 300  # characters


def find_negation_scopes(text: str) -> list[tuple[int, int]]:
    """Return the (start, end) of each span of `text` whose concepts the text denies."""
    sentence_spans = find_sentence_spans(text)
    # A parenthesis ends a scope, unless it holds one word, such as "(MI)".
    text = _PARENTHESIZED_WORD.sub(lambda match: " " * len(match[0]), text)
    return [
        scope
        for start, end in sentence_spans
        for scope in (*_iter_pre_scopes(text, start, end), *_iter_post_scopes(text, start, end))
    ]


def has_negating_affix(text: str, start: int, end: int) -> bool:
    """Return whether `text[start:end]` is part of a compound such as "pain-free" or "non-ulcer"."""
    return text.endswith(("non-", "Non-"), 0, start) or bool(_NEGATING_SUFFIX.match(text, end))


def _iter_pre_scopes(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for trigger in _PRE_TRIGGER.finditer(text, start, end):
        if trigger["pseudo"] or (trigger[0] == "NO" and not text[start:end].isupper()):
            continue  # "NO" is nitric oxide
        limit = min(end, trigger.end() + _MAX_SCOPE_LENGTH)
        if terminator := _SCOPE_END.search(text, trigger.end(), limit):
            limit = terminator.start()
        yield trigger.end(), _find_list_end(text, trigger.end(), limit)


def _find_list_end(text: str, start: int, limit: int) -> int:
    """Return the end of the phrase or the list ("a, b or c") that begins `text[start:limit]`."""
    for separator in [*_LIST_SEPARATOR.finditer(text, start, limit), None]:
        item_end = separator.start() if separator else limit
        words = list(_WORD.finditer(text, start, item_end))
        if len(words) > _MAX_ITEM_WORDS:
            return words[_MAX_ITEM_WORDS - 1].end()
        if not separator or (
            separator[0] == "," and not _CONJUNCTION.search(text, item_end, limit)
        ):
            return item_end
        start = separator.end()
    return limit


def _iter_post_scopes(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for trigger in _POST_TRIGGER.finditer(text, start, end):
        scope_start = max(start, trigger.start() - _MAX_SCOPE_LENGTH)
        if terminators := list(_SCOPE_END.finditer(text, scope_start, trigger.start())):
            scope_start = terminators[-1].end()
            if terminators[-1][0].lower() in _MODIFIER_PREPOSITIONS:
                scope_start = text.find(",", scope_start, trigger.start()) + 1
                if not scope_start:
                    continue
        # A comma with no conjunction after it ends an introductory phrase, not a list item.
        comma_index = text.rfind(",", scope_start, trigger.start())
        if comma_index >= 0 and not _CONJUNCTION.search(text, comma_index, trigger.start()):
            scope_start = comma_index
        yield scope_start, trigger.start()
