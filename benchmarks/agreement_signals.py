"""Test whether concept-level explanations reveal wrong labels, beyond the error risk.

The definitions, the sample and the criterion below were committed before any row was explained.

Signals, from the SHAP, LIME and occlusion values of the top class at the concept unit. The
hypothesis is that each is lower where the label is wrong.

- `signed_agreement`: the fraction of one method's Top-5 concepts, by absolute value, that is in
  another's Top-5 with the same sign, averaged over the three pairs.
- `own_branch_fraction`: the fraction of a method's total absolute attribution that is on concepts
  under the label's `mesh` prefixes, averaged over the three methods.
- `concept_agreement`, the control: the Jaccard index of two Top-5 sets, averaged over the pairs.

Sample: `draw_sample`. If a run is incomplete, the rows that it finished are analyzed.

Analysis: each signal's AUROC with a bootstrap interval. Then a logistic regression of the error on
the log-odds of the out-of-fold error risk and on whether the row is single-label, with and without
the signal. A signal adds to the risk if its coefficient is negative and the likelihood-ratio test
gives p < SIGNIFICANCE_LEVEL. The two regressions' AUROCs show the size of the gain; they are
in-sample, which favours the signal.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import chdtrc, expit, logit

from benchmarks.fitting_rows import load_fitting_examples
from benchmarks.splits import load_split
from xai_core.calibration.error_risk import assess_out_of_fold, estimate_risk_auroc
from xai_core.domain.explanation import Explanation
from xai_core.metrics.intervals import Estimate
from xai_core.metrics.similarity import Ranking, compute_sign_agreement, compute_top_jaccard
from xai_core.services.profiles import load_profile
from xai_core.services.requests import create_request
from xai_core.text.concepts.tagger import tag_concepts
lazy from benchmarks.workspace import InspectablePipeline

SAMPLE_PATH = Path(__file__).with_name("agreement_signals_sample.json")
ROWS_PATH = Path(__file__).with_suffix(".jsonl")

METHODS = ("shap", "lime", "occlusion")
BUDGET = 24
TOP_K = 5
SEED = 0
MIN_CONCEPT_COUNT = 8
MAX_WORD_COUNT = 160
MAX_SINGLE_LABEL_WORD_COUNT = 200  # single-label rows are few, and their errors are real ones
BLOCK_COUNT = 30
BLOCK = (True, False, False, True, False)  # whether each row of a block is an error
SIGNIFICANCE_LEVEL = 0.025  # 0.05, divided between the two signals


class SampleRow(Struct):
    """A drawn corpus `row`. Its `error_risk` is from a fit that excludes its text."""

    row: str
    is_error: bool
    is_single_label: bool
    error_risk: float
    word_count: int


class ExplainedRow(Struct):
    """Each method's `values` for the concepts of `row`, and which are in the label's branch."""

    row: str
    is_own_branch: list[bool]
    values: dict[str, tuple[float, ...]]


@dataclass(frozen=True, kw_only=True)
class SignalResult:
    """One signal's `auroc`, and the regression on the risk with and without it.

    Attributes:
        coefficient: The change in the log-odds of an error per standard deviation of the signal.
    """

    auroc: Estimate
    coefficient: float
    p_value: float
    baseline_auroc: float | None
    combined_auroc: float | None

    @property
    def adds_to_risk(self) -> bool:
        return self.coefficient < 0 and self.p_value < SIGNIFICANCE_LEVEL


def compute_signals(row: ExplainedRow) -> dict[str, float]:
    """Return the value of each signal for `row`."""
    pairs = list(combinations(map(Explanation, row.values.values()), 2))

    def compute_mean_similarity(measure: Callable[[Ranking, Ranking, int], float]) -> float:
        return fmean(measure(first, second, TOP_K) for first, second in pairs)

    magnitudes = np.abs(list(row.values.values()))  # [methods, concepts]
    totals = magnitudes.sum(axis=1)
    fractions = magnitudes[:, row.is_own_branch].sum(axis=1) / np.where(totals > 0, totals, 1)
    return {
        "signed_agreement": compute_mean_similarity(compute_sign_agreement),
        "own_branch_fraction": float(fractions.mean()),
        "concept_agreement": compute_mean_similarity(compute_top_jaccard),
    }


def draw_sample() -> list[SampleRow]:
    """Draw BLOCK_COUNT blocks of fitting rows, so that 40% of every prefix of blocks are errors.

    A row is eligible if it has a label, at least MIN_CONCEPT_COUNT concepts and few enough words,
    and if no other row has its text. The rows are shuffled with SEED. Blocks are of single-label
    rows while enough remain, and then of the other rows.
    """
    examples = load_fitting_examples()
    out_of_fold = assess_out_of_fold(list(examples.values()), balance_classes=True)
    assessments = dict(zip(examples, out_of_fold, strict=True))
    abstracts = load_split("fitting")
    row_counts = Counter(abstract.text for abstract in abstracts)
    strata: dict[tuple[bool, bool], list[SampleRow]] = defaultdict(list)
    for abstract in random.Random(SEED).sample(abstracts, len(abstracts)):
        example, word_count = examples[abstract.id], len(abstract.text.split())
        is_single_label = example.has_complete_labels
        if (
            example.prediction.label is not None
            and row_counts[abstract.text] == 1
            and word_count <= (MAX_SINGLE_LABEL_WORD_COUNT if is_single_label else MAX_WORD_COUNT)
            and len(_find_tree_numbers(abstract.text)) >= MIN_CONCEPT_COUNT
        ):
            risk = assessments[abstract.id].error_risk
            row = SampleRow(abstract.id, example.is_error, is_single_label, risk, word_count)
            strata[is_single_label, example.is_error].append(row)
    sample: list[SampleRow] = []
    for _ in range(BLOCK_COUNT):
        is_single_label = all(
            len(strata[True, is_error]) >= BLOCK.count(is_error) for is_error in BLOCK
        )
        sample += (strata[is_single_label, is_error].pop() for is_error in BLOCK)
    return sample


def explain_rows(sample: Sequence[SampleRow], path: Path) -> None:
    """Append to `path` the explanations of the rows of `sample` that it lacks."""
    explained_rows, pipeline = _read_explained_rows(path), InspectablePipeline()
    profile = load_profile(budget=BUDGET)
    texts = {abstract.id: abstract.text for abstract in load_split("fitting")}
    for row in (entry.row for entry in sample if entry.row not in explained_rows):
        request = create_request(texts[row], profile, methods=METHODS, seed=SEED, unit="concept")
        case, tree_numbers = pipeline.run_request(request), _find_tree_numbers(texts[row])
        is_own_branch = [
            case.prediction.label in profile.taxonomy.find_concept_classes(tree_numbers[name])
            for name in request.features.names
        ]
        values = {method: case.explanations[method].values for method in METHODS}
        with path.open("ab") as file:
            file.write(msgspec.json.encode(ExplainedRow(row, is_own_branch, values)) + b"\n")


def analyze_signal(sample: Sequence[SampleRow], values: Sequence[float]) -> SignalResult:
    """Test whether low `values`, one for each row of `sample`, add to the rows' error risk."""
    errors = [row.is_error for row in sample]
    baseline = np.array([(1, row.is_single_label, logit(row.error_risk)) for row in sample])
    standardized = (np.array(values) - np.mean(values)) / (np.std(values) or 1)
    combined = np.column_stack([baseline, standardized])
    baseline_weights, baseline_loss = _fit_logistic_regression(baseline, errors)
    combined_weights, combined_loss = _fit_logistic_regression(combined, errors)
    return SignalResult(
        auroc=estimate_risk_auroc([-value for value in values], errors),
        coefficient=float(combined_weights[-1]),
        p_value=float(chdtrc(1, max(0, 2 * (baseline_loss - combined_loss)))),
        baseline_auroc=estimate_risk_auroc((baseline @ baseline_weights).tolist(), errors).value,
        combined_auroc=estimate_risk_auroc((combined @ combined_weights).tolist(), errors).value,
    )


