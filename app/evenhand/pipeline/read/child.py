"""The process behind `Reader`: files arrive on stdin and answers leave on stdout."""

import contextlib
import importlib
import json
import os
import queue
import resource
import shutil
import signal
import sys
import threading
from typing import Any

from evenhand.pipeline.read.errors import ParserError
from evenhand.pipeline.read.formats import read
from evenhand.pipeline.read.reader import HEADER_BYTES, framed
from evenhand.pipeline.review import NeedsReview

# Imported while the parent loads its models, so that the first file does not wait for them.
LIKELY_NEEDED = ("evenhand.pipeline.read.pdf", "ftfy")


def serve(memory_bytes: int, scratch: str) -> None:
    os.environ["TMPDIR"] = scratch
    # pytesseract imports pandas if it can, for an output type that is not used here.
    sys.modules["pandas"] = None  # type: ignore[assignment]
    # A core dump would hold the CV.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError):  # already lower, or macOS, which has no such cap
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not end up in an answer

    files: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(files, scratch), daemon=True).start()
    for module in LIKELY_NEEDED:
        if files.empty():
            importlib.import_module(module)

    while True:
        answers.write(framed(json.dumps(_answer(files.get())).encode()))
        answers.flush()


def _listen(files: queue.SimpleQueue[bytes], scratch: str) -> None:
    """Stdin closes when the parent dies, even in the middle of a file: we and Tesseract go too."""
    try:
        while header := sys.stdin.buffer.read(HEADER_BYTES):
            files.put(sys.stdin.buffer.read(int.from_bytes(header)))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        os.killpg(os.getpid(), signal.SIGKILL)


def _answer(data: bytes) -> dict[str, Any]:
    try:
        document = read(data)
    except OSError as error:
        return {"errno": error.errno}
    except ParserError as error:
        return {"reason": error.reason, "detail": error.detail, "diagnostic": error.diagnostic}
    except NeedsReview as review:
        return {"reason": review.reason, "detail": review.detail}
    lines = [(line.text, line.page, line.size, line.bold, line.margin) for line in document.lines]
    return {"lines": lines, "flags": sorted(document.flags)}


if __name__ == "__main__":
    serve(int(sys.argv[1]), sys.argv[2])
