"""How well predicted risks match, and rank, observed errors."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum

from xai_core.metrics.intervals import Estimate, estimate_proportion

BIN_COUNT = 10


@dataclass(frozen=True, kw_only=True)
class ReliabilityBin:
    """The rows whose risk is at least `low` and below `high`. The last bin includes 1.

    Attributes:
        mean_risk: The mean predicted risk.
        error_rate: The observed error rate, with a Wilson interval unless the bin is too small.
    """

    low: float
    high: float
    row_count: int
    error_count: int
    mean_risk: float
    error_rate: Estimate


def compute_reliability_bins(
    risks: Sequence[float], errors: Sequence[bool], bin_count: int = BIN_COUNT
) -> tuple[ReliabilityBin, ...]:
    """Group `risks` and their `errors` into `bin_count` equal-width bins, omitting empty ones."""
    rows_by_bin: dict[int, list[tuple[float, bool]]] = {}
    for risk, is_error in zip(risks, errors, strict=True):
        index = min(int(risk * bin_count), bin_count - 1)
        rows_by_bin.setdefault(index, []).append((risk, is_error))
    bins = []
    for index, rows in sorted(rows_by_bin.items()):
        error_count = sum(is_error for _, is_error in rows)
        bins.append(
            ReliabilityBin(
                low=index / bin_count,
                high=(index + 1) / bin_count,
                row_count=len(rows),
                error_count=error_count,
                mean_risk=fsum(risk for risk, _ in rows) / len(rows),
                error_rate=estimate_proportion(error_count, len(rows)),
            )
        )
    return tuple(bins)


def compute_calibration_error(
    risks: Sequence[float], errors: Sequence[bool], bin_count: int = BIN_COUNT
) -> float | None:
    """Return the expected calibration error of `risks` for `errors`; None if there is no row.

    It is the mean, over the rows, of the gap between the mean risk and the error rate in the
    row's bin, of which there are `bin_count`. Sampling noise biases it upwards.
    """
    if not risks:
        return None
    gaps = (
        abs(risk_bin.mean_risk * risk_bin.row_count - risk_bin.error_count)
        for risk_bin in compute_reliability_bins(risks, errors, bin_count)
    )
    return fsum(gaps) / len(risks)


def compute_error_recall(
    risks: Sequence[float], errors: Sequence[bool], fraction: float
) -> float | None:
    """Return the share of `errors` in the `fraction` of the rows with the highest `risks`.

    Rows that tie at the cutoff count in proportion, so row order is irrelevant. Returns None if
    there is no error.
    """
    if not 0 <= fraction <= 1:
        raise ValueError(f"fraction must be between 0 and 1; got {fraction}.")
    rows = list(zip(risks, errors, strict=True))
    if not any(errors):
        return None
    selected_count = round(fraction * len(rows))
    cutoff = sorted(risks, reverse=True)[max(selected_count - 1, 0)]
    errors_above = [is_error for risk, is_error in rows if risk > cutoff]
    errors_at_cutoff = [is_error for risk, is_error in rows if risk == cutoff]
    tie_fraction = (selected_count - len(errors_above)) / len(errors_at_cutoff)
    return (sum(errors_above) + tie_fraction * sum(errors_at_cutoff)) / sum(errors)