def _find_tree_numbers(text: str) -> dict[str, tuple[str, ...]]:
    return {mention.concept.name: mention.concept.tree_numbers for mention in tag_concepts(text)}


def _read_explained_rows(path: Path) -> dict[str, ExplainedRow]:
    content = path.read_bytes() if path.exists() else b""
    return {line.row: line for line in msgspec.json.Decoder(ExplainedRow).decode_lines(content)}


def _fit_logistic_regression(
    features: NDArray[np.float64], errors: Sequence[bool]
) -> tuple[NDArray[np.float64], float]:
    """Return the maximum-likelihood weights, and the negative log-likelihood."""
    targets = np.array(errors, dtype=float)

    def compute_loss_and_gradient(weights: NDArray[np.float64]) -> tuple[float, object]:
        logits = features @ weights
        loss = (np.logaddexp(0, logits) - targets * logits).sum()
        return float(loss), features.T @ (expit(logits) - targets)

    result = minimize(compute_loss_and_gradient, np.zeros(features.shape[1]), jac=True)
    return result.x, float(result.fun)


def _format_estimate(estimate: Estimate) -> str:
    if estimate.low is None:
        return "too few to tell"
    return f"{estimate.value:.3f} ({estimate.low:.3f} to {estimate.high:.3f})"


def _print_analysis(sample: Sequence[SampleRow], rows: Mapping[str, ExplainedRow]) -> None:
    errors = [row.is_error for row in sample]
    risk_auroc = estimate_risk_auroc([row.error_risk for row in sample], errors)
    print(f"{len(sample)} rows, {sum(errors)} errors")
    print(f"  error_risk: AUROC {_format_estimate(risk_auroc)}")
    signals = [compute_signals(rows[row.row]) for row in sample]
    for name in signals[0]:
        result = analyze_signal(sample, [values[name] for values in signals])
        print(
            f"  {name}: AUROC {_format_estimate(result.auroc)}; "
            f"coefficient {result.coefficient:+.2f}, p = {result.p_value:.3f}; "
            f"regression AUROC {result.baseline_auroc:.3f} to {result.combined_auroc:.3f}; "
            f"{'adds' if result.adds_to_risk else 'does not add'} to the risk"
        )


def main() -> None:
    """Draw the sample if it is not saved, then explain its rows or analyze the explained ones."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--explain", action="store_true", help="explain the missing rows")
    parser.add_argument("--shard", type=int, default=0, help="this process's index, from 0")
    parser.add_argument("--shard-count", type=int, default=1, help="the number of processes")
    arguments = parser.parse_args()
    if not SAMPLE_PATH.exists():
        SAMPLE_PATH.write_bytes(msgspec.json.encode(draw_sample()) + b"\n")
    sample = msgspec.json.decode(SAMPLE_PATH.read_bytes(), type=list[SampleRow])
    if arguments.explain:
        explain_rows(sample[arguments.shard :: arguments.shard_count], ROWS_PATH)
        return
    rows = _read_explained_rows(ROWS_PATH)
    if not (explained_sample := [row for row in sample if row.row in rows]):
        parser.error(f"{ROWS_PATH.name} has no rows. Add --explain.")
    _print_analysis(explained_sample, rows)
    print("The single-label rows alone, which the criterion does not use:")
    _print_analysis([row for row in explained_sample if row.is_single_label], rows)


if __name__ == "__main__":
    main()
