"""Compilation of a MeSH release into the file that the tagger loads."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from xai_core.errors import InputError, StorageError
from xai_core.text.concepts.compiled_file import Tables, encode_file
from xai_core.text.concepts.sources import Descriptor, read_descriptors
from xai_core.text.concepts.tokens import compute_term_key

_RELEASE_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_MAX_KEY_TOKENS = 10  # longer terms are systematic chemical names
_MAX_ACRONYM_LENGTH = 4


def compile_vocabulary(source_path: Path, output_path: Path) -> int:
    """Compile the MeSH release at `source_path` to `output_path`, and return its descriptor count.

    Args:
        source_path: NLM's descriptor XML or a TSV table, optionally gzipped. The year in its
            file name, as in "desc2027.xml", is recorded as the release.
        output_path: The compiled file. It is replaced only if compilation succeeds.

    Raises:
        InputError: The source is invalid, or `output_path` is the source itself.
        StorageError: `output_path` cannot be written.
    """
    if output_path.resolve() == source_path.resolve():
        raise InputError(f"The output path must differ from the source path; got {output_path}.")
    tables = _build_tables(source_path)
    if not tables.term_keys:
        raise InputError(f"{source_path} has no MeSH descriptors. Use NLM's descYYYY.xml.")
    year_match = _RELEASE_YEAR.search(source_path.name)
    content = encode_file(year_match[0] if year_match else "undated", tables)
    temporary_path = output_path.parent / f"{output_path.name}.partial"
    try:
        temporary_path.write_bytes(content)
        temporary_path.replace(output_path)
    except OSError as error:
        with suppress(OSError):
            temporary_path.unlink()
        raise StorageError(f"Cannot write {output_path}: {error.strerror}.") from error
    return len(tables.descriptor_rows)


def _build_tables(source_path: Path) -> Tables:
    descriptor_rows: list[str] = []
    # Of descriptors that share a key, the least tuple wins: the best term rank, then a disease
    # (Ketosis, not Ketoses), then the shortest name (Phenol, not Phenols). The index is last.
    owners: dict[str, tuple[int, bool, int, int]] = {}
    for index, descriptor in enumerate(read_descriptors(source_path)):
        if not (descriptor.id and descriptor.name):
            raise InputError(f"Descriptor {index + 1} of {source_path} has no ID or no name.")
        descriptor_rows.append(
            "\t".join([descriptor.id, descriptor.name, *descriptor.tree_numbers])
        )
        is_disease = any(number.startswith("C") for number in descriptor.tree_numbers)
        for rank, term in _iter_ranked_terms(descriptor):
            key = compute_term_key(term)
            if key and key.count(" ") < _MAX_KEY_TOKENS:
                priority = (rank, not is_disease, len(descriptor.name), index)
                owners[key] = min(owners.get(key, priority), priority)
    keys = sorted(owners)
    return Tables(descriptor_rows, keys, [str(owners[key][-1]) for key in keys])


def _iter_ranked_terms(descriptor: Descriptor) -> Iterator[tuple[int, str]]:
    """Yield (rank, term) pairs of `descriptor`. Ranks: 0 name, 1 entry term, 2 extra term."""
    yield 0, descriptor.name
    # Extra terms are all lower-case, so a short one is taken to be an acronym.
    extra_terms = [
        term.upper() if len(term) <= _MAX_ACRONYM_LENGTH else term
        for term in descriptor.extra_terms
    ]
    for rank, terms in enumerate([[descriptor.name], descriptor.entry_terms, extra_terms]):
        for term in terms:
            yield rank, " ".join(reversed(term.split(", ")))  # "Fasting, Intermittent"
