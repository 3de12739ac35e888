"""Class scores and the label, derived from the classifier's outputs."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from xai_core.domain.taxonomy import Taxonomy

MIN_FURTHER_LABEL_SCORE = 0.5  # the model finds the class more likely to apply than not


@dataclass(frozen=True, slots=True)
class Prediction:
    """The classifier's answer for one text.

    Attributes:
        taxonomy: The classes.
        outputs: A probability for each of `taxonomy.output_keys`. For a zero-shot model, it is
            the entailment of that hypothesis.
        scores: The mean output of each scored class (the paper's Eq. 1).
        label: A class key, or None if the text is out of the taxonomy's scope.
    """

    taxonomy: Taxonomy
    outputs: Mapping[str, float]
    scores: Mapping[str, float] = field(init=False)
    label: str | None = field(init=False)

    def __post_init__(self) -> None:
        get_output = self.outputs.__getitem__
        scores = {
            category.key: math.fsum(map(get_output, category.hypotheses)) / len(category.hypotheses)
            for category in self.taxonomy.scored_classes
        }
        object.__setattr__(self, "scores", scores)
        object.__setattr__(self, "label", self._select_label())

    @classmethod
    def from_output_vector(cls, taxonomy: Taxonomy, outputs: Iterable[float]) -> Prediction:
        """Create a prediction from `outputs` in the order of `taxonomy.output_keys`."""
        return cls(taxonomy, dict(zip(taxonomy.output_keys, outputs, strict=True)))

    @property
    def output_vector(self) -> tuple[float, ...]:
        return tuple(self.outputs[key] for key in self.taxonomy.output_keys)

    @property
    def softmax(self) -> dict[str, float]:
        """The paper's Eq. 2. Its inputs lie in [0, 1], so it is always close to uniform."""
        weights = {key: math.exp(score) for key, score in self.scores.items()}
        total = math.fsum(weights.values())
        return {key: weight / total for key, weight in weights.items()}

    @property
    def ranking(self) -> list[str]:
        """The scored classes by descending score. Ties are ordered by key, not by class order."""
        return sorted(sorted(self.scores), key=self.scores.__getitem__, reverse=True)

    @property
    def labels(self) -> tuple[str, ...]:
        """The label, then every other class that applies, by descending score."""
        if self.label is None:
            return ()
        minimum = max(MIN_FURTHER_LABEL_SCORE, self.taxonomy.fit_threshold)
        others = (key for key in self.ranking if key != self.label and self.scores[key] >= minimum)
        return (self.label, *others)

    @property
    def top_class(self) -> str:
        """The class with the highest score. It is the default target, and may not be the label."""
        return self.ranking[0]

    @property
    def top_score(self) -> float:
        return max(self.scores.values())

    @property
    def margin(self) -> float:
        """The top score minus the second. A residual class scores `fit_threshold`."""
        residual_scores = [self.taxonomy.fit_threshold] if self.taxonomy.residual_class else []
        *_, second, first = sorted([*self.scores.values(), *residual_scores])
        return first - second

    @property
    def has_fitting_class(self) -> bool:
        """False if there is no label, or if the label's score is below `fit_threshold`."""
        if self.label is None:
            return False
        return bool(self.taxonomy.residual_class) or self.top_score >= self.taxonomy.fit_threshold

    @property
    def displayed_label(self) -> str | None:
        """The label that users are shown: None unless a class fits."""
        return self.label if self.has_fitting_class else None

    def _select_label(self) -> str | None:
        scope, residual_class = self.taxonomy.scope, self.taxonomy.residual_class
        if scope and self.outputs[scope.hypothesis] < scope.threshold:
            return None
        if residual_class and self.top_score < self.taxonomy.fit_threshold:
            return residual_class.key
        return self.top_class
