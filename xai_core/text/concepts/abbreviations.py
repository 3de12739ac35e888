"""Detection (Schwartz and Hearst, 2003) and expansion of the abbreviations that a text defines."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

from xai_core.text.concepts.tokens import Token

# "(MI)", "[MI]", or the start of "(MI; n = 12)".
_SHORT_FORM = re.compile(r"[(\[]([^\W_][\w/+-]{1,9})(?:[)\]]|(?=[;,] ))")
_CLAUSE_PUNCTUATION = frozenset(".;:()[]?!")
_get_start = attrgetter("start")


@dataclass(frozen=True, slots=True)
class Definition:
    """The definition of `short_form` as `long_form`, by the parenthesis at `start` to `end`."""

    short_form: str
    long_form: tuple[Token, ...]
    start: int
    end: int


def find_definitions(text: str, tokens: Sequence[Token]) -> list[Definition]:
    """Return the definitions of the form "long form (LF)" in `text`, whose tokens are `tokens`."""
    definitions = []
    for match in _SHORT_FORM.finditer(text):
        short_form = match[1]
        if short_form == short_form.lower() or short_form in ("II", "III"):
            continue
        if short_form.endswith("s") and len(short_form) > 2 and short_form[-2].isupper():
            short_form = short_form[:-1]
        end_index = bisect_left(tokens, match.start(), key=_get_start)
        max_word_count = min(len(short_form) + 5, len(short_form) * 2)
        candidates = tokens[max(0, end_index - max_word_count) : end_index]
        if long_form := _find_long_form(short_form, candidates):
            span = match.span() if match[0].endswith((")", "]")) else match.span(1)
            definitions.append(Definition(short_form, long_form, *span))
    return definitions


def expand_abbreviations(
    text: str, tokens: Sequence[Token], definitions: Sequence[Definition]
) -> Iterator[Token]:
    """Yield `tokens` of `text` with each short form of `definitions` replaced by its long form.

    The substituted tokens all have the short form's offsets. The defining parentheses are
    omitted, so that "magnetic resonance (MR) imaging" is one term.
    """
    long_forms = {definition.short_form: definition.long_form for definition in definitions}
    short_forms = tuple(sorted(long_forms, key=len, reverse=True))
    definition_ends = {definition.start: definition.end for definition in definitions}
    position = 0
    for token in tokens:
        position = definition_ends.get(token.start, position)
        if token.start < position:
            continue
        if text.startswith(short_forms, token.start) and (
            match := _match_short_form(text, token.start, short_forms)
        ):
            short_form, position = match
            for word in long_forms[short_form]:
                yield Token(word.key, word.text, token.start, position)
        else:
            yield token


def _match_short_form(text: str, start: int, short_forms: Sequence[str]) -> tuple[str, int] | None:
    """Return the first of `short_forms` that is a whole word at `start`, and the word's end."""
    for short_form in short_forms:
        for spelling in (short_form, f"{short_form}s"):
            end = start + len(spelling)
            if text.startswith(spelling, start) and not text[end : end + 1].isalnum():
                return short_form, end
    return None


def _find_long_form(short_form: str, candidates: Sequence[Token]) -> tuple[Token, ...]:
    """Return the shortest suffix of `candidates` that has the letters of `short_form` in order."""
    letters = [character for character in short_form.lower() if character.isalnum()]
    words = [token.text.lower() for token in candidates]
    for index in reversed(range(len(candidates))):
        if words[index] in _CLAUSE_PUNCTUATION or candidates[index].text == short_form:
            break
        characters = iter("".join(words[index:]))
        if words[index][0] == letters[0] and all(letter in characters for letter in letters):
            # Initials take precedence: "AA" is "aortic aneurysm", although "aneurysm" is shorter.
            initials = [word[0] for word in words[-len(letters) :]]
            return tuple(candidates[-len(letters) :] if initials == letters else candidates[index:])
    return ()
