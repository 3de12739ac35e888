"""The results of the built-in checks. Each `name=` is a key of database format 1."""

from collections.abc import Mapping
from statistics import fmean
from typing import ClassVar

from msgspec import Struct, field

from xai_core.domain.explanation import CONSENSUS, Explanation
from xai_core.metrics.similarity import compute_top_jaccard

DELETION_FRACTIONS = (0.01, 0.05, 0.1, 0.2, 0.5)  # of the features
RANDOMIZED_LAYER_FRACTIONS = (0.0, 0.25, 0.5, 1.0)  # from the top; the head is always randomized
RANDOM_RANKING = "random"

_MIN_FAITHFUL_GAIN = 0.01
_MAX_RANDOMIZED_CORRELATION = 0.5


class CheckResult(Struct, frozen=True):
    """Base class of a check's result.

    Attributes:
        key: The check's key in the registry and in stored results.
        methods: The methods whose explanations the check read.
    """

    key: ClassVar[str]
    methods: tuple[str, ...] = field(name="methods")


class Counterfactual(CheckResult, frozen=True):
    """A small set of features whose deletion changes the label.

    Attributes:
        max_deletion_count: The limit of the search.
        feature_indices: The deleted features; empty if no such set was found.
        label, scores: The prediction after the deletion.
    """

    key = "flip"
    max_deletion_count: int = field(name="limit")
    feature_indices: tuple[int, ...] = field(name="words")
    label: str | None = field(name="label")
    scores: Mapping[str, float] = field(name="scores")


class PatternCheckResult(CheckResult, frozen=True):
    """The model outputs from which failure patterns are derived."""

    key = "patterns"
    counterfactual: Counterfactual = field(name="flip")
    top_feature_indices: tuple[int, ...] = field(name="drivers")
    scores_without_top_features: Mapping[str, float] = field(name="scores_without_drivers")


class StabilityResult(CheckResult, frozen=True):
    """The stochastic methods' explanations under a second `seed`."""

    key = "stability"
    seed: int = field(name="seed")
    reseeded_explanations: Mapping[str, Explanation] = field(name="repeats")

    def compute_self_agreement(
        self, explanations: Mapping[str, Explanation], k: int
    ) -> dict[str, float]:
        """Return each method's top-`k` Jaccard index between `explanations` and the second seed."""
        return {
            method: compute_top_jaccard(explanations[method], reseeded, k)
            for method, reseeded in self.reseeded_explanations.items()
        }

    def find_unstable_features(self, method: str, explanation: Explanation, k: int) -> list[int]:
        """Return the top `k` of `explanation` that `method`'s second seed ranks below `k`."""
        reseeded_top = set(self.reseeded_explanations.get(method, explanation).get_top_indices(k))
        return [index for index in explanation.get_top_indices(k) if index not in reseeded_top]


class PerturbationCurves(Struct, frozen=True):
    """Class scores at each of DELETION_FRACTIONS, without and with only the top features."""

    deletion: tuple[float, ...] = field(name="deletion")
    insertion: tuple[float, ...] = field(name="insertion")


class FaithfulnessResult(CheckResult, frozen=True):
    """Class scores as each ranking's most supporting features are removed or kept.

    Attributes:
        score: The class score of the whole text.
        feature_counts: The number of features at each of DELETION_FRACTIONS.
        curves: By perturbation ("masking" or "deletion"), then by ranking.
    """

    key = "faithfulness"
    score: float = field(name="score")
    feature_counts: tuple[int, ...] = field(name="counts")
    curves: Mapping[str, Mapping[str, PerturbationCurves]] = field(name="curves")

    @property
    def rankings(self) -> tuple[str, ...]:
        return (*self.methods, CONSENSUS, RANDOM_RANKING)

    @property
    def faithful_methods(self) -> list[str]:
        """The methods that beat random rankings under every perturbation, best first."""
        methods = (
            method
            for method in self.methods
            if all(self.compute_gain(method, key) >= _MIN_FAITHFUL_GAIN for key in self.curves)
        )
        return sorted(methods, key=self.compute_gain, reverse=True)

    def compute_comprehensiveness(self, perturbation: str, ranking: str) -> float:
        """Return the mean score drop when `perturbation` removes `ranking`'s top features."""
        return self.score - fmean(self.curves[perturbation][ranking].deletion)

    def compute_sufficiency(self, perturbation: str, ranking: str) -> float:
        """Return the mean score drop when `perturbation` keeps only `ranking`'s top features."""
        return self.score - fmean(self.curves[perturbation][ranking].insertion)

    def compute_gain(self, ranking: str, perturbation: str | None = None) -> float:
        """Return `ranking`'s mean advantage over random rankings on both metrics.

        With `perturbation` None, the mean is also over the perturbations.
        """
        metrics = ((1, self.compute_comprehensiveness), (-1, self.compute_sufficiency))
        return fmean(
            sign * (compute_metric(key, ranking) - compute_metric(key, RANDOM_RANKING))
            for key in ([perturbation] if perturbation else self.curves)
            for sign, compute_metric in metrics
        )


class RandomizationResult(CheckResult, frozen=True):
    """Each method's similarity to its real explanation, at each of RANDOMIZED_LAYER_FRACTIONS."""

    key = "sanity"
    jaccard: Mapping[str, tuple[float, ...]] = field(name="jaccard")
    correlation: Mapping[str, tuple[float, ...]] = field(name="correlation")

    def depends_on_weights(self, method: str) -> bool:
        """Return whether `method`'s ranking changes once every layer is randomized."""
        return self.correlation[method][-1] < _MAX_RANDOMIZED_CORRELATION
