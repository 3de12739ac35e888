"""The pages that a visitor without a session sees."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse

_ENVIRONMENT = Environment(
    loader=PackageLoader("xai_core.access"), autoescape=True, undefined=StrictUndefined
)
_HEADERS = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}


def render_page(template_name: str, status_code: int, **context: object) -> HTMLResponse:
    """Return the template `template_name`, rendered with `context`, under `status_code`."""
    html = _ENVIRONMENT.get_template(f"{template_name}.html").render(context)
    return HTMLResponse(html, status_code, _HEADERS)
