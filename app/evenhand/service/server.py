"""Runs the API, the workers or both, until Ctrl-C or SIGTERM."""

import gc
import os
import shlex
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

import uvicorn

from evenhand.errors import UserError
from evenhand.pipeline.model_cache import needed, prepare
from evenhand.roles import Role
from evenhand.service.app import create_app
from evenhand.service.database.access import open_database
from evenhand.service.database.base import now
from evenhand.service.errors import UNAVAILABLE
from evenhand.service.keys.service import create_key, valid_keys
from evenhand.service.logs import configure_logs
from evenhand.service.queue import screening_workers
from evenhand.service.reprocessing.startup import start_reprocessing
from evenhand.service.runtime import Runtime
from evenhand.service.supervisor import supervised
from evenhand.settings import Settings

DEMO_KEY_DAYS = 30
REQUEST_DRAIN_SECONDS = 10
EXIT_TIMEOUT_SECONDS = 2


def serve(settings: Settings, demo: bool) -> None:
    with _limit_exit_time(), _listen(settings) as listener, _running(settings) as runtime:
        url = _url(listener)
        lines = [f"Evenhand is ready.\n  Swagger UI: {url}/docs\n  Review pages: {url}/app"]
        if demo:
            lines.append(_start_demo(runtime))
        with runtime.transaction() as session:
            if session.scalar(valid_keys().limit(1)) is None:
                folder = f" --data-dir {shlex.quote(str(settings.data_dir))}"
                where = "" if settings.database_url else folder
                lines.append(f"  Make a key with: evenhand keys create --role admin{where}")
        config = uvicorn.Config(
            create_app(runtime),
            log_config=None,
            access_log=False,
            server_header=False,
            ws="none",
            timeout_keep_alive=30,
            timeout_graceful_shutdown=REQUEST_DRAIN_SECONDS,
        )
        server = uvicorn.Server(config)
        arguments = (runtime, "\n".join(lines), lambda: server.started)
        threading.Thread(target=_announce, args=arguments, daemon=True).start()
        # What is loaded by now stays, so the collector need not go through it again.
        gc.freeze()
        _run_until_signal(server, listener)


def _run_until_signal(server: uvicorn.Server, listener: socket.socket) -> None:
    """In a thread that can be abandoned: a cancelled request still awaits its worker thread."""
    thread = threading.Thread(target=server.run, args=[[listener]], name="api", daemon=True)
    thread.start()
    try:
        thread.join()
        raise UserError("The API stopped unexpectedly. The log above has the cause.")
    finally:
        server.should_exit = True
        thread.join(REQUEST_DRAIN_SECONDS + 1)


def work(settings: Settings) -> None:
    with _running(settings) as runtime:
        _announce(runtime, "The worker is ready.")
        while True:
            signal.pause()


@contextmanager
def _running(settings: Settings) -> Iterator[Runtime]:
    configure_logs()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, _leave)
    prepare(needed(settings) if settings.workers else ["encoder", "tagger", "ner"], settings)
    with open_database(settings, lasting=True) as database:
        runtime = Runtime(settings, database.conninfo)
        start_reprocessing(runtime)
        with supervised(runtime, database):
            yield runtime


@contextmanager
def _limit_exit_time() -> Iterator[None]:
    """At exit Python joins all threads, including those of requests that uvicorn cancelled."""
    try:
        yield
    except SystemExit as request:
        timer = threading.Timer(EXIT_TIMEOUT_SECONDS, os._exit, [request.code])
        timer.daemon = True
        timer.start()
        raise


def _leave(*_: object) -> None:
    # A second signal must not cut short the draining that this one starts.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    sys.exit(0)


def _listen(settings: Settings) -> socket.socket:
    """Taken first, so that a port in use is reported before minutes of preparing models."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((settings.host, settings.port))
        # With SO_REUSEADDR, other sockets can bind to the port until this one listens.
        listener.listen()
    except OSError as error:
        listener.close()
        raise UserError(
            f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}. "
            "Choose another port with --port or EVENHAND_PORT."
        ) from None
    return listener


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _start_demo(runtime: Runtime) -> str:
    # Imported here: only the demo needs the libraries that draw its files.
    from evenhand.service.demo.load import load_demo

    load_demo(runtime)
    with runtime.transaction() as session:
        _, secret = create_key(session, Role.ADMIN, "Demo", now() + timedelta(days=DEMO_KEY_DAYS))
    return f"  Key (admin, for {DEMO_KEY_DAYS} days): {secret}"


def _announce(
    runtime: Runtime, message: str, is_serving: Callable[[], bool] = lambda: True
) -> None:
    while not is_serving() or (runtime.settings.workers and not _has_screening_worker(runtime)):
        time.sleep(0.1)
    print(message, flush=True)


def _has_screening_worker(runtime: Runtime) -> bool:
    with suppress(*UNAVAILABLE), runtime.transaction() as session:
        return screening_workers(session) > 0
    return False
