"""Keeps the worker processes, and the embedded Postgres, running."""

import logging
import multiprocessing
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import forkserver
from multiprocessing.process import BaseProcess
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evenhand.service.database.access import Database
    from evenhand.service.runtime import Runtime

log = logging.getLogger(__name__)

DRAIN_SECONDS = 30
_processes = multiprocessing.get_context("forkserver")


def preload_workers() -> None:
    """Have the workers' code imported once, on another core, while this process carries on."""
    _processes.set_forkserver_preload(["evenhand.service.worker"])
    forkserver.ensure_running()


@contextmanager
def supervised(runtime: Runtime, database: Database) -> Iterator[None]:
    """Run workers during the block. On leaving it, each finishes the job that it is on."""
    from evenhand.service.queue import QUEUES, SCREENING
    from evenhand.service.worker import work

    settings = runtime.settings
    queues = [*QUEUES, *[SCREENING] * (settings.workers - 1)] if settings.workers else []
    workers: dict[int, BaseProcess] = {}
    stopping = threading.Event()

    def revive() -> None:
        if not (conninfo := database.ensure_running()):
            return
        runtime.conninfo = conninfo
        for slot, name in enumerate(queues):
            if slot not in workers or not workers[slot].is_alive():
                if slot in workers:
                    log.warning("A %s worker stopped; starting another", name)
                process = _processes.Process(target=work, args=(settings, conninfo, name))
                process.start()
                workers[slot] = process

    def keep_running() -> None:
        pause = 0
        while not stopping.wait(pause):
            pause = 1
            try:
                revive()
            except OSError, EOFError:
                log.exception("Could not start a process")
        # Drained in this thread: a revived Postgres stops when the thread that started it ends.
        _drain(list(workers.values()))

    thread = threading.Thread(target=keep_running, name="supervisor")
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


def _drain(workers: list[BaseProcess]) -> None:
    deadline = time.monotonic() + DRAIN_SECONDS
    for worker in workers:
        worker.terminate()
    for worker in workers:
        worker.join(max(deadline - time.monotonic(), 0))
        worker.kill()
        worker.join()
