"""Styles and label escaping that the figures share."""

import html

import plotly.graph_objects as go

from xai_core.views.palette import GRAY, format_color

CHANCE_LINE = {"color": format_color(GRAY), "dash": "dash", "width": 1.5}


def escape_plotly_text(text: str) -> str:
    """Escape `text` for a Plotly label, which interprets tags, and LaTeX between dollar signs."""
    return html.escape(text, quote=False).replace("$", "&#36;")


def apply_chart_layout(figure: go.Figure, height: int, top_margin: int = 8) -> go.Figure:
    """Fix the axes of `figure`, set its `height` and `top_margin` in pixels, and return it."""
    figure.update_xaxes(fixedrange=True, automargin=True)
    figure.update_yaxes(fixedrange=True, automargin=True)
    return figure.update_layout(
        height=height,
        font_size=13,
        margin={"l": 0, "r": 8, "t": top_margin, "b": 0},
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"},
    )
