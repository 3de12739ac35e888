"""The review log as tables, sections and sentences."""

from collections.abc import Collection, Mapping, Sequence
from operator import attrgetter

from xai_core.domain.patterns import PATTERN_NAMES
from xai_core.domain.review import (
    ADJUDICATE,
    CONFIRM,
    CORRECT,
    ERASE,
    FLAG,
    UNDO,
    LogEntry,
    LogVerification,
    ReviewItem,
)
from xai_core.domain.taxonomy import (
    AMBIGUOUS,
    ESCALATE,
    NO_CATEGORY_NAME,
    NO_LABEL,
    Category,
    Taxonomy,
)
from xai_core.views.formatting import join_sentences
from xai_core.views.sections.base import Section, Table

_WITHHELD = "Withheld until the blind review ends"

_ACTION_TEMPLATES = {
    FLAG: "Flagged",
    CONFIRM: "Confirmed {label}",
    CORRECT: "Corrected to {label}",
    AMBIGUOUS: "Marked ambiguous",
    ESCALATE: "Escalated",
    ADJUDICATE: "Adjudicated as {label}",
    UNDO: "Undid their latest entry",
    ERASE: "Erased the case",
}
_RESERVED_NAMES = {NO_LABEL: NO_CATEGORY_NAME, AMBIGUOUS: "Ambiguous", ESCALATE: "Escalated"}


def format_outcome(entry: LogEntry, classes: Mapping[str, Category]) -> str:
    """Describe the action of `entry`. A label that is not in `classes` appears as its key."""
    return _ACTION_TEMPLATES[entry.action].format(label=format_verdict(entry.verdict, classes))


def format_verdict(verdict: str, classes: Mapping[str, Category]) -> str:
    """Name `verdict`, a key of `classes` or a reserved key. Any other key appears as it is."""
    if verdict in classes:
        return classes[verdict].name
    return _RESERVED_NAMES.get(verdict, verdict)


def format_disagreement(item: ReviewItem) -> str:
    """List each reviewer's decision on the disputed `item`."""
    classes = item.case.profile.taxonomy.classes_by_key
    decisions = "; ".join(
        f"{reviewer}: {format_outcome(entry, classes)}"
        for reviewer, entry in item.decisions.items()
    )
    return f"Reviewers disagree. {decisions}."


def format_verification(verification: LogVerification) -> str:
    """Describe the successful `verification` of the log."""
    return (
        f"The log verifies. Entries: {verification.entry_count:,}; with contents erased: "
        f"{verification.erased_count:,}. Keep its head elsewhere to prove that later: "
        f"{verification.head}"
    )


def build_log_table(
    entries: Sequence[LogEntry],
    classes: Mapping[str, Category],
    case_names: Mapping[str, str] | None = None,
    blind_ids: Collection[str] = (),
) -> Table:
    """Build a table of log `entries`, with the label names of `classes`.

    With `case_names`, which maps case IDs to record names, the table has a column for the case.
    The action and the note are withheld for the cases in `blind_ids`.
    """
    rows = [
        [
            str(entry.number),
            entry.time.replace("T", " ").removesuffix("+00:00"),
            entry.reviewer,
            *([] if case_names is None else [case_names.get(entry.case_id, entry.case_id)]),
            *(
                [_WITHHELD, ""]
                if entry.case_id in blind_ids
                else [format_outcome(entry, classes), _format_annotation(entry)]
            ),
        ]
        for entry in entries
    ]
    case_header = [] if case_names is None else ["Case"]
    header = ["Entry", "When (UTC)", "Who", *case_header, "What", "Why"]
    return Table(header, rows, text_column_count=len(header))


def build_opinions_table(item: ReviewItem) -> Table:
    """Build a table with a column for each reviewer of `item`: their latest verdict and note."""
    classes, entries = item.case.profile.taxonomy.classes_by_key, item.decisions.values()
    rows = [["Opinion", *(format_verdict(entry.verdict, classes) for entry in entries)]]
    if any(notes := [_format_annotation(entry) for entry in entries]):
        rows.append(["Note", *notes])
    header = ["Reviewer", *item.decisions]
    return Table(header, rows, text_column_count=len(header))


def build_decisions_section(items: Sequence[ReviewItem], taxonomy: Taxonomy) -> Section:
    """Build the combined history of `items`, with the label names of `taxonomy`."""
    entries = sorted((entry for item in items for entry in item.history), key=attrgetter("number"))
    blind_ids = {item.case.id for item in items if item.pending_reviewers}
    if not entries:
        return Section("Decisions", "No reviewer has recorded anything.")
    case_names = {item.case.id: item.case.name for item in items} if len(items) > 1 else None
    disputes = (
        f"{item.case.name}: {format_disagreement(item)}"
        for item in items
        if item.status == "disputed"
    )
    return Section(
        "Decisions",
        join_sentences(f"Entries in the review log: {len(entries):,}.", *disputes),
        [build_log_table(entries, taxonomy.classes_by_key, case_names, blind_ids)],
        note=f"The last of these has the chain digest {entries[-1].chain}.",
    )


def _format_annotation(entry: LogEntry) -> str:
    if (annotation := entry.annotation) is None:
        return "(erased)"
    patterns = (
        f"{PATTERN_NAMES[key]} {'confirmed' if is_confirmed else 'rejected'}."
        for key, is_confirmed in annotation.patterns.items()
    )
    disclosure = "Had seen the label on record." if annotation.saw_true_label else ""
    return join_sentences(annotation.note, *patterns, disclosure)
