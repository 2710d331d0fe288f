"""Bells and locks: how one process waits for another."""

import asyncio
from uuid import UUID, uuid4

from sqlalchemy import text
from sqlalchemy.orm import Session

from evenhand.service.cvs.tables import Cv
from evenhand.service.database.connection import lock
from evenhand.service.waiting import bell, heard, listen
from tests import samples
from tests.waiting import PATIENCE


def test_a_worker_rings_for_an_upload_that_is_waited_for(api, engine, conninfo):
    person = uuid4().hex
    cv = api.upload(samples.CLERK, external_id=person)
    with Session(engine) as session:
        document_id = session.get(Cv, UUID(cv["id"])).document_id
    own, another = bell(document_id), bell(-1)

    async def upload_until_heard():
        listener = asyncio.create_task(listen(lambda: conninfo))
        # The first may ring before the listener has connected.
        while not own.is_set():
            await asyncio.to_thread(api.upload, samples.CLERK, external_id=person)
            await heard(own)
        listener.cancel()

    asyncio.run(asyncio.wait_for(upload_until_heard(), PATIENCE))
    assert not another.is_set()


def test_a_lock_is_taken_again_whenever_it_was_let_go(engine):
    held = text(
        "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()"
    )
    with Session(engine) as session:
        savepoint = session.begin_nested()
        lock(session, "test")
        savepoint.rollback()
        for _ in range(2):
            assert session.scalar(held) == 0
            lock(session, "test")
            assert session.scalar(held) == 1
            session.commit()
