"""Lets a request wait for a worker, on any machine, without asking again and again."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from weakref import WeakValueDictionary

import psycopg
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import text
from sqlalchemy.orm import Session

# A bell can go unheard, as when Postgres restarts. This is the most that it then costs.
LONGEST_PAUSE = 1

_RING = text("SELECT pg_notify('bells', :name)")
_bells: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()


def bell(document_id: int) -> asyncio.Event:
    """Take it before the job that is to ring it is committed."""
    return _bells.setdefault(str(document_id), asyncio.Event())


def ring(session: Session, document_id: int) -> None:
    """It is heard when the transaction commits."""
    session.connection().execute(_RING, {"name": str(document_id)})


async def listen(get_conninfo: Callable[[], str]) -> None:
    while True:
        conninfo = get_conninfo()
        with contextlib.suppress(psycopg.OperationalError):
            async with await psycopg.AsyncConnection.connect(conninfo, autocommit=True) as line:
                await line.execute("LISTEN bells")
                async for notice in line.notifies():
                    if rung := _bells.pop(notice.payload, None):
                        rung.set()
        await asyncio.sleep(LONGEST_PAUSE)


async def heard(bell: asyncio.Event) -> None:
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(bell.wait(), LONGEST_PAUSE)


async def wait_until[T](
    read: Callable[[], T],
    done: Callable[[T], bool],
    seconds: float,
    bell: asyncio.Event | None = None,
) -> T:
    """Read until done or out of time, holding no thread or connection in between."""
    start = time.monotonic()
    while True:
        rung = bell is None or bell.is_set()
        value = await run_in_threadpool(read)
        waited = time.monotonic() - start
        if done(value) or waited >= seconds:
            return value
        if bell and not rung:
            await heard(bell)
        else:
            await asyncio.sleep(min(max(waited / 10, 0.02), 0.5))
