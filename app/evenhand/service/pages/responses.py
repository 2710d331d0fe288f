"""Pages and redirects."""

import re
from datetime import datetime
from typing import Any

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from evenhand.roles import Role
from evenhand.service.pages.seen import seen
from evenhand.web import words

HOME = "/app/"


def _day(moment: str) -> str:
    day = datetime.fromisoformat(moment)
    return f"{day.day} {day:%b %Y}"


_TEMPLATES = Environment(
    loader=PackageLoader("evenhand.web", "pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {"words": words, "seen": seen}
_TEMPLATES.filters |= {
    "day": _day,
    "counted": words.counted,
    "number": "{:g}".format,
    "percent": lambda share, places=1: "–" if share is None else f"{share:.{places}%}",
}


def render(request: Request, template: str, status: int = 200, **context: Any) -> Response:
    stay = getattr(request.state, "stay", None)
    role = stay and stay.key.role
    shared = {
        "path": request.url.path,
        "here": f"{request.url.path}?{request.url.query}".rstrip("?"),
        "key": stay and stay.key,
        "csrf": stay and stay.csrf,
        "notice": None,
        # These only hide what would be refused. The API decides.
        "hires": role in (Role.ADMIN, Role.RECRUITER, Role.INTEGRATION),
        "audits": role in (Role.ADMIN, Role.AUDITOR),
    }
    return HTMLResponse(_TEMPLATES.get_template(template).render(shared | context), status)


def from_script(request: Request) -> bool:
    """Our script sends forms itself, so that an error leaves what was typed in place."""
    return "x-requested-with" in request.headers


def redirect(request: Request, path: str) -> Response:
    """To one of our own pages, whatever a form or a link asked for."""
    own = re.fullmatch(rf"{HOME}[\w/-]*(\?[\w=&%.+-]*)?(#[\w-]+)?", path, re.ASCII)
    status = 204 if from_script(request) and request.method == "POST" else 303
    return Response(status_code=status, headers={"Location": path if own else HOME})
