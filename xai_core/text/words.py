"""The word segmenter."""

import regex

from xai_core.text.features import FeatureSet, Occurrence

WORD_PATTERN = regex.compile(
    r"""
    (?: (?<![\w.]) \. (?=\d) )?                   # .05
    [\p{L}\p{N}] [\p{L}\p{N}\p{M}]*
    (?:
        (?: [-\u2010\u2011]                       # HPV-18
          | (?<=\p{L}) ['\u2019] (?=\p{L})        # Crohn's
          | (?<=\d) [.\u00b7] (?=\d)              # 0.05
          | (?<=\d) , (?=\d{3}(?!\d))             # 50,000
        )
        [\p{L}\p{N}] [\p{L}\p{N}\p{M}]*
    )*
    """,
    regex.VERBOSE,
)


def segment_words(text: str) -> FeatureSet:
    """Return one feature for each distinct case-folded word of `text`."""
    indices: dict[str, int] = {}
    display_names: list[str] = []
    occurrences = []
    for match in WORD_PATTERN.finditer(text):
        index = indices.setdefault(match[0].casefold(), len(indices))
        if index == len(display_names):
            display_names.append(match[0])
        occurrences.append(Occurrence(index, *match.span()))
    return FeatureSet(
        text=text,
        unit="word",
        names=tuple(indices),
        display_names=tuple(display_names),
        occurrences=tuple(occurrences),
    )
