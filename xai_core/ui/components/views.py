"""The output of `xai_core.views` as Streamlit elements."""

from collections.abc import Callable, Iterable
from math import ceil
from typing import Any

import streamlit as st
from markupsafe import Markup

from xai_core.views.html.environment import read_static_asset
from xai_core.views.html.sections import (
    render_section_body_html,
    render_section_header_html,
    render_section_html,
    render_table_html,
)
from xai_core.views.sections.base import Section, Table

_PAGE_SIZE = 20

_mount_view = st.components.v2.component(
    "xai_audit_view",
    html='<div class="view"></div>',
    css=read_static_asset("style.css"),
    js=read_static_asset("view.js"),
)


def render_html(
    html: Markup, key: str, on_select: Callable[[str], None] | None = None
) -> str | None:
    """Show `html`, which is not sanitized, under the widget key `key`.

    The `data-select` value of a clicked element is passed to `on_select`, and returned.
    """

    def handle_selection() -> None:
        if on_select and (value := st.session_state[key].selected):
            on_select(value)

    data = {"html": str(html)}
    return _mount_view(data=data, key=key, on_selected_change=handle_selection).selected


def render_section(section: Section, key: str) -> None:
    """Show `section` with its figure, under widget keys that start with `key`."""
    if section.plot_figure is None:
        render_html(render_section_html(section), key)
        return
    render_html(render_section_header_html(section), key)
    render_figure(section.plot_figure(), f"{key}-figure")
    render_html(render_section_body_html(section), f"{key}-body")


def render_sections(sections: Iterable[Section], key: str) -> None:
    """Show each of `sections`, under widget keys that start with `key`."""
    for index, section in enumerate(sections):
        render_section(section, f"{key}-{index}")


def render_figure(
    figure: Any, key: str, on_select: Callable[[tuple[str, str]], None] | None = None
) -> None:
    """Show the Plotly `figure` under the widget key `key`.

    `on_select` receives a clicked cell's row and column keys. It must store them, because any
    change to a figure clears Plotly's selection.
    """

    def handle_selection() -> None:
        for point in st.session_state[key].selection.points:
            if on_select and "customdata" in point:
                on_select(tuple(point["customdata"]))

    selection: dict[str, Any] = {"on_select": handle_selection, "selection_mode": "points"}
    st.plotly_chart(
        figure, key=key, config={"displayModeBar": False}, **(selection if on_select else {})
    )


def render_paginated_table(
    row_count: int,
    build_table: Callable[[int, int], Table],
    key: str,
    on_select: Callable[[str], None] | None = None,
) -> str | None:
    """Show one page of `row_count` rows, which `build_table` builds from an offset and a limit.

    A change of `row_count` selects the first page. `key`, `on_select` and the result are as in
    `render_html`.
    """
    table_container = st.container()
    page_count = ceil(row_count / _PAGE_SIZE)
    page = st.pagination(page_count, key=f"{key}-{row_count}") if page_count > 1 else 1
    offset = (page - 1) * _PAGE_SIZE
    table = build_table(offset, min(_PAGE_SIZE, row_count - offset))
    with table_container:
        return render_html(render_table_html(table), key, on_select)
