"""Reads files in a child process, so that a parser that hangs or crashes costs one file."""

import contextlib
import json
import logging
import os
import selectors
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

from evenhand.pipeline.document import Document, Line
from evenhand.pipeline.read import limits
from evenhand.pipeline.review import NeedsReview

log = logging.getLogger(__name__)

HEADER_BYTES = 8


class Reader:
    """`read`, in a reused child with time and memory caps. Threads may share one: they take turns.

    The child is a new interpreter, not a fork or a `multiprocessing` process, so it is safe to
    start beside threads and from a pool's worker, and it holds none of the parent's models.
    """

    def __init__(
        self, seconds: float = limits.MAX_SECONDS, memory_bytes: int = limits.MAX_MEMORY_BYTES
    ) -> None:
        self._seconds = seconds
        self._memory_bytes = memory_bytes
        self._lock = threading.Lock()
        self._scratch = ""
        # Started now, so that its imports run while the caller loads its models.
        self._child: subprocess.Popen[bytes] | None = self._start()

    def read(self, data: bytes) -> Document:
        limits.check(len(data), limits.MAX_BYTES, "bytes")
        with self._lock:
            # A cleaner of temporary files may have deleted an idle child's directory.
            has_scratch = Path(self._scratch).is_dir()
            if self._child is None or self._child.poll() is not None or not has_scratch:
                self._stop()
                self._child = self._start()
            try:
                answer = self._ask(self._child, data)
            except BaseException:
                # Whatever interrupted us, a late answer must never be taken for the next file's.
                self._stop()
                raise
        if "errno" in answer:
            raise OSError(answer["errno"], os.strerror(answer["errno"]), self._scratch)
        if "diagnostic" in answer:
            log.error("A parser raised %s", answer["diagnostic"])
        if "reason" in answer:
            raise NeedsReview(answer["reason"], answer["detail"])
        return Document(tuple(Line(*line) for line in answer["lines"]), frozenset(answer["flags"]))

    def close(self) -> None:
        with self._lock:
            self._stop()

    def _start(self) -> subprocess.Popen[bytes]:
        # Tesseract and the .doc converters work on a copy. It goes here, where only we can look.
        self._scratch = tempfile.mkdtemp(prefix="evenhand-read-")
        return subprocess.Popen(
            # -P: modules in the working folder, which may hold applicants' files, are not imported.
            [
                sys.executable,
                "-P",
                "-m",
                f"{__package__}.child",
                str(self._memory_bytes),
                self._scratch,
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Parsers' warnings quote the file.
            stderr=subprocess.DEVNULL,
            bufsize=0,
            # Its own process group, so that Tesseract can be killed along with it.
            start_new_session=True,
        )

    def _stop(self) -> None:
        child, self._child = self._child, None
        if child is not None:
            with child, contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
            shutil.rmtree(self._scratch, ignore_errors=True)

    def _ask(self, child: subprocess.Popen[bytes], data: bytes) -> Any:
        assert child.stdin and child.stdout
        deadline = time.monotonic() + self._seconds
        unsent = memoryview(framed(data))
        received = bytearray()
        os.set_blocking(child.stdin.fileno(), False)
        with selectors.DefaultSelector() as pipes:
            pipes.register(child.stdin, selectors.EVENT_WRITE)
            pipes.register(child.stdout, selectors.EVENT_READ)
            while len(received) < HEADER_BYTES + int.from_bytes(received[:HEADER_BYTES]):
                ready = pipes.select(deadline - time.monotonic())
                if not ready:
                    raise limits.timed_out(self._seconds)
                for pipe, _ in ready:
                    if pipe.fileobj is child.stdout:
                        if not (chunk := os.read(pipe.fd, 1 << 20)):
                            raise _crashed()
                        received += chunk
                        continue
                    try:
                        unsent = unsent[os.write(pipe.fd, unsent) :]
                    except BrokenPipeError:
                        raise _crashed() from None
                    if not unsent:
                        pipes.unregister(child.stdin)
        return json.loads(received[HEADER_BYTES:])


def framed(message: bytes) -> bytes:
    return len(message).to_bytes(HEADER_BYTES) + message


def _crashed() -> NeedsReview:
    return NeedsReview(
        "reader_crashed",
        "The reader stopped or ran out of memory on this file. Ask for a new copy.",
    )
