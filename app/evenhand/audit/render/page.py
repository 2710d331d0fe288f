"""A report as one HTML file, with no script and nothing to fetch."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from evenhand.audit.render import blocks

_TEMPLATES = Environment(
    loader=PackageLoader("evenhand.web", "reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["kind"] = lambda part: type(part).__name__
_TEMPLATES.filters["css"] = lambda colour: f"#{colour.hexval()[2:]}"


def to_html(document: blocks.Document) -> str:
    return _TEMPLATES.get_template("report.html").render(document=document, palette=blocks)
