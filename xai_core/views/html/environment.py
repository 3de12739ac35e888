"""The Jinja environment and the static assets."""

from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

_ENVIRONMENT = Environment(
    loader=PackageLoader("xai_core.views"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def render_template(template_name: str, /, **context: object) -> Markup:
    """Render the template `template_name`. Every string in `context` but Markup is escaped."""
    return Markup(_ENVIRONMENT.get_template(template_name).render(context))


def read_static_asset(file_name: str) -> str:
    """Return the contents of `file_name` in `views/static`."""
    return files("xai_core.views").joinpath("static", file_name).read_text("utf-8")
