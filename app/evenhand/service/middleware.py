"""Around every request: a size limit, a log line and a timing."""

import logging
import re
import time
from uuid import uuid4

from fastapi import HTTPException
from prometheus_client import Histogram
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evenhand.service.cvs.upload import MAX_UPLOAD_BODY, TOO_LARGE
from evenhand.service.errors import as_problem, respond
from evenhand.service.logs import request_id
from evenhand.service.problems import Problem

log = logging.getLogger(__name__)

MAX_BODY = 2**20
MAX_FILE_BODY = 100 * 2**20
# Holds all the requirements of the longest advert, with every field that the API gave.
MAX_VACANCY_BODY = 16 * 2**20
VACANCY_EDIT = re.compile(r"PATCH .*/v1/vacancies/[^/]+/?|POST .*/app/vacancies/[^/]+/requirements")
FILE_ROUTES = ("/bulk", "/import", "/train")
QUIET_ROUTES = {"/healthz", "/readyz", "/metrics"}
DURATION = Histogram("evenhand_request_seconds", "Time to answer.", ["route", "status"])


class BodyLimit:
    """Refuses by the declared length at once, and counts the bytes of a body that declares none."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        limit, refusal = MAX_BODY, "A request's body may be at most 1 MB."
        posted_to = scope["path"].rstrip("/") if scope["method"] == "POST" else ""
        if posted_to.endswith("/v1/cvs"):
            limit, refusal = MAX_UPLOAD_BODY, TOO_LARGE
        elif posted_to.endswith(FILE_ROUTES):
            limit, refusal = MAX_FILE_BODY, "One request may hold at most 100 MB of files."
        elif VACANCY_EDIT.fullmatch(f"{scope['method']} {scope['path']}"):
            limit, refusal = MAX_VACANCY_BODY, "An edit of a vacancy may be at most 16 MB."
        if int(Headers(scope=scope).get("content-length", 0)) > limit:
            await respond(Problem(413, refusal))(scope, receive, send)
            return
        received = 0

        async def receive_counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                # The one kind of error that FastAPI's body parser lets through unchanged.
                raise HTTPException(413, refusal)
            return message

        await self.app(scope, receive_counted, send)


class RequestLog:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        current = uuid4().hex
        request_id.set(current)
        start, status = time.perf_counter(), 0

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                headers["X-Request-Id"] = current
                headers["X-Content-Type-Options"] = "nosniff"
                if "/v1/" in scope["path"]:
                    headers["Cache-Control"] = "no-store"
            await send(message)

        try:
            await self.app(scope, receive, send_with_headers)
        except Exception as error:
            problem = as_problem(error)
            if not status:
                await respond(problem)(scope, receive, send_with_headers)
        # The route's pattern, never the path: that may hold a candidate's external id.
        route = scope.get("root_path", "") + getattr(scope.get("route"), "path", "/other")
        seconds = time.perf_counter() - start
        DURATION.labels(route, status).observe(seconds)
        if route not in QUIET_ROUTES:
            log.info("%s %s %d %.0f ms", scope["method"], route, status, seconds * 1000)
