"""The concept segmenter."""

from xai_core.text.concepts.abbreviations import find_definitions
from xai_core.text.concepts.tagger import tag_concepts
from xai_core.text.concepts.tokens import tokenize_text
from xai_core.text.features import FeatureSet, Occurrence


def segment_concepts(text: str) -> FeatureSet:
    """Return one feature for each descriptor that `text` mentions; there may be none.

    Each mention is one occurrence. That of "myocardial infarction (MI)" includes the parenthesis,
    so that deleting the concept leaves no abbreviation of it.
    """
    definition_ends = {
        definition.long_form[-1].end: definition.end
        for definition in find_definitions(text, tokenize_text(text))
        if text[definition.start] in "(["
    }
    indices: dict[str, int] = {}
    occurrences = tuple(
        Occurrence(
            indices.setdefault(mention.concept.name, len(indices)),
            mention.start,
            definition_ends.get(mention.end, mention.end),
        )
        for mention in tag_concepts(text)
    )
    names = tuple(indices)
    return FeatureSet(
        text=text, unit="concept", names=names, display_names=names, occurrences=occurrences
    )
