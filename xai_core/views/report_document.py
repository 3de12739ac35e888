"""The parts that the case report and the study report share."""

from collections.abc import Iterable
from datetime import UTC, datetime
from importlib.metadata import version

import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from xai_core.domain.agreement import AgreementThreshold
from xai_core.domain.profile import Profile
from xai_core.domain.risk import RiskModel
from xai_core.text.concepts.vocabulary import get_mesh_credit
from xai_core.views.html.environment import read_static_asset, render_template
from xai_core.views.sections.base import Section, Table
from xai_core.views.sections.flag_coverage import (
    format_threshold_summary,
)

_FIGURE_WIDTH = 700  # pixels; fits inside the margins of A4 and of US Letter


def build_provenance_section(
    profile: Profile,
    seed: int,
    threshold: AgreementThreshold | None,
    identifiers: Iterable[tuple[str, str]],
) -> Section:
    """Build the table of `identifiers`, `profile`, `seed` and the agreement `threshold`."""
    rows = [
        *identifiers,
        ("Profile", profile.name),
        ("Model", f"{profile.checkpoint.id} at {profile.checkpoint.revision}"),
        ("Taxonomy", profile.taxonomy.name),
        ("Settings", f"Budget {profile.budget:,}, seed {seed}, {profile.precision}"),
        ("Agreement flag", format_threshold_summary(threshold)),
        ("Risk model", _format_risk_model(profile.risk_model)),
        ("Made", f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC, by xai-audit {version('xai-audit')}"),
    ]
    table = Table([], rows, text_column_count=2)
    return Section(
        "Provenance", "An audit aid, not a diagnostic device.", [table], note=get_mesh_credit()
    )


def render_section(section: Section) -> Markup:
    """Render `section` with its figure."""
    figure = _render_figure(section.plot_figure()) if section.plot_figure else ""
    return render_template("report_section.html", section=section, figure=figure)


def _format_risk_model(model: RiskModel | None) -> str:
    if model is None:
        return "None"
    return f"{model.id}: {model.source}"


def _render_figure(figure: go.Figure) -> Markup:
    figure.update_layout(template="plotly_white", width=_FIGURE_WIDTH, font_size=11)
    figure.update_xaxes(automargin=True).update_yaxes(automargin=True)
    # Plotly escapes "<" and "/" in the JSON that it embeds, so no label can close the script.
    return Markup(
        figure.to_html({"displayModeBar": False}, include_plotlyjs=False, full_html=False)
    )


def render_document(
    template_name: str, title: str, sections: Iterable[Section], /, **context: object
) -> Markup:
    """Render `template_name` with `title`, `sections` and `context`, and embed its assets."""
    return render_template(
        template_name,
        title=title,
        sections=list(map(render_section, sections)),
        stylesheet=Markup(read_static_asset("style.css") + read_static_asset("report.css")),
        view_script=Markup(read_static_asset("view.js")),
        plotly_script=Markup(get_plotlyjs()),
        **context,
    )
