"""Streams a download through a temporary file, so that a slow client holds no connection."""

import os
import tempfile
import threading
from collections.abc import Generator
from contextlib import closing

import anyio
from fastapi import Response
from starlette.types import Receive, Scope, Send

from evenhand.service.admission import release_permit
from evenhand.service.problems import Problem

CHUNK_BYTES = 2**18
SEND_TIMEOUT_SECONDS = 60


class SpooledResponse(Response):
    """A thread writes `chunks` at full speed while the client reads at its own.

    A disconnect closes `chunks`. If `chunks` fails after its first item, or the client stops
    reading, the response is left incomplete, which clients report as a failed download.
    """

    def __init__(self, chunks: Generator[bytes], headers: dict[str, str], media_type: str) -> None:
        self.status_code, self.media_type, self.background = 200, media_type, None
        self.init_headers(headers)
        self._chunks = chunks
        self._cancelled = threading.Event()
        self._written_bytes = 0
        self._is_complete = False
        self._error: Exception | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._progress = anyio.Event()
        with tempfile.TemporaryFile() as self._file:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._produce_body)
                tasks.start_soon(self._cancel_on_disconnect, receive, tasks.cancel_scope)
                try:
                    await self._send_body(send)
                finally:
                    self._cancelled.set()
                    tasks.cancel_scope.cancel()
        if self._error:
            raise self._error

    @staticmethod
    async def _cancel_on_disconnect(receive: Receive, scope: anyio.CancelScope) -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        scope.cancel()

    async def _produce_body(self) -> None:
        try:
            await anyio.to_thread.run_sync(self._write_chunks)
        except OSError:
            detail = "The server has no temporary disk space for this download. Try again."
            self._error = Problem(503, detail, {"Retry-After": "30"})
        except Exception as error:
            self._error = error
        release_permit()
        self._is_complete = True
        self._progress.set()

    def _write_chunks(self) -> None:
        with closing(self._chunks):
            for chunk in self._chunks:
                if self._cancelled.is_set():
                    return
                self._file.write(chunk)
                self._file.flush()
                self._written_bytes += len(chunk)
                anyio.from_thread.run_sync(lambda: self._progress.set())

    async def _send_body(self, send: Send) -> None:
        offset = 0
        while not self._error:
            size = min(self._written_bytes - offset, CHUNK_BYTES)
            if not size and not self._is_complete:
                self._progress = anyio.Event()
                await self._progress.wait()
                continue
            if not offset:
                start = {"type": "http.response.start", "status": 200, "headers": self.raw_headers}
                await send(start)
            chunk = await anyio.to_thread.run_sync(os.pread, self._file.fileno(), size, offset)
            with anyio.move_on_after(SEND_TIMEOUT_SECONDS) as timeout:
                await send({"type": "http.response.body", "body": chunk, "more_body": size > 0})
            if timeout.cancelled_caught or not size:
                return
            offset += size
