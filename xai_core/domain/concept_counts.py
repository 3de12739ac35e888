"""A text's MeSH mentions, reduced to the counts that the error risk reads."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from xai_core.domain.taxonomy import Taxonomy
from xai_core.hashing import compute_digest
lazy from xai_core.text.concepts.tagger import tag_concepts
lazy from xai_core.text.concepts.vocabulary import get_vocabulary_version
lazy from xai_core.text.sentences import find_sentence_spans

# The structs are stored as JSON arrays. Raise this if a field's position or meaning changes.
_LAYOUT_VERSION = 1
_DISEASE_PREFIXES = ("C", "F03")  # MeSH's Diseases and Mental Disorders


class ClassCounts(Struct, frozen=True, array_like=True):
    """The mentions under one class's `mesh` prefixes.

    A `title_` field counts the first sentence, and a `body_` field the other sentences.

    Attributes:
        title_diseases, body_diseases: Disease mentions, including the negated ones.
        title_exclusive, body_exclusive: The disease mentions whose concept is in no other disease
            branch, apart from those of a catch-all class.
        title_others, body_others: Mentions that are not of a disease, such as anatomy.
        negated_diseases: The disease mentions that are negated.
        distinct_diseases: The number of distinct disease concepts.
    """

    title_diseases: int = 0
    body_diseases: int = 0
    title_exclusive: int = 0
    body_exclusive: int = 0
    title_others: int = 0
    body_others: int = 0
    negated_diseases: int = 0
    distinct_diseases: int = 0

    @property
    def disease_count(self) -> int:
        return self.title_diseases + self.body_diseases

    @property
    def other_count(self) -> int:
        return self.title_others + self.body_others


class ConceptCounts(Struct, frozen=True, array_like=True):
    """The mention counts of one text. They identify no concept.

    Attributes:
        title_diseases, body_diseases: All disease mentions, in the first and the other sentences.
        title_unclassified, body_unclassified: The disease mentions that belong to no class.
        negated_diseases: The disease mentions that are negated.
        mention_count: All mentions, of diseases or not.
        classes: One entry for each class, in the order of the sorted class keys. Empty if no class
            has `mesh` prefixes.
    """

    title_diseases: int = 0
    body_diseases: int = 0
    title_unclassified: int = 0
    body_unclassified: int = 0
    negated_diseases: int = 0
    mention_count: int = 0
    classes: tuple[ClassCounts, ...] = ()

    @property
    def disease_count(self) -> int:
        return self.title_diseases + self.body_diseases

    def get_class_counts(self, taxonomy: Taxonomy) -> dict[str, ClassCounts]:
        """Return the counts by class key of `taxonomy`; zeros if they are for other classes."""
        class_keys = sorted(taxonomy.classes_by_key)
        if len(class_keys) != len(self.classes):
            return dict.fromkeys(class_keys, ClassCounts())
        return dict(zip(class_keys, self.classes, strict=True))


def count_concepts(text: str, taxonomy: Taxonomy) -> ConceptCounts:
    """Count the MeSH mentions in `text`, in total and for each class of `taxonomy`."""
    sentence_spans = find_sentence_spans(text)
    title_end = sentence_spans[0][1] if sentence_spans else 0
    mentions = tag_concepts(text)
    totals = Counter(mention_count=len(mentions))
    class_totals = {key: Counter[str]() for key in sorted(taxonomy.classes_by_key)}
    seen_concept_ids: set[str] = set()
    for mention in mentions:
        section = "title" if mention.start < title_end else "body"
        tree_numbers = mention.concept.tree_numbers
        class_keys = taxonomy.find_concept_classes(tree_numbers)
        disease_numbers = [
            number for number in tree_numbers if number.startswith(_DISEASE_PREFIXES)
        ]
        if not disease_numbers:
            for key in class_keys:
                class_totals[key][f"{section}_others"] += 1
            continue
        fields = [f"{section}_diseases", *(["negated_diseases"] if mention.is_negated else [])]
        totals.update(fields if class_keys else [*fields, f"{section}_unclassified"])
        if mention.concept.id not in seen_concept_ids:
            seen_concept_ids.add(mention.concept.id)
            fields.append("distinct_diseases")
        for key in class_keys:
            class_totals[key].update(fields)
            if _is_exclusive(disease_numbers, key, taxonomy):
                class_totals[key][f"{section}_exclusive"] += 1
    has_prefixes = any(category.mesh for category in taxonomy.classes)
    classes = [ClassCounts(**counts) for counts in class_totals.values()] if has_prefixes else []
    return ConceptCounts(**totals, classes=tuple(classes))


def get_counts_key(taxonomy: Taxonomy) -> str:
    """Return a digest of everything but the text that `count_concepts` uses for `taxonomy`."""
    # Category equality ignores `mesh`, so the taxonomy itself cannot be the cache key.
    classes = tuple(
        (category.key, category.mesh, category.catch_all) for category in taxonomy.classes
    )
    return _compute_counts_key(classes, get_vocabulary_version())


@lru_cache(maxsize=32)
def _compute_counts_key(
    classes: tuple[tuple[str, tuple[str, ...], bool], ...], vocabulary_version: str
) -> str:
    entries = sorted((key, sorted(prefixes), catch_all) for key, prefixes, catch_all in classes)
    return compute_digest(entries, vocabulary_version, _LAYOUT_VERSION)[:16]


def _is_exclusive(disease_numbers: Sequence[str], class_key: str, taxonomy: Taxonomy) -> bool:
    prefixes = tuple(
        prefix
        for category in taxonomy.classes
        if category.key == class_key or category.catch_all
        for prefix in category.mesh
    )
    return all(number.startswith(prefixes) for number in disease_numbers)
