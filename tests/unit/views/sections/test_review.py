from tests.support.factories import make_case
from tests.support.synthetic_results import make_log_entry
from xai_core.domain.review import Assignment, ReviewAnnotation, ReviewItem
from xai_core.views.sections.case_tables import build_cases_table, build_queue_table
from xai_core.views.sections.review import build_decisions_section, build_log_table


def test_build_log_table_formats_annotation_and_erasure():
    annotation = ReviewAnnotation(note="Clear.", patterns={"overlap": False}, saw_true_label=True)
    entries = [make_log_entry(annotation=annotation), make_log_entry(annotation=None)]
    annotated, erased = build_log_table(entries, make_case().profile.taxonomy.classes_by_key).rows
    assert annotated == [
        *("1", "2026-01-02 03:04:05", "reviewer-1", "Confirmed Neoplasms"),
        "Clear. Semantic overlap rejected. Had seen the label on record.",
    ]
    assert erased[-1] == "(erased)"


def test_build_decisions_section_names_disputed_case():
    case = make_case(name="r1")
    correction = make_log_entry(number=2, reviewer="reviewer-2", action="correct", label="nervous")
    item = ReviewItem(case, (make_log_entry(), correction))
    assert build_decisions_section([item], case.profile.taxonomy).summary == (
        "Entries in the review log: 2. r1: Reviewers disagree. "
        "reviewer-1: Confirmed Neoplasms; reviewer-2: Corrected to Nervous system."
    )


def test_build_queue_table_omits_true_label():
    case = make_case(true_labels=("nervous",))
    assert "Nervous system" in build_cases_table([case]).rows[0]
    assert "Nervous system" not in build_queue_table([ReviewItem(case)]).rows[0]


def test_build_log_table_describes_adjudication_and_undo():
    entries = [
        make_log_entry(action="adjudicate", label=label)
        for label in ("nervous", "none", "ambiguous")
    ]
    entries.append(make_log_entry(action="undo", label=None))
    table = build_log_table(entries, make_case().profile.taxonomy.classes_by_key)
    assert [row[3] for row in table.rows] == [
        "Adjudicated as Nervous system",
        "Adjudicated as No category fits",
        "Adjudicated as Ambiguous",
        "Undid their latest entry",
    ]


def test_build_decisions_section_withholds_decision_under_blind_review():
    case = make_case()
    entry = make_log_entry(case_id=case.id, annotation=ReviewAnnotation(note="Clear."))
    item = ReviewItem(case, (entry,), (Assignment("reviewer-2", 0),))
    (table,) = build_decisions_section([item], case.profile.taxonomy).tables
    assert table.rows[0][3:] == ["Withheld until the blind review ends", ""]
