"""Cases, sections and tables as terminal text."""

from collections.abc import Iterable

from xai_core.application import get_application
from xai_core.cli.output import print_stdout
from xai_core.domain.case import Case
from xai_core.views.sections.base import Section, Table
from xai_core.views.terminal import format_case_text, format_section_text, format_table_text


def format_case(name: str, case: Case, extra_sections: Iterable[Section] = ()) -> str:
    """Format `case` under the heading `name`, with `extra_sections` and its flags' worth."""
    evaluation_study = None
    if any(flag.name == "low_agreement" for flag in case.flags):
        evaluation_study = get_application().studies.find_evaluation_study(case.profile)
    return format_case_text(name, case, extra_sections, evaluation_study=evaluation_study)


def print_sections(sections: Iterable[Section]) -> None:
    """Print `sections`, with an empty line between them."""
    print_stdout("\n\n".join(map(format_section_text, sections)))


def print_table(table: Table) -> None:
    """Print `table`."""
    print_stdout(format_table_text(table))
