"""The job queue. Jobs carry ids only, since arguments are stored and logged; any may run twice."""

import logging
import time
from collections.abc import Callable
from enum import IntEnum
from functools import wraps
from typing import Any

from procrastinate import App, JobContext, PsycopgConnector, RetryStrategy, SyncPsycopgConnector
from procrastinate.manager import JobManager
from procrastinate.tasks import Task
from sqlalchemy import ColumnElement, Text, cast, column, exists, table, text
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Session

from evenhand.service.database.connection import driver_of
from evenhand.service.outages import RETRY_SECONDS, is_outage
from evenhand.service.runtime import Runtime

log = logging.getLogger(__name__)

Job = Task[Any, Any, Any]

queue = App(connector=PsycopgConnector())
# Never opened: it writes through the caller's connection, which a worker's connector cannot do.
_writer = JobManager(SyncPsycopgConnector())

SCREENING = "screening"
SUMMARIES = "summaries"
TRAINING = "training"
# Short jobs that mostly wait, for the network or the database. One worker runs several at once.
ERRANDS = "errands"
QUEUES = (SCREENING, SUMMARIES, TRAINING, ERRANDS)
HEARTBEAT_SECONDS = 2
# A worker that has been silent for this long is taken for dead, and its job is given to another.
STALLED_SECONDS = 20
MAX_ATTEMPTS = 5
# The ids of the jobs that this process is executing.
running_job_ids: set[int | None] = set()

_JOBS = table("procrastinate_jobs", column("task_name"), column("lock"), column("args", JSONB))


class Priority(IntEnum):
    # Stored CVs after a change of pipeline, model or skills.
    REPROCESSING = -30
    # Below every upload, including bulk uploads at BACKGROUND.
    RESCORING = -20
    BACKGROUND = -10
    NORMAL = 0
    # Someone is waiting for the answer.
    WAITING = 10


def task(name: str, queue_name: str = SCREENING) -> Callable[[Callable[..., None]], Job]:
    """Registers a job that is retried, and must itself check `out_of_attempts`.

    A job that fails because of an outage is replaced by a new job, so it consumes no attempt.
    """
    retry = RetryStrategy(max_attempts=MAX_ATTEMPTS + 1, linear_wait=1)

    def register_task(function: Callable[..., None]) -> Job:
        @wraps(function)
        def run_job(context: JobContext, /, **arguments: Any) -> None:
            running_job_ids.add(context.job.id)
            try:
                function(context, **arguments)
            except Exception as error:
                if not is_outage(error):
                    raise
                log.warning("An outage interrupted a %s job; requeuing it", name, exc_info=True)
                _requeue_job(context)
            finally:
                running_job_ids.discard(context.job.id)

        return queue.task(name=name, queue=queue_name, pass_context=True, retry=retry)(run_job)

    return register_task


def _requeue_job(context: JobContext) -> None:
    """Enqueue a copy of the current job, blocking until the database accepts it."""
    job = context.job
    arguments: dict[str, Any] = job.task_kwargs
    while True:
        time.sleep(RETRY_SECONDS)
        try:
            with runtime_of(context).transaction() as session:
                job_task = queue.tasks[job.task_name]
                enqueue(session, job_task, priority=job.priority, lock=job.lock, **arguments)
            return
        except Exception as error:
            if not is_outage(error):
                raise


def out_of_attempts(context: JobContext) -> bool:
    """Counts crashes too, which Procrastinate's own limit does not."""
    return context.job.attempts >= MAX_ATTEMPTS


def runtime_of(context: JobContext) -> Runtime:
    runtime: Runtime = context.additional_context["runtime"]
    return runtime


def enqueue(
    session: Session,
    job: Job,
    *,
    priority: int = Priority.NORMAL,
    lock: str | None = None,
    delay: int = 0,
    **ids: Any,
) -> None:
    """The job exists if and only if the session's transaction commits."""
    later = job.configure(
        priority=int(priority), lock=lock, schedule_in={"seconds": delay} if delay else None
    )
    _writer.defer_job(later.make_new_job(**ids), driver_of(session))


def has_active_job(
    *tasks: Job, lock: ColumnElement[str] | None = None, **argument_columns: Any
) -> ColumnElement[bool]:
    """SQL condition: a job of one of `tasks` is queued or running with this lock and arguments."""
    condition = exists().where(
        _JOBS.c.task_name.in_([job_task.name for job_task in tasks]),
        text("procrastinate_jobs.status IN ('todo', 'doing')"),
        *(_JOBS.c.args[key].astext == cast(value, Text) for key, value in argument_columns.items()),
    )
    return condition if lock is None else condition.where(_JOBS.c.lock == lock)


def has_work(session: Session, queue_name: str) -> bool:
    query = text(
        "SELECT 1 FROM procrastinate_jobs WHERE queue_name = :name AND status IN ('todo', 'doing')"
        " AND (scheduled_at IS NULL OR scheduled_at <= now()) LIMIT 1"
    )
    return session.scalar(query, {"name": queue_name}) is not None


def worker_name(queue_name: str) -> str:
    """The application name of the connection that a ready worker holds open."""
    return f"evenhand {queue_name} worker"


def screening_workers(session: Session) -> int:
    query = text(
        "SELECT count(*) FROM pg_stat_activity"
        " WHERE datname = current_database() AND application_name = :name"
    )
    return int(session.scalar(query, {"name": worker_name(SCREENING)}))
