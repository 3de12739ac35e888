import pytest

from tests.support.factories import make_case
from xai_core.domain.review import LogEntry, ReviewAnnotation, ReviewItem


def make_entry(reviewer, action, label=None):
    return LogEntry(
        number=1,
        time="",
        reviewer=reviewer,
        case_id="",
        action=action,
        label=label,
        digest="",
        chain="",
        annotation=ReviewAnnotation(),
    )


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ([], "not flagged"),
        ([("first", "flag")], "open"),
        ([("first", "flag"), ("second", "confirm", "neoplasms")], "decided"),
        ([("first", "confirm", "neoplasms"), ("first", "correct", "nervous")], "decided"),
        ([("first", "confirm", "neoplasms"), ("second", "correct", "nervous")], "disputed"),
        ([("first", "confirm", "neoplasms"), ("second", "escalate")], "escalated"),
    ],
)
def test_status_follows_latest_decision_of_each_reviewer(history, expected):
    entries = tuple(make_entry(*fields) for fields in history)
    assert ReviewItem(make_case(), entries).status == expected


def test_flag_mask_ranks_reviewer_flag_above_automatic_flag():
    flagged = ReviewItem(make_case(), (make_entry("first", "flag"),))
    near_tie = ReviewItem(make_case(scores={"neoplasms": 0.9, "nervous": 0.89}))
    assert flagged.flag_mask > near_tie.flag_mask > ReviewItem(make_case()).flag_mask
