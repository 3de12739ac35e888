"""Classes, and the classifier outputs that score them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

NO_CATEGORY_NAME = "No category fits"

# Verdicts that a reviewer gives in place of a class key, so no class may use one as its key.
NO_LABEL, AMBIGUOUS, ESCALATE = RESERVED_CLASS_KEYS = ("none", "ambiguous", "escalate")

# The classes of the Medical Abstracts corpus, in the order in which it numbers them from 1.
CORPUS_CLASS_KEYS = ("neoplasms", "digestive", "nervous", "cardiovascular", "general")


@dataclass(frozen=True)
class Category:
    """A class, whose score is the mean of the classifier's outputs for its `hypotheses`.

    A `catch_all` class with no hypotheses is the residual class, which has no score.

    `mesh` holds the MeSH tree-number prefixes of the class's concepts. It changes no classifier
    output, so it is no part of the class's identity or of a case ID.
    """

    key: str
    name: str
    hypotheses: tuple[str, ...]
    catch_all: bool = False
    mesh: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Scope:
    """A text whose output for `hypothesis` is below `threshold` gets no label."""

    hypothesis: str
    threshold: float


@dataclass(frozen=True)
class Taxonomy:
    """A named set of `classes`. A top score below `fit_threshold` means that no class fits."""

    name: str
    classes: tuple[Category, ...]
    fit_threshold: float = 0.0
    scope: Scope | None = None

    def __getitem__(self, key: str) -> Category:
        return self.classes_by_key[key]

    def get_display_name(self, label: str | None) -> str:
        """Return the name of the class with key `label`, or NO_CATEGORY_NAME for None."""
        return NO_CATEGORY_NAME if label is None else self[label].name

    def find_concept_classes(self, tree_numbers: Iterable[str]) -> tuple[str, ...]:
        """Return the keys of the classes whose `mesh` prefixes cover one of `tree_numbers`."""
        numbers = tuple(tree_numbers)
        return tuple(
            key
            for key, prefixes in self.mesh_prefixes.items()
            if any(number.startswith(prefixes) for number in numbers)
        )

    def attach_prefixes(self, prefixes: Mapping[str, Sequence[str]]) -> Taxonomy:
        """Return a copy whose classes have the MeSH `prefixes`, which are by class key."""
        classes = (
            replace(entry, mesh=tuple(prefixes.get(entry.key, ()))) for entry in self.classes
        )
        return replace(self, classes=tuple(classes))

    @cached_property
    def mesh_prefixes(self) -> dict[str, tuple[str, ...]]:
        """The prefixes of each class that has any."""
        return {category.key: category.mesh for category in self.classes if category.mesh}

    @cached_property
    def classes_by_key(self) -> dict[str, Category]:
        return {category.key: category for category in self.classes}

    @cached_property
    def scored_classes(self) -> tuple[Category, ...]:
        return tuple(category for category in self.classes if category.hypotheses)

    @cached_property
    def residual_class(self) -> Category | None:
        return next((category for category in self.classes if not category.hypotheses), None)

    @cached_property
    def output_keys(self) -> tuple[str, ...]:
        """Every classifier output that a prediction needs, sorted, so class order is irrelevant."""
        keys = {hypothesis for category in self.classes for hypothesis in category.hypotheses}
        return tuple(sorted(keys | ({self.scope.hypothesis} if self.scope else set())))
