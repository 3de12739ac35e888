"""Sections and tables as HTML."""

from markupsafe import Markup

from xai_core.views.html.environment import render_template
from xai_core.views.sections.base import Section, Table


def render_table_html(table: Table) -> Markup:
    """Render `table`. A click on a row that links to a case selects that case's ID."""
    return render_template("table.html", table=table)


def render_section_html(section: Section) -> Markup:
    """Render all of `section` but its figure."""
    return render_template(
        "section.html",
        header=render_section_header_html(section),
        body=render_section_body_html(section),
    )


def render_section_header_html(section: Section) -> Markup:
    """Render what precedes the figure of `section`: the title, the warning and the summary."""
    return render_template("section_header.html", section=section)


def render_section_body_html(section: Section) -> Markup:
    """Render what follows the figure of `section`: the tables and the note."""
    return render_template("section_body.html", section=section)
