"""Streams one of the API's downloads to a browser. httpx's ASGI transport would buffer it."""

import asyncio
import json

import httpx
from fastapi import Response
from starlette.types import Message, Receive, Scope, Send

from evenhand.service.problems import Problem

FORWARDED_HEADERS = (b"content-type", b"content-disposition", b"content-length")


class ForwardedDownload(Response):
    """Runs `api_request` in this process. The browser's disconnect cancels it."""

    def __init__(self, api_request: httpx.Request) -> None:
        super().__init__()
        self._api_request = api_request

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        url = self._api_request.url
        api_scope = {
            "type": "http",
            "method": "GET",
            "scheme": url.scheme,
            "path": url.path,
            "query_string": url.query,
            "headers": [(name.lower(), value) for name, value in self._api_request.headers.raw],
        }
        pending_messages: list[Message] = [{"type": "http.request"}]
        status, error_body = 0, bytearray()

        async def receive_empty_body() -> Message:
            return pending_messages.pop() if pending_messages else await receive()

        async def forward_message(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [
                    header for header in message["headers"] if header[0] in FORWARDED_HEADERS
                ]
            if status < 400:
                await send(message)
            else:
                error_body.extend(message.get("body", b""))

        # In a task of its own, so that the API's request id does not replace the page's.
        api = scope["app"].state.api
        await asyncio.create_task(api(api_scope, receive_empty_body, forward_message))
        if status >= 400:
            raise Problem(status, json.loads(error_body)["detail"])
