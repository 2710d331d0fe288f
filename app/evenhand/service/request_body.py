"""Buffers a request's body on disk, so that a slow or queued client holds little memory."""

from collections.abc import AsyncIterator

import anyio
from fastapi import HTTPException, Request
from starlette.types import Message, Receive, Scope

MAX_IN_MEMORY_BYTES = 2**20
CHUNK_BYTES = 2**18


class SpooledBody:
    """The caller must close `file`."""

    def __init__(self, scope: Scope, receive: Receive) -> None:
        self.file = anyio.SpooledTemporaryFile(max_size=MAX_IN_MEMORY_BYTES)
        self.size = 0
        self._request = Request(scope, receive)
        self._is_replayed = False

    async def load(self) -> None:
        """Receive the whole body. Raises `ClientDisconnect` if it is cut off."""
        try:
            async for chunk in self._request.stream():
                self.size += len(chunk)
                await self.file.write(chunk)
            await self.file.seek(0)
        except OSError:
            detail = "The server has no temporary disk space for this request. Try again."
            raise HTTPException(503, detail, {"Retry-After": "30"}) from None

    async def iterate_chunks(self) -> AsyncIterator[bytes]:
        while chunk := await self.file.read(CHUNK_BYTES):
            yield chunk
        await self.file.seek(0)

    async def replay(self) -> Message:
        """An ASGI `receive`: the loaded body, then the client's disconnect."""
        if self._is_replayed:
            return await self._request.receive()
        chunk = await self.file.read(CHUNK_BYTES)
        self._is_replayed = len(chunk) < CHUNK_BYTES
        return {"type": "http.request", "body": chunk, "more_body": not self._is_replayed}
