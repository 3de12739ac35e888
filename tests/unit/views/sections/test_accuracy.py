import pytest

from tests.support.factories import make_study
from tests.support.synthetic_results import make_labeled_cases
from xai_core.views.sections.accuracy import build_accuracy_section, build_outcome_sections


@pytest.mark.parametrize(
    ("name", "expected"), [("fast", "0.631 (0.603 to 0.658)"), ("paper", "0.567 (0.512 to 0.620)")]
)
def test_accuracy_section_of_bundled_study_matches_documentation(application, name, expected):
    section = build_accuracy_section(
        application.studies.get_study(name, include_texts=False).summary
    )
    assert section.summary.startswith(f"Macro-F1 is {expected}; the published study reports 0.60.")
    assert "leaves out" not in section.summary


def test_accuracy_section_with_small_sample_has_no_interval():
    summary = build_accuracy_section(make_study(make_labeled_cases(3)).summary).summary
    assert summary.startswith("Macro-F1 is 1.000 (too few to tell)")
    assert summary.endswith("Accuracy is 100.0% (too few to tell).")


def test_outcome_sections_without_labels_show_label_distribution():
    study = make_study(make_labeled_cases(3, 1, true_labels=()))
    (section,) = build_outcome_sections(study.summary, use_figure=False)
    assert section.summary.startswith("These abstracts have no labels on record")
    assert section.tables[0].rows == [["Neoplasms", "3", "75%"], ["Digestive", "1", "25%"]]


def test_outcome_sections_with_only_unknown_labels_name_cause():
    study = make_study(make_labeled_cases(3, true_labels=("oncology",)), problems=[("r", "Empty.")])
    labels, unknown, failed = build_outcome_sections(study.summary, use_figure=False)
    assert labels.summary.startswith("No label on record is recognised (3 records)")
    assert labels.summary.endswith("This leaves out 1 record that could not be classified.")
    assert unknown.tables[0].rows == [["oncology", "3"]]
    assert failed.summary == "1 record with no result."
