"""The signed-in person behind a request: their calls to the API, and the pages that they get."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from typing import Annotated, Any

import httpx
from fastapi import Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from sqlalchemy.orm import Session
from starlette.datastructures import FormData

from evenhand.service.pages import stays
from evenhand.service.pages.forwarding import ForwardedDownload
from evenhand.service.pages.responses import from_script, redirect, render
from evenhand.service.problems import Problem
from evenhand.service.runtime import Runtime

Json = dict[str, Any]
# The requirements form has three fields for each requirement of the longest advert.
MAX_FORM_FIELDS = 80_000


def runtime_of(request: Request) -> Runtime:
    runtime: Runtime = request.app.state.api.state.runtime
    return runtime


async def in_transaction[T](request: Request, work: Callable[[Session], T]) -> T:
    def run() -> T:
        with runtime_of(request).transaction() as session:
            return work(session)

    return await run_in_threadpool(run)


@dataclass
class Visitor:
    request: Request
    stay: stays.Stay
    api: httpx.AsyncClient
    form: FormData = field(default_factory=FormData)

    async def call(self, method: str, path: str, **options: Any) -> httpx.Response:
        # In a task of its own, so that the API's request id does not replace the page's.
        answer = await asyncio.create_task(self.api.request(method, path, **options))
        if answer.is_error:
            raise Problem(answer.status_code, answer.json()["detail"])
        return answer

    async def get(self, path: str, **params: Any) -> Json:
        found: Json = (await self.call("GET", path, params=given(params))).json()
        return found

    async def get_all(self, path: str, **params: Any) -> list[Json]:
        items, cursor = [], None
        while True:
            page = await self.get(path, limit=1000, cursor=cursor, **params)
            items += page["items"]
            if not (cursor := page["next_cursor"]):
                return items

    async def send(self, method: str, path: str, **body: Any) -> Json:
        answer = await self.call(method, path, json=given(body))
        return answer.json() if answer.content else {}

    async def download(self, path: str, **params: Any) -> Response:
        return ForwardedDownload(self.api.build_request("GET", path, params=given(params)))

    def texts(self, name: str) -> list[str]:
        """A field of the form. Browsers send each line break as two characters."""
        values = self.form.getlist(name)
        return [each.replace("\r\n", "\n").strip() for each in values if isinstance(each, str)]

    def text(self, name: str) -> str:
        return next(iter(self.texts(name)), "")

    def fields(self, *names: str) -> Json:
        return {name: self.text(name) for name in names}

    async def page(self, template: str, **context: Any) -> Response:
        # A page that refreshes itself in the background must not use the notice up.
        notice = None if from_script(self.request) else self.stay.notice
        if notice:
            await self._set_notice(None)
        return await run_in_threadpool(render, self.request, template, notice=notice, **context)

    async def go(self, path: str, notice: str = "", undo: Json | None = None) -> Response:
        if notice:
            await self._set_notice({"text": notice, "undo": undo})
        return redirect(self.request, path)

    async def _set_notice(self, notice: stays.Notice | None) -> None:
        cookie = self.stay.cookie
        await in_transaction(self.request, lambda db: stays.set_notice(db, cookie, notice))


def given(fields: Json) -> Json:
    """A field that was left empty means the API's default."""
    return {name: value for name, value in fields.items() if value not in (None, "")}


async def _visitor(request: Request) -> AsyncIterator[Visitor]:
    cookie = request.cookies.get(stays.COOKIE, "")
    stay = await in_transaction(request, lambda session: stays.resume(session, cookie))
    if stay is None:
        raise Problem(401, "You are signed out. Copy what you typed, then reload to sign in.")
    request.state.stay = stay
    api = httpx.AsyncClient(
        # Straight into this process's own API: no socket is opened.
        transport=httpx.ASGITransport(request.app.state.api),
        base_url=f"{request.url.scheme}://{request.url.netloc}/v1",
        headers={"Authorization": f"Bearer {stay.secret}", "Accept-Encoding": "identity"},
        trust_env=False,
    )
    if request.method != "POST":
        yield Visitor(request, stay, api)
        return
    # Only now is the body read: a stranger cannot make the server spool files.
    async with request.form(max_fields=MAX_FORM_FIELDS) as form:
        visitor = Visitor(request, stay, api, form)
        if not secrets.compare_digest(visitor.text("csrf").encode(), stay.csrf.encode()):
            raise Problem(403, "This page is from an earlier sign-in. Reload it and try again.")
        yield visitor


SignedIn = Annotated[Visitor, Depends(_visitor)]
