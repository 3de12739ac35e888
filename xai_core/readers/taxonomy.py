"""Taxonomies from TOML files."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec

from xai_core.domain.taxonomy import RESERVED_CLASS_KEYS, Category, Scope, Taxonomy
from xai_core.errors import InputError

MAX_TAXONOMY_BYTES = 256 * 1024
MAX_HYPOTHESES = 200
MAX_HYPOTHESIS_CHARACTERS = 1000

_TREE_NUMBER = re.compile(r"[A-Z](?:\d{2}(?:\.\d{3})*)?", re.ASCII)
_BUILT_IN_DIRECTORY = Path(__file__).parents[1] / "data" / "taxonomies"

# A TOML integer stays an int: case IDs hash these values, and 1 and 1.0 serialize differently.
type _Probability = (
    Annotated[int, msgspec.Meta(ge=0, le=1)] | Annotated[float, msgspec.Meta(ge=0, le=1)]
)


class _ScopeTable(msgspec.Struct, forbid_unknown_fields=True):
    hypothesis: str
    threshold: _Probability


class _ClassTable(msgspec.Struct, forbid_unknown_fields=True):
    name: str = ""
    hypotheses: list[str] = []
    catch_all: bool = False
    mesh: list[str] = []


class _TaxonomyTable(msgspec.Struct, forbid_unknown_fields=True):
    classes: dict[str, Any]  # validated one by one, since msgspec's error paths omit dict keys
    name: str | None = None
    template: str = "{}"
    fit_threshold: _Probability = 0.0
    scope: _ScopeTable | None = None


def load_taxonomy(source: str | Path) -> Taxonomy:
    """Load the built-in taxonomy named `source`, or else the TOML file at that path."""
    built_in_paths = {path.stem: path for path in sorted(_BUILT_IN_DIRECTORY.glob("*.toml"))}
    path = built_in_paths.get(str(source), Path(source))
    if not path.is_file():
        raise InputError(
            f"The taxonomy {source} is not a file, nor one of {', '.join(built_in_paths)}."
        )
    try:
        with path.open("rb") as file:
            return parse_taxonomy(str(source), file.read(MAX_TAXONOMY_BYTES + 1))
    except OSError as error:
        raise InputError(f"The taxonomy {source} cannot be read: {error.strerror}.") from error


def parse_taxonomy(name: str, content: bytes) -> Taxonomy:
    """Parse the TOML `content` of the file `name`, whose stem is the default taxonomy name."""
    try:
        if len(content) > MAX_TAXONOMY_BYTES:
            raise ValueError(f"it is over the limit of {MAX_TAXONOMY_BYTES // 1024} KB")
        table = msgspec.convert(tomllib.loads(content.decode("utf-8-sig")), _TaxonomyTable)
        taxonomy = _build_taxonomy(table, default_name=Path(name).stem)
        _validate_taxonomy(taxonomy)
    except UnicodeDecodeError as error:
        raise InputError(f"The taxonomy {name} is not UTF-8 text. Save it as UTF-8.") from error
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        cause = " ".join(str(error).replace("`$.", "`").split())
        raise InputError(f"The taxonomy {name} cannot be used: {cause}.") from error
    return taxonomy


def _build_taxonomy(table: _TaxonomyTable, default_name: str) -> Taxonomy:
    if table.template.count("{}") != 1:
        raise ValueError("'template' must contain {} exactly once")
    return Taxonomy(
        default_name if table.name is None else table.name,
        tuple(_build_category(key, value, table.template) for key, value in table.classes.items()),
        table.fit_threshold,
        Scope(table.scope.hypothesis, table.scope.threshold) if table.scope else None,
    )


def _build_category(key: str, value: Any, template: str) -> Category:
    section = f"[classes.{key}]"
    if not key.strip() or key in RESERVED_CLASS_KEYS:
        raise ValueError(
            f"{section} needs another key: not empty, nor {', '.join(RESERVED_CLASS_KEYS)}"
        )
    try:
        table = msgspec.convert(value, _ClassTable)
    except msgspec.ValidationError as error:
        raise ValueError(f"{error} in {section}") from error
    if not all(phrase.strip() for phrase in table.hypotheses):
        raise ValueError(f"{section} has an empty hypothesis")
    if not table.hypotheses and not table.catch_all:
        raise ValueError(f"{section} needs 'hypotheses', or 'catch_all = true'")
    if invalid := [prefix for prefix in table.mesh if not _TREE_NUMBER.fullmatch(prefix)]:
        raise ValueError(
            f"'mesh' in {section} must list MeSH tree numbers such as C04 or C14.280; "
            f"got {invalid[0]!r}"
        )
    hypotheses = tuple(template.replace("{}", phrase) for phrase in table.hypotheses)
    return Category(key, table.name or key, hypotheses, table.catch_all, tuple(table.mesh))


def _validate_taxonomy(taxonomy: Taxonomy) -> None:
    if not taxonomy.scored_classes or len(taxonomy.classes) < 2:
        raise ValueError("it needs two or more classes, and hypotheses for at least one")
    hypothesis_count = sum(len(category.hypotheses) for category in taxonomy.classes)
    if hypothesis_count > MAX_HYPOTHESES:
        raise ValueError(
            f"it has {hypothesis_count:,} hypotheses, and the limit is {MAX_HYPOTHESES}"
        )
    if max(map(len, taxonomy.output_keys)) > MAX_HYPOTHESIS_CHARACTERS:
        raise ValueError(
            f"a hypothesis is over the limit of {MAX_HYPOTHESIS_CHARACTERS:,} characters"
        )
    if len(taxonomy.classes) - len(taxonomy.scored_classes) > 1:
        raise ValueError("only one class may have no hypotheses")
    if taxonomy.residual_class and not taxonomy.fit_threshold:
        raise ValueError(
            f"'{taxonomy.residual_class.key}' has no hypotheses, so set 'fit_threshold'"
        )
