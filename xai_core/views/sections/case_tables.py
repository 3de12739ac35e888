"""Tables with one row for each case: a study's cases and the review queue."""

from collections.abc import Iterable, Sequence

from xai_core.domain.case import Case
from xai_core.domain.flags import FLAG_NAMES
from xai_core.domain.review import ReviewItem
from xai_core.views.formatting import MISSING, format_number, truncate_text
from xai_core.views.messages import format_true_labels, get_label_name
from xai_core.views.risk_messages import format_case_risk
from xai_core.views.sections.base import Table

_MAX_EXCERPT_LENGTH = 80


def build_cases_table(cases: Sequence[Case]) -> Table:
    """Build a table of `cases`, in which each row links to its case."""
    rows = [
        [
            case.name,
            format_excerpt(case) or MISSING,
            format_true_labels(case) if case.true_labels else MISSING,
            case.profile.taxonomy.get_display_name(case.label),
            ", ".join(FLAG_NAMES[flag.name] for flag in case.flags),
            format_case_risk(case),
            format_number(case.prediction.top_score, ".3f"),
            format_agreement_state(case),
        ]
        for case in cases
    ]
    header = [
        "Case",
        "Abstract",
        "On record",
        "Model’s label",
        "Flags",
        "Error risk",
        "Top score",
        "Agreement",
    ]
    return Table(header, rows, text_column_count=5, row_case_ids=[case.id for case in cases])


def build_queue_table(items: Iterable[ReviewItem], *, show_case_ids: bool = False) -> Table:
    """Build a table of `items` without their true labels, which would bias the reviewer.

    With `show_case_ids`, a row has the case ID in place of an excerpt.
    """
    rows, case_ids = [], []
    for item in items:
        case = item.case
        case_ids.append(case.id)
        identifiers = [case.id, case.name] if show_case_ids else [case.name, format_excerpt(case)]
        flags = ", ".join(dict.fromkeys(FLAG_NAMES[flag.name] for flag in item.flags))
        rows.append(
            [
                *identifiers,
                get_label_name(case),
                flags,
                item.status,
                format_case_risk(case),
                format_agreement_state(case),
            ]
        )
    second_header = "Record" if show_case_ids else "Abstract"
    header = ["Case", second_header, "Model’s label", "Flags", "Status", "Error risk", "Agreement"]
    return Table(header, rows, text_column_count=5, row_case_ids=case_ids)


def format_excerpt(case: Case) -> str:
    """Return the start of the text of `case`, truncated at a word boundary."""
    return truncate_text(case.text, _MAX_EXCERPT_LENGTH)


def format_agreement_state(case: Case) -> str:
    """Return the adjusted agreement of `case`, or the reason that it has none."""
    if agreement := case.headline_agreement:
        return format_number(agreement.adjusted)
    return "too short" if case.is_explained else "not assessed"
