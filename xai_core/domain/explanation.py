"""The result of one attribution method, and the consensus of several."""

from collections.abc import Mapping
from functools import cached_property

from msgspec import Struct, field
lazy import numpy as np

TOP_K = 20

# The paper's five methods. They run by default, and the headline agreement is theirs alone.
DEFAULT_METHODS = ("shap", "lime", "occlusion", "input_x_gradient", "attention_x_gradient")
CONSENSUS = "consensus"


class Explanation(Struct, frozen=True, dict=True):
    """One attribution value for each feature. Each `name=` is a key of database format 1.

    Attributes:
        values: Indexed like the case's features.
        remainder: The attribution of punctuation, special tokens and the hypothesis.
        base: SHAP only: the class score with every feature masked.
        resolved_rank_count: SHAP only: the number of leading ranks that do not come from
            dividing a group's value equally.
        evaluation_count: The number of perturbed texts scored.
        is_provisional: True for a preview on a small budget. Previews are never stored.
        completeness_error: The sum of the values minus the change in output that they explain.
    """

    values: tuple[float, ...] = field(name="values")
    remainder: float = field(default=0.0, name="remainder")
    base: float | None = field(default=None, name="base")
    resolved_rank_count: int | None = field(default=None, name="resolved")
    evaluation_count: int = field(default=0, name="evaluations")
    is_provisional: bool = field(default=False, name="provisional")
    completeness_error: float | None = field(default=None, name="completeness_error")

    @cached_property
    def indices_by_magnitude(self) -> list[int]:
        """Feature indices by descending absolute value. Earlier features win ties."""
        return sorted(range(len(self.values)), key=lambda index: -abs(self.values[index]))

    @property
    def indices_by_support(self) -> list[int]:
        """Feature indices by descending signed value."""
        return sorted(range(len(self.values)), key=lambda index: -self.values[index])

    def get_top_indices(self, k: int = TOP_K) -> list[int]:
        """Return the indices of the `k` features with the largest absolute values."""
        return self.indices_by_magnitude[:k]


def select_default_methods[T](values_by_method: Mapping[str, T]) -> dict[str, T]:
    """Return the entries of `values_by_method` for DEFAULT_METHODS, in that order."""
    return {key: values_by_method[key] for key in DEFAULT_METHODS if key in values_by_method}


def compute_consensus(explanations: Mapping[str, Explanation]) -> Explanation:
    """Return the mean of the L1-normalized `explanations` of the default methods.

    A method that concentrates its attribution on a few features therefore has more weight on them.
    If no default method is present, all of `explanations` are used.
    """
    selected = select_default_methods(explanations) or explanations
    values = np.array([explanation.values for explanation in selected.values()])
    norms = np.abs(values).sum(axis=1, keepdims=True)
    return Explanation(tuple((values / np.where(norms > 0, norms, 1)).mean(axis=0).tolist()))
