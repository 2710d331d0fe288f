"""What protects every page: its headers, a check of where a form came from, and plain errors."""

from urllib.parse import urlencode, urlsplit

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evenhand.service.errors import as_problem, respond
from evenhand.service.pages.responses import from_script, redirect, render
from evenhand.service.problems import Problem
from evenhand.web.words import label_fields

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}
TITLES = {403: "That is not allowed", 404: "There is nothing here"}


class PageSecurityMiddleware:
    """Plain ASGI: Starlette's `BaseHTTPMiddleware` would end a failed download as if complete."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, has_started = Request(scope), False

        async def send_with_headers(message: Message) -> None:
            nonlocal has_started
            if message["type"] == "http.response.start":
                has_started = True
                headers = MutableHeaders(scope=message)
                if "etag" in headers:
                    headers["Cache-Control"] = "no-cache"
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            if request.method == "POST" and _from_elsewhere(request):
                raise Problem(403, "This form was sent from another site.")
            await self.app(scope, receive, send_with_headers)
        except Exception as error:
            if has_started:
                raise
            await handle(request, error)(scope, receive, send_with_headers)


def _from_elsewhere(request: Request) -> bool:
    """Covers the sign-in form too, which has no cookie yet to tie a token to."""
    if site := request.headers.get("sec-fetch-site"):
        return site != "same-origin"
    origin = request.headers.get("origin")
    return origin is not None and urlsplit(origin).netloc != request.url.netloc


def _explain(request: Request, problem: Problem) -> Response:
    detail = label_fields(problem.detail)
    if from_script(request):
        return respond(Problem(problem.status, detail))
    if problem.status == 401:
        asked = f"{request.url.path}?{request.url.query}".rstrip("?")
        back = f"?{urlencode({'then': asked})}" if request.method == "GET" else ""
        return redirect(request, f"/app/sign-in{back}")
    title = TITLES.get(problem.status, "That did not work")
    return render(request, "error.html", problem.status, title=title, detail=detail)


def handle(request: Request, error: Exception) -> Response:
    problem = as_problem(error)
    if isinstance(error, RequestValidationError) or problem.detail == "Not Found":
        problem = Problem(404, "This address is incomplete or out of date.")
    return _explain(request, problem)
