"""One worker process. It exits whenever something is amiss, and its supervisor starts another."""

import asyncio
import contextlib
import gc
import logging
import multiprocessing
import os
import signal
import threading
import time
from typing import Any, LiteralString, override

import psycopg
from procrastinate import PsycopgConnector
from procrastinate.exceptions import ConnectorException
from psycopg.conninfo import make_conninfo
from sqlalchemy.exc import SQLAlchemyError

from evenhand.pipeline.run import warm_up
from evenhand.service.database.connection import connect
from evenhand.service.logs import configure_logs
from evenhand.service.outages import RETRY_SECONDS, is_outage
from evenhand.service.queue import (
    ERRANDS,
    HEARTBEAT_SECONDS,
    SCREENING,
    STALLED_SECONDS,
    queue,
    running_job_ids,
    worker_name,
)
from evenhand.service.resources import modules_named
from evenhand.service.runtime import Runtime
from evenhand.service.webhooks.tasks import dispatch
from evenhand.settings import Settings

log = logging.getLogger(__name__)

modules_named("tables")
modules_named("tasks")

# Summaries and training give way to screening, yet still end on a busy machine.
BACKGROUND_NICENESS = 10
ERRANDS_AT_ONCE = 8


def work(settings: Settings, conninfo: str, queue_name: str) -> None:
    # Until Procrastinate takes over the signals there is no job to finish.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    configure_logs()
    try:
        runtime = Runtime(settings, conninfo)
        if queue_name == SCREENING:
            warm_up(runtime.intake, runtime.assessor())
        elif queue_name != ERRANDS:
            os.nice(BACKGROUND_NICENESS)
        # What is loaded by now stays, so the collector need not go through it again.
        gc.freeze()
        presence = connect(make_conninfo(conninfo, application_name=worker_name(queue_name)), True)
        threading.Thread(target=_watch, args=[runtime, presence], daemon=True).start()
        asyncio.run(_take_jobs(runtime, queue_name))
    except Exception:
        log.exception("The worker stopped")


def _watch(runtime: Runtime, presence: psycopg.Connection) -> None:
    """Exit if the supervisor dies or Postgres restarts: Procrastinate may then go deaf.

    It also saves the stages' times, so that no job spends a transaction on them.
    """
    supervisor = multiprocessing.parent_process()
    with contextlib.suppress(psycopg.Error):
        while supervisor and supervisor.is_alive():
            presence.execute("SELECT 1")
            # A full disk fails this write, and must not terminate the running job.
            with contextlib.suppress(SQLAlchemyError), runtime.glance() as session:
                runtime.stopwatch.save(session)
            supervisor.join(timeout=1)
    while supervisor and supervisor.is_alive() and not _release_running_jobs(runtime):
        time.sleep(RETRY_SECONDS)
    os._exit(1)


def _release_running_jobs(runtime: Runtime) -> bool:
    """Return this process's jobs to the queue without incrementing `attempts`.

    Returns False while the database is unavailable.
    """
    try:
        if job_ids := list(running_job_ids):
            with connect(runtime.conninfo) as connection:
                connection.execute(
                    "UPDATE procrastinate_jobs SET status = 'todo'"
                    " WHERE id = ANY(%s) AND status = 'doing'",
                    [job_ids],
                )
    except psycopg.Error:
        return False
    return True


class _RetryingConnector(PsycopgConnector):
    """Retries job status and heartbeat writes until an outage ends.

    Procrastinate drops a failed status write, which leaves the job `doing` under a live worker.
    """

    @override
    async def execute_query_async(self, query: LiteralString, **arguments: Any) -> None:
        while True:
            try:
                await super().execute_query_async(query, **arguments)
                return
            except ConnectorException as error:
                if not is_outage(error):
                    raise
            await asyncio.sleep(RETRY_SECONDS)


async def _loosen(connection: psycopg.AsyncConnection) -> None:
    """Taking and finishing a job need not wait for the disk: after a crash it only runs again."""
    await connection.set_autocommit(True)
    await connection.execute("SET synchronous_commit = off; SET jit = off")


async def _take_jobs(runtime: Runtime, queue_name: str) -> None:
    connector = _RetryingConnector(
        conninfo=runtime.conninfo, min_size=1, max_size=2, configure=_loosen
    )
    with queue.replace_connector(connector):
        async with queue.open_async():
            errands = queue_name == ERRANDS
            chores = asyncio.create_task(_do_chores(runtime)) if errands else None
            await queue.run_worker_async(
                queues=[queue_name],
                concurrency=ERRANDS_AT_ONCE if errands else 1,
                additional_context={"runtime": runtime},
                delete_jobs="successful",
                # A new job is announced. Polling finds those that were put off, or held by a lock.
                fetch_job_polling_interval=0.5 if queue_name in (SCREENING, ERRANDS) else 2,
                update_heartbeat_interval=HEARTBEAT_SECONDS,
                # A draining worker sends no heartbeat; pruning it would only fail its last write.
                stalled_worker_timeout=10 * STALLED_SECONDS,
            )
            if chores:
                chores.cancel()


async def _do_chores(runtime: Runtime) -> None:
    jobs = queue.job_manager
    while True:
        try:
            await asyncio.to_thread(dispatch, runtime)
            # Another machine's worker may rescue the same job first.
            with contextlib.suppress(ConnectorException):
                for job in await jobs.get_stalled_jobs(seconds_since_heartbeat=STALLED_SECONDS):
                    await jobs.retry_job(job)
        except Exception:
            log.exception("A chore failed")
        await asyncio.sleep(1)
