"""Runs a POST or PATCH that has an `Idempotency-Key` once, and replays its answer."""

import hashlib
import json
import re
from collections.abc import AsyncIterator, Callable
from typing import Any
from uuid import UUID

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from python_multipart.multipart import parse_options_header
from sqlalchemy.orm import Session
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evenhand.service.cvs.views import find_cv
from evenhand.service.events.service import candidates_concerned
from evenhand.service.idempotency.service import claim, release, remember
from evenhand.service.idempotency.tables import Replay
from evenhand.service.request_body import SpooledBody
from evenhand.service.runtime import Runtime

# Their answers hold a secret that is shown once and never stored.
SECRET_ROUTES = ("/v1/keys", "/v1/webhooks", "/rotate-secret")
# Their responses hold demographic figures. Only the id is stored, and a retry is answered by
# `GET {route}/{id}`, which logs the read and applies the disclosure rules.
REFETCHED_ROUTES = ("/v1/audits",)
# Their responses hold a CV's anonymised text. If reprocessing has replaced that text since, a retry
# is answered by `GET /v1/cvs/{id}`.
CV_ROUTES = ("/v1/cvs", "/summary")
# They change nothing, and their responses quote many CVs, so a retry runs again.
READ_ONLY_ROUTES = ("/v1/search",)
CANDIDATE_ID = re.compile(rb'"candidate_id":"([0-9a-f-]{36})"')


class Idempotent:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The gate lets no request into /v1 without a key.
        key = scope.get("state", {}).get("key")
        changes = key and scope["method"] in ("POST", "PATCH")
        changes = changes and not scope["path"].endswith(READ_ONLY_ROUTES)
        if not changes or not (token := Headers(scope=scope).get("idempotency-key")):
            await self.app(scope, receive, send)
            return
        digest = hashlib.sha256(key.id.bytes + token.strip('"').encode()).digest()
        body = SpooledBody(scope, receive)
        async with body.file:
            await body.load()
            await self._run_once(scope, body, send, digest)

    async def _run_once(self, scope: Scope, body: SpooledBody, send: Send, digest: bytes) -> None:
        request = Request(scope)
        runtime: Runtime = request.app.state.runtime
        fingerprint = await compute_fingerprint(request, body.iterate_chunks())
        if stored := await _in_transaction(runtime, claim, digest, fingerprint):
            await self._send_replay(stored, scope, body.replay, send)
            return

        answer: list[Message] = []
        concerned: set[UUID] = set()
        candidates_concerned.set(concerned)

        async def hold(message: Message) -> None:
            answer.append(message)

        try:
            await self.app(scope, body.replay, hold)
        finally:
            await _settle(runtime, digest, scope["path"], answer, concerned)
        for message in answer:
            await send(message)

    async def _send_replay(
        self, stored: Replay, scope: Scope, receive: Receive, send: Send
    ) -> None:
        status, headers = stored.status or 200, {"Idempotent-Replayed": "true"}
        if not (path := await _find_refetch_path(scope, stored.body or b"")):
            await Response(stored.body, status, headers, stored.media_type)(scope, receive, send)
            return

        async def send_as_replay(message: Message) -> None:
            if message.get("status") == 200:
                message["status"] = status
                MutableHeaders(scope=message).update(headers)
            await send(message)

        get_scope = {**scope, "method": "GET", "path": path, "query_string": b""}
        await self.app(get_scope, receive, send_as_replay)


async def _find_refetch_path(scope: Scope, stored_body: bytes) -> str | None:
    """Return the path whose GET answers a retry, or None if `stored_body` can be replayed."""
    if scope["path"].endswith(REFETCHED_ROUTES):
        return f"{scope['path']}/{json.loads(stored_body)['id']}"
    if scope["path"].endswith(CV_ROUTES):
        cv, runtime = json.loads(stored_body), scope["app"].state.runtime
        stored_text = cv["anonymised_text"]
        if stored_text and stored_text != await _in_transaction(runtime, _get_text, UUID(cv["id"])):
            return f"{scope['path'].partition('/v1/cvs')[0]}/v1/cvs/{cv['id']}"
    return None


def _get_text(session: Session, cv_id: UUID) -> str | None:
    reading = find_cv(session, cv_id).document.reading
    return reading.anonymised_text if reading else None


async def _settle(
    runtime: Runtime, digest: bytes, path: str, answer: list[Message], concerned: set[UUID]
) -> None:
    if not answer or answer[0]["status"] >= 300:
        # Nothing was done, so the client may mend the request and send it under the same key.
        await _in_transaction(runtime, release, digest)
        return
    body = b"".join(message.get("body", b"") for message in answer)
    concerned |= {UUID(found.decode()) for found in CANDIDATE_ID.findall(body)}
    media_type = Headers(raw=answer[0]["headers"]).get("content-type")
    if path.endswith(REFETCHED_ROUTES):
        body = json.dumps({"id": json.loads(body)["id"]}).encode()
    kept = None if path.endswith(SECRET_ROUTES) else body
    await _in_transaction(
        runtime, remember, digest, answer[0]["status"], media_type, kept, concerned
    )


async def compute_fingerprint(request: Request, chunks: AsyncIterator[bytes]) -> bytes:
    """Excludes the multipart boundary, which a client generates anew for each retry."""
    boundary = parse_options_header(request.headers.get("content-type"))[1].get(b"boundary", b"")
    fingerprint = hashlib.sha256(
        f"{request.method} {request.url.path}?{request.url.query}\n".encode()
    )
    tail = b""
    async for chunk in chunks:
        *parts, last_part = (tail + chunk).split(boundary) if boundary else [chunk]
        # The end of this chunk may be the start of a boundary.
        tail_offset = max(len(last_part) - len(boundary), 0)
        fingerprint.update(b"".join([*parts, last_part[:tail_offset]]))
        tail = last_part[tail_offset:]
    fingerprint.update(tail)
    return fingerprint.digest()


async def _in_transaction[T](runtime: Runtime, step: Callable[..., T], *arguments: Any) -> T:
    def run() -> T:
        with runtime.transaction() as session:
            return step(session, *arguments)

    return await run_in_threadpool(run)
