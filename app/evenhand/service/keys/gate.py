"""Checks the key and its rate before any of a request's body is read."""

import math
import time

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security.utils import get_authorization_scheme_param
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.types import ASGIApp, Receive, Scope, Send

from evenhand.service.errors import respond
from evenhand.service.keys.service import authenticate
from evenhand.service.keys.tables import Key
from evenhand.service.problems import Problem
from evenhand.service.runtime import Runtime

NO_KEY = Problem(
    401,
    "Send a valid key as `Authorization: Bearer KEY`; in Swagger UI, press Authorize. "
    "`evenhand keys create --role ROLE` makes one.",
    {"WWW-Authenticate": "Bearer"},
)


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "").removeprefix(scope.get("root_path", ""))
        if scope["type"] != "http" or not path.startswith("/v1/"):
            await self.app(scope, receive, send)
            return
        request = Request(scope)
        runtime: Runtime = request.app.state.runtime
        key = await run_in_threadpool(_key_of, runtime, request)
        refusal = self._over_limit(runtime, key) if key else NO_KEY
        request.state.key = key
        await (respond(refusal) if refusal else self.app)(scope, receive, send)

    def _over_limit(self, runtime: Runtime, key: Key) -> Problem | None:
        limit = RateLimitItemPerMinute(runtime.settings.requests_per_minute)
        if self._limiter.hit(limit, str(key.id)):
            return None
        reset = self._limiter.get_window_stats(limit, str(key.id)).reset_time
        wait = max(math.ceil(reset - time.time()), 1)
        detail = f"A key may make {limit.amount} requests a minute. Try again in {wait} s."
        return Problem(429, detail, {"Retry-After": str(wait)})


def _key_of(runtime: Runtime, request: Request) -> Key | None:
    scheme, secret = get_authorization_scheme_param(request.headers.get("authorization"))
    if scheme.lower() != "bearer":
        return None
    with runtime.glance() as session:
        return authenticate(session, secret.strip())
