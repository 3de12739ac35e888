import pytest

from tests.support.factories import make_study
from tests.support.synthetic_results import make_labeled_cases
from xai_core.views.sections.comparison import build_comparison_section


def get_row(section, name):
    return next(cells for row_name, *cells in section.tables[0].rows if row_name == name)


@pytest.mark.parametrize(
    ("first_counts", "second_counts", "expected"),
    [
        ((20, 0), (5, 15), "“a” is more accurate than “b”."),
        ((5, 15), (20, 0), "“b” is more accurate than “a”."),
        ((11, 9), (10, 10), "These 20 shared abstracts cannot tell which is more accurate."),
        ((9, 0), (0, 9), "They share 9 abstracts: too few to tell which is more accurate."),
    ],
)
def test_comparison_section_starts_with_conclusion(first_counts, second_counts, expected):
    first = make_study(make_labeled_cases(*first_counts), name="a")
    second = make_study(make_labeled_cases(*second_counts), name="b")
    assert build_comparison_section(first, second).summary.startswith(expected)


def test_comparison_section_of_bundled_studies_uses_common_texts_in_table(application):
    fast, paper = (
        application.studies.get_study(name, include_texts=False) for name in ("fast", "paper")
    )
    section = build_comparison_section(fast, paper)
    assert section.summary.startswith("These 250 shared abstracts cannot tell")
    assert "an accuracy difference of −0.016 (−0.066 to +0.034)." in section.summary
    assert section.summary.endswith("leave out 750 other records of “fast”.")
    assert get_row(section, "Labelled abstracts") == ["250", "250"]
    assert [cell.split()[0] for cell in get_row(section, "Accuracy")] == ["0.592", "0.608"]


def test_comparison_section_without_common_texts_has_no_conclusion():
    first = make_study(make_labeled_cases(12))
    section = build_comparison_section(first, make_study(make_labeled_cases(0, 3, first_index=12)))
    assert "cannot tell which is more accurate" in section.summary
    assert get_row(section, "Labelled abstracts") == ["12", "3"]
