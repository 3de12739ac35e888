"""A filter over the cases of one source, and its counts."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

from xai_core.metrics.classification import Cell


class CaseSource(Enum):
    """A source of cases other than one study."""

    STANDALONE = auto()  # submitted outside any study, or with a log entry
    ALL = auto()  # the standalone cases and those of all the user's studies


class CaseOrder(Enum):
    """The order of a query's results."""

    REVIEW = auto()  # distinct cases, by descending review priority
    EXPLAINED_FIRST = auto()  # every record; the explained ones first, then in source order
    SAMPLE = auto()  # distinct cases, in the order in which the review sample drew them
    SOURCE = auto()  # every record, in source order


@dataclass(frozen=True, kw_only=True)
class CaseQuery:
    """The cases of `source`, a study's name or a `CaseSource`, that meet every condition.

    Attributes:
        statuses: Review statuses, of which a case must have one. Empty means any.
        flag_names: Flags, of which a case must have one. Empty means no condition.
        cell: A (true label, label) cell of the confusion matrix.
        search: A query as in `analysis.search`.
        excluded_ids: Cases to leave out.
        case_id, only_review_sample, only_misclassified, only_explained, only_multi_label:
            Further conditions.
    """

    source: str | CaseSource
    order: CaseOrder = CaseOrder.REVIEW
    statuses: tuple[str, ...] = ()
    flag_names: tuple[str, ...] = ()
    cell: Cell | None = None
    search: str = ""
    case_id: str | None = None
    excluded_ids: tuple[str, ...] = ()
    only_review_sample: bool = False
    only_misclassified: bool = False
    only_explained: bool = False
    only_multi_label: bool = False


@dataclass(frozen=True)
class CaseCounts:
    """A query's `match_count`, and `status_counts` of its source and cell before other filters."""

    match_count: int
    status_counts: Mapping[str, int]
