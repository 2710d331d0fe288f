"""Limits how many heavy requests run at once, so that they cannot starve the others.

Each class of route has its own semaphore. A queued request holds no thread and no database
connection, its body is on disk, and it is dropped if its client disconnects.
"""

import asyncio
import re
from contextvars import ContextVar
from dataclasses import dataclass

import anyio
from fastapi import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evenhand.service.request_body import MAX_IN_MEMORY_BYTES, SpooledBody

QUEUE_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class RouteClass:
    # Matched against "METHOD /path".
    pattern: str
    concurrency: int
    # A request with a smaller body is not limited.
    min_body_bytes: int = 0


# The concurrencies must add up to less than the connection pool's limit of 15.
ROUTE_CLASSES = (
    RouteClass(r"POST /v1/cvs", 2, min_body_bytes=MAX_IN_MEMORY_BYTES),
    RouteClass(r"POST /.*/(bulk|import|train)", 2),
    RouteClass(r"GET /v1/vacancies/[^/]+/screenings\.csv", 2),
    RouteClass(
        r"GET /v1/(technical-file[^/]+|\w+/[^/]+/(files/[^/]+|cutoffs|export|original|blind\.pdf))",
        2,
    ),
    RouteClass(
        r"POST /v1/search|GET /v1/(applications|retention|vacancies(/[^/]+/(screenings|counts))?)",
        4,
    ),
)


class Permit:
    """One request's share of a semaphore. Releasing it is idempotent."""

    def __init__(self, semaphore: asyncio.Semaphore) -> None:
        self._semaphore = semaphore
        self.is_held = False

    async def acquire(self, receive: Receive) -> None:
        """The body must be consumed already, so that `receive` returns only on a disconnect."""

        async def cancel_on_disconnect() -> None:
            await receive()
            tasks.cancel_scope.cancel()

        with anyio.move_on_after(QUEUE_TIMEOUT_SECONDS) as timeout:
            async with anyio.create_task_group() as tasks:
                if self._semaphore.locked():
                    tasks.start_soon(cancel_on_disconnect)
                self.is_held = await self._semaphore.acquire()
                tasks.cancel_scope.cancel()
        if self.is_held:
            return
        if timeout.cancel_called:
            # HTTPException is the only error that FastAPI's body parser does not turn into a 400.
            detail = "Too many requests of this kind are running. Nothing was done; try again."
            raise HTTPException(503, detail, {"Retry-After": "10"})
        raise ClientDisconnect

    def release(self) -> None:
        if self.is_held:
            self.is_held = False
            self._semaphore.release()


_current_permit: ContextVar[Permit | None] = ContextVar("current_permit", default=None)


def release_permit() -> None:
    """For a request whose heavy work is done, but which still waits for a worker or its client."""
    if permit := _current_permit.get():
        permit.release()


class AdmissionMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._semaphores = {
            route_class: asyncio.Semaphore(route_class.concurrency) for route_class in ROUTE_CLASSES
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route_class = _classify_request(scope) if scope["type"] == "http" else None
        # A page's call to the API runs under the page's permit: a second one could deadlock.
        if route_class is None or (
            (outer_permit := _current_permit.get()) and outer_permit.is_held
        ):
            await self.app(scope, receive, send)
            return
        permit, body = Permit(self._semaphores[route_class]), SpooledBody(scope, receive)
        is_admitted = False

        async def admit_request() -> None:
            nonlocal is_admitted
            is_admitted = True
            await body.load()
            if body.size >= route_class.min_body_bytes:
                await permit.acquire(receive)

        async def receive_after_admission() -> Message:
            # On the first read, so that the endpoint can refuse a caller before a file is spooled.
            if not is_admitted:
                await admit_request()
            return await body.replay()

        async with body.file:
            try:
                with _current_permit.set(permit):
                    if scope["method"] == "GET":
                        await admit_request()
                    await self.app(scope, receive_after_admission, send)
            finally:
                permit.release()


def _classify_request(scope: Scope) -> RouteClass | None:
    path = scope["path"].removeprefix(scope.get("root_path", "")).rstrip("/")
    for route_class in ROUTE_CLASSES:
        if re.fullmatch(route_class.pattern, f"{scope['method']} {path}"):
            return route_class
    return None
