"""The MeSH vocabulary in use: the bundled release, or the file that XAI_AUDIT_MESH names."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

from xai_core.settings import get_mesh_path
from xai_core.text.concepts.compiled_file import Header, Tables, read_header, read_tables

# Increment whenever the tagger's output changes for some text: caches and risk models depend on it.
RULES_VERSION = 2
DATA_DIRECTORY = Path(__file__).parents[2] / "data" / "mesh"
BUNDLED_PATH = DATA_DIRECTORY / "mesh2024.lexicon"

_CREDIT_TEMPLATE = (
    "Concepts are from Medical Subject Headings (MeSH) {release}, courtesy of the U.S. National "
    "Library of Medicine (NLM). This release may not be current, and NLM does not endorse this "
    "product."
)
MESH_CREDIT = _CREDIT_TEMPLATE.format(release="2024")  # of the bundled release

# MeSH has no descriptor for a top-level category.
_CATEGORY_NAMES = {
    "A": "Anatomy",
    "B": "Organisms",
    "C": "Diseases",
    "D": "Chemicals and Drugs",
    "E": "Analytical, Diagnostic and Therapeutic Techniques, and Equipment",
    "F": "Psychiatry and Psychology",
    "G": "Phenomena and Processes",
}


@dataclass(frozen=True, slots=True)
class Concept:
    """A MeSH descriptor, such as "D020521", "Stroke", with its positions in the MeSH tree."""

    id: str
    name: str
    tree_numbers: tuple[str, ...]

    @property
    def url(self) -> str:
        """The descriptor's entry in NLM's MeSH browser."""
        return f"https://meshb.nlm.nih.gov/record/ui?ui={self.id}"


class Vocabulary:
    """Lookups in the `tables` of a compiled release. A row is parsed only when it is requested."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def find_term(self, key: str) -> tuple[Concept | None, bool]:
        """Return the concept of the term `key`, and whether a longer term starts with `key`."""
        keys, concept = self._tables.term_keys, None
        index = bisect_left(keys, key)
        if index < len(keys) and keys[index] == key:
            row_index = int(self._tables.descriptor_indices[index])
            concept = _parse_row(self._tables.descriptor_rows[row_index])
            index += 1
        # A space sorts before every character of a token, so the longer terms follow directly.
        return concept, index < len(keys) and keys[index].startswith(key + " ")

    @cached_property
    def branch_names(self) -> dict[str, str]:
        """The name of the descriptor at each tree number."""
        rows = (row.split("\t") for row in self._tables.descriptor_rows)
        return {number: name for _, name, *tree_numbers in rows for number in tree_numbers}


def get_vocabulary_path() -> Path:
    """Return the path of the compiled file in use."""
    return get_mesh_path() or BUNDLED_PATH


@lru_cache(maxsize=2)
def load_vocabulary(path: Path) -> Vocabulary:
    """Return the vocabulary in the compiled file at `path`, which is read once per process."""
    return Vocabulary(read_tables(path))


def get_vocabulary_version() -> str:
    """Return an identifier of the MeSH data and the tagging rules, from the file's header alone."""
    header = _load_header(get_vocabulary_path())
    return f"mesh{header.release}-{header.digest[:8]}-rules{RULES_VERSION}"


def get_mesh_credit() -> str:
    """Return the credit that NLM requires, for the release in use."""
    return _CREDIT_TEMPLATE.format(release=_load_header(get_vocabulary_path()).release)


def find_branch_name(prefix: str) -> str | None:
    """Return the name of the branch `prefix`, such as "C04" or "C04.588", or None if unknown."""
    if prefix in _CATEGORY_NAMES:
        return _CATEGORY_NAMES[prefix]
    return load_vocabulary(get_vocabulary_path()).branch_names.get(prefix)


@cache
def _load_header(path: Path) -> Header:
    return read_header(path)


def _parse_row(row: str) -> Concept:
    descriptor_id, name, *tree_numbers = row.split("\t")
    return Concept(descriptor_id, name, tuple(tree_numbers))
