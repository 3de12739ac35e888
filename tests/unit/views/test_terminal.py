import subprocess
import sys

import pytest

from tests.support.factories import make_case
from tests.support.synthetic_results import make_checked_case
from xai_core.views.messages import NO_RISK_MODEL
from xai_core.views.sections.base import Section, Table
from xai_core.views.terminal import format_case_text, format_section_text, format_table_text

IMPORT_SCRIPT = """
import importlib, pathlib, sys
import xai_core.views
from tests.support.synthetic_results import make_checked_case, make_separated_study

root = pathlib.Path(xai_core.views.__file__).parent
for path in root.rglob("[a-z]*.py"):
    parts = path.relative_to(root).with_suffix("").parts
    if parts[0] != "figures" and "report" not in parts[0]:
        importlib.import_module(".".join(["xai_core.views", *parts]))
views = xai_core.views
views.terminal.format_case_text("r1", make_checked_case())
views.sections.agreement.build_agreement_sections(make_separated_study(10, 10))
views.sections.accuracy.build_outcome_sections(make_separated_study(1, 1).summary, use_figure=True)
print(*sorted({"plotly", "torch", "streamlit"} & sys.modules.keys()))
"""


def test_views_without_figures_do_not_import_plotly(pytestconfig):
    command = [sys.executable, "-c", IMPORT_SCRIPT]
    assert subprocess.check_output(command, cwd=pytestconfig.rootpath, text=True).split() == []


def test_format_table_text_aligns_columns_and_keeps_number_format():
    table = Table(["Class", "Top score"], [["007", "0.500"], ["Nervous system", "1,000"]])
    assert [line.rstrip() for line in format_table_text(table).splitlines()] == [
        "Class               Top",
        "                  score",
        "007               0.500",
        "Nervous system    1,000",
    ]


@pytest.mark.parametrize("column_count", [1, 2])
def test_format_table_text_wraps_long_cells(column_count):
    row = ["word " * 60, "x"][:column_count]
    text = format_table_text(Table(["Why", "Who"][:column_count], [row], text_column_count=2))
    assert text.count("word") == 60
    assert max(map(len, text.splitlines())) <= 96


def test_format_table_text_without_rows_returns_header():
    assert format_table_text(Table(["Study", "State"], [])) == "Study  State"


def test_format_section_text_puts_warning_before_summary():
    section = Section("Title", "Summary.", note="Note.", warning="Warning.")
    assert format_section_text(section) == "Title\n  Warning.\n  Summary.\n\n  Note."


def test_format_case_text_without_methods_shows_only_prediction():
    lines = format_case_text("r1", make_case(methods=())).splitlines()
    assert lines[0] == "r1: Neoplasms"
    assert lines[1] == "  Neoplasms       0.900 ##################"
    assert lines[5] == "  General         no score of its own"
    assert lines[6] == f"  {NO_RISK_MODEL}"
    assert lines[8] == "Main concepts, by mentions"
    assert lines[-1].startswith("Profile fast: ")


def test_format_case_text_orders_explanations_checks_and_extra_sections():
    case = make_checked_case()
    lines = format_case_text("r1", case, [Section("Extra", "Summary.")]).splitlines()
    headings = ["SHAP (class score)", "Agreement", "Failure patterns", "Extra", f"Case {case.id}"]
    assert [line for line in lines if line in headings] == headings
