"""Reference labels, mapped from the spellings in a file to the class keys of a taxonomy."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from xai_core.domain.abstract import Abstract
from xai_core.domain.taxonomy import CORPUS_CLASS_KEYS, Taxonomy
from xai_core.errors import InputError
from xai_core.readers.record import format_items, is_missing

_MIN_PREFIX_CHARACTERS = 5

_CORPUS_NAMES = {
    "neoplasms": ("neoplasm",),
    "digestive": ("digestive system diseases", "digestive system"),
    "nervous": ("nervous system diseases", "nervous system"),
    "cardiovascular": ("cardiovascular diseases",),
    "general": ("general pathological conditions",),
}
_CORPUS_KEYS_BY_NAME = {name: key for key, names in _CORPUS_NAMES.items() for name in (key, *names)}
_CORPUS_KEYS_BY_NUMBER = {str(number): key for number, key in enumerate(CORPUS_CLASS_KEYS, 1)}
_SYNONYMS = {
    "neoplasms": "cancer tumor tumour oncology onco neoplasia neoplastic malignancy",
    "digestive": "gi gastro gastrointestinal gastroenterology",
    "nervous": "neuro neurology neurological neurologic cns",
    "cardiovascular": "cv cvd cardio cardiac cardiology heart circulatory",
    "general": "generalpathology generalpathological",
}
_GENERIC_WORD = re.compile(r"\b(?:diseases?|disorders?|conditions?|system|of|the)\b")


@dataclass(frozen=True)
class MappedLabels:
    """Abstracts whose labels are class keys wherever a class was found.

    Attributes:
        abstracts: The abstracts, in their original order. Unmapped labels stay as typed.
        class_keys: The class key of each distinct label that was mapped.
        unmapped_counts: The record count of each other label, most frequent first.
    """

    abstracts: tuple[Abstract, ...]
    class_keys: dict[str, str]
    unmapped_counts: dict[str, int]

    @property
    def warning(self) -> str | None:
        """One sentence that counts the unmapped labels, or None if there are none."""
        if not self.unmapped_counts:
            return None
        counts = (f"{label} ({count:,})" for label, count in self.unmapped_counts.items())
        return f"Labels that match no category, with their record counts: {format_items(counts)}."


def parse_labels(cells: Sequence[str]) -> list[tuple[str, ...]]:
    """Split each of a column's `cells` into labels, and map the corpus's names and numbers to keys.

    A column with any number outside 1 to 5 has another numbering, so no number in it is mapped.
    """
    labels_by_cell = {
        cell: [label.strip() for label in re.split("[;|]", cell) if not is_missing(label)]
        for cell in set(cells)
    }
    spellings = {
        label: _normalize_label(label) for labels in labels_by_cell.values() for label in labels
    }
    numbers = {spelling for spelling in spellings.values() if spelling.lstrip("-").isdecimal()}
    class_keys = dict(_CORPUS_KEYS_BY_NAME)
    if numbers <= _CORPUS_KEYS_BY_NUMBER.keys():
        class_keys |= _CORPUS_KEYS_BY_NUMBER
    parsed_cells = {
        cell: tuple(class_keys.get(spellings[label], label) for label in labels)
        for cell, labels in labels_by_cell.items()
    }
    return [parsed_cells[cell] for cell in cells]


def parse_label_mapping(assignments: Iterable[str]) -> dict[str, str]:
    """Parse `assignments` of the form LABEL=CLASS into the `mapping` that map_labels takes."""
    mapping = {}
    for assignment in assignments:
        label, _, class_name = map(str.strip, assignment.rpartition("="))
        if not label or not class_name:
            raise InputError(f"The label mapping {assignment!r} must have the form LABEL=CLASS.")
        mapping[label] = class_name
    return mapping


def map_labels(
    abstracts: Sequence[Abstract], taxonomy: Taxonomy, mapping: Mapping[str, str] | None = None
) -> MappedLabels:
    """Replace the labels of `abstracts` with class keys of `taxonomy`.

    Args:
        abstracts: Abstracts as a reader returns them.
        taxonomy: A label that names exactly one of its classes is mapped to that class.
        mapping: A class key or name for each label, in any letter case. It takes precedence.

    Raises:
        InputError: A value of `mapping` is not a class of `taxonomy`.
    """
    class_index = _ClassIndex(taxonomy)
    user_keys = {}
    for label, class_name in (mapping or {}).items():
        if (class_key := class_index.find_key(class_name)) is None:
            raise InputError(
                f"The label {label!r} is mapped to {class_name!r}, which is not one of the classes "
                f"{', '.join(taxonomy.classes_by_key)}."
            )
        user_keys[_normalize_label(label)] = class_key
    for label, class_key in list(user_keys.items()):
        user_keys.setdefault(_get_corpus_key(label), class_key)  # parse_labels has replaced it
    record_counts = Counter(
        label for abstract in abstracts for label in dict.fromkeys(abstract.true_labels)
    )
    class_keys, unmapped_counts = {}, {}
    for label, record_count in record_counts.most_common():
        if class_key := user_keys.get(_normalize_label(label)) or class_index.find_key(label):
            class_keys[label] = class_key
        else:
            unmapped_counts[label] = record_count
    mapped_abstracts = []
    for abstract in abstracts:
        labels = tuple(class_keys.get(label, label) for label in abstract.true_labels)
        is_unchanged = labels == abstract.true_labels
        mapped_abstracts.append(abstract if is_unchanged else replace(abstract, true_labels=labels))
    return MappedLabels(tuple(mapped_abstracts), class_keys, unmapped_counts)


class _ClassIndex:
    """The class keys of a taxonomy, by exact name, by stem and by synonym."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._keys_by_name: dict[str, set[str]] = {}
        self._keys_by_stem: dict[str, set[str]] = {}
        self._keys_by_synonym: dict[str, set[str]] = {}
        self._class_keys = taxonomy.classes_by_key.keys()
        for category in taxonomy.classes:
            for name in map(_normalize_label, (category.key, category.name)):
                self._keys_by_stem.setdefault(_stem_label(name), set()).add(category.key)
                for spelling in (name, _get_corpus_key(name)):
                    self._keys_by_name.setdefault(spelling, set()).add(category.key)
                synonyms = _SYNONYMS.get(_CORPUS_KEYS_BY_NAME.get(name, ""), "").split()
                for synonym in map(_stem_label, synonyms):
                    self._keys_by_synonym.setdefault(synonym, set()).add(category.key)

    def find_key(self, label: str) -> str | None:
        """Return the key of the class that `label` names, or None if none or several match."""
        if label in self._class_keys:
            return label
        name = _normalize_label(label)
        stem = _stem_label(name)
        keys = self._keys_by_name.get(name, set())
        if stem and not keys:
            keys = self._keys_by_stem.get(stem) or self._keys_by_synonym.get(stem, set())
        if not keys and len(stem) >= _MIN_PREFIX_CHARACTERS:
            keys = set().union(
                *(matches for full, matches in self._keys_by_stem.items() if full.startswith(stem))
            )
        return next(iter(keys)) if len(keys) == 1 else None


def _normalize_label(label: str) -> str:
    """Case-fold `label`, collapse its whitespace, and drop the ".0" that spreadsheets append."""
    words = unicodedata.normalize("NFKC", label).replace("_", " ").casefold().split()
    return re.sub(r"(?<=\d)(?:[.,]0+)?(?:e\+0+)?$", "", " ".join(words))


def _get_corpus_key(name: str) -> str:
    return _CORPUS_KEYS_BY_NAME.get(name) or _CORPUS_KEYS_BY_NUMBER.get(name, name)


def _stem_label(name: str) -> str:
    """Drop generic words, separators between letters and a plural ending from `name`."""
    stem = re.sub(r"(?<=[^\W\d])[ ./-]+(?=[^\W\d]|$)", "", _GENERIC_WORD.sub("", name).strip())
    return stem.removesuffix("s") if len(stem) > 4 else stem
