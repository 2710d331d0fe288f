"""Chooses the CVs that the LLM summarises, and keeps it out of the way of screening."""

import logging
import time
from datetime import timedelta
from typing import Any
from uuid import UUID

from procrastinate import JobContext
from sqlalchemy import bindparam, exists, select, update
from sqlalchemy.orm import Session

from evenhand.pipeline.summary import SummaryUnavailable
from evenhand.pipeline.summary.result import SummaryFailure
from evenhand.service.cvs.analyses import load_analyses
from evenhand.service.cvs.tables import Document
from evenhand.service.database.base import now
from evenhand.service.events.tables import Event
from evenhand.service.exports.changes import touch
from evenhand.service.queue import (
    SCREENING,
    SUMMARIES,
    Priority,
    enqueue,
    has_work,
    out_of_attempts,
    runtime_of,
    task,
)
from evenhand.service.screenings.tables import Application
from evenhand.service.waiting import ring

log = logging.getLogger(__name__)

TOP = 20
# The delay before each retry after a transient failure of the endpoint.
RETRY_DELAYS_SECONDS = (5, 30, 120, 600, 1800)
PROCESSING_FAILURE = SummaryFailure(
    reason="processing_failed",
    detail="Evenhand could not write this summary. Its log has the error.",
)
# In this queue a top CV's priority is its score in tenths, and one that is asked for comes first.
ASKED = 1001
# CVs come in runs, so the LLM leaves the cores alone for this long after one.
QUIET = timedelta(seconds=3)
# A steady trickle of CVs has no such pause. A summary waits this many seconds for one.
LONGEST_WAIT = 300

_TOP = (
    select(Application.document_id, Application.value)
    .where(Application.vacancy_id == bindparam("vacancy"), Application.position <= 0)
    .order_by(Application.position, Application.id)
    .limit(TOP)
)
_BEST = _TOP.subquery()
_UNSUMMARISED = (
    select(Document.id, _BEST.c.value)
    .join(_BEST, _BEST.c.document_id == Document.id)
    .where(Document.summary_status.is_(None))
    # Whoever holds such a row is queueing it already; waiting could deadlock.
    .with_for_update(key_share=True, skip_locked=True, of=Document)
)
_SET = (
    update(Document)
    .where(Document.id == bindparam("document"))
    .where(Document.summary_status.is_distinct_from("written"))
    .returning(Document.id)
)
# The log has no index by time, and its last few events tell enough.
_LATEST = select(Event.type, Event.created_at).order_by(Event.id.desc()).limit(100).subquery()
_SCREENED = select(
    exists().where(_LATEST.c.type == "cv.screened", _LATEST.c.created_at > bindparam("since"))
)


def request_summary(session: Session, document_id: int, priority: Priority) -> None:
    if _set(session, document_id, summary_status="queued"):
        urgency = ASKED if priority is Priority.WAITING else priority
        _enqueue(session, document_id, urgency, top_only=False)


def request_top_summaries(session: Session, vacancy_id: UUID) -> None:
    for id, score in session.connection().execute(_UNSUMMARISED, {"vacancy": vacancy_id}):
        _set(session, id, summary_status="queued")
        _enqueue(session, id, round(10 * score), top_only=True)


def _enqueue(session: Session, document_id: int, priority: int, top_only: bool) -> None:
    due = round(time.time()) + LONGEST_WAIT
    enqueue(
        session, summarise, priority=priority, document_id=document_id, top_only=top_only, due=due
    )


def _in_any_top(session: Session, document_id: int) -> bool:
    vacancies = session.scalars(select(Application.vacancy_id).filter_by(document_id=document_id))
    return any(document_id in session.scalars(_TOP, {"vacancy": each}) for each in vacancies.all())


def _set(session: Session, document_id: int, **values: object) -> bool:
    """False if the summary is written already, or the CV erased."""
    if session.connection().scalar(_SET, {"document": document_id, **values}) is None:
        return False
    touch(session, documents=[document_id])
    return True


def record_failure(
    session: Session, document_id: int, failure: SummaryFailure, status: str | None
) -> None:
    """Attach `failure` to the extract, set `summary_status` to `status` and notify waiters."""
    outline = session.scalar(select(Document.outline).filter_by(id=document_id))
    summary = (
        outline and outline.summary and outline.summary.model_copy(update={"failure": failure})
    )
    _set(session, document_id, summary=summary, summary_status=status)
    ring(session, document_id)


def is_busy(session: Session, due: float) -> bool:
    """Once the time `due` has come, a summary waits only for the CVs that are in the queue."""
    if has_work(session, SCREENING):
        return True
    return time.time() < due and bool(session.scalar(_SCREENED, {"since": now() - QUIET}))


@task("summarise", SUMMARIES)
def summarise(
    context: JobContext, document_id: int, top_only: bool, due: int, retry_count: int = 0
) -> None:
    runtime = runtime_of(context)

    def requeue(session: Session, delay: int, **changes: Any) -> None:
        arguments: dict[str, Any] = context.job.task_kwargs | changes
        enqueue(session, summarise, priority=context.job.priority, delay=delay, **arguments)

    with runtime.glance() as session:
        # A long import must not hold up a person. This worker is niced, so screening goes on.
        busy = context.job.priority != ASKED and is_busy(session, due)
    if busy:
        # Back in line, so that one that is asked for meanwhile can pass it.
        time.sleep(1)
        with runtime.transaction() as session:
            requeue(session, 0)
        return
    with runtime.transaction() as session:
        status = session.execute(select(Document.summary_status).filter_by(id=document_id)).first()
        if status is None or status.summary_status in ("written", "failed"):
            return
        if out_of_attempts(context):
            record_failure(session, document_id, PROCESSING_FAILURE, None)
            return
        # Later uploads may have pushed it down the ranking. Its extract stays.
        if top_only and not _in_any_top(session, document_id):
            _set(session, document_id, summary_status=None)
            return
    assessor = runtime.assessor()
    pipeline_query = select(Document.pipeline).filter_by(id=document_id)
    with runtime.glance() as session:
        pipeline_version = session.scalar(pipeline_query)
        analyses = load_analyses(session, assessor, [document_id])
    # Erased a moment ago.
    if not analyses:
        return
    analysis, vectors = analyses[document_id]
    try:
        summary = runtime.summariser().summarise(analysis.profile, vectors, analysis.skills)
    except SummaryUnavailable as error:
        log.warning("No summary for document %d (%s): %s", document_id, error.failure.reason, error)
        with runtime.transaction() as session:
            if error.is_transient and retry_count < len(RETRY_DELAYS_SECONDS):
                record_failure(session, document_id, error.failure, "queued")
                requeue(session, RETRY_DELAYS_SECONDS[retry_count], retry_count=retry_count + 1)
            else:
                # With None, `request_top_summaries` may queue it again; "failed" needs a request.
                final_status = None if error.is_transient else "failed"
                record_failure(session, document_id, error.failure, final_status)
        return
    with runtime.transaction() as session:
        # If the CV was read again meanwhile, `summary` may quote text that is now masked.
        # That job has queued another summary.
        if session.scalar(pipeline_query.with_for_update(key_share=True)) != pipeline_version:
            return
        _set(session, document_id, summary=summary, summary_status="written")
        ring(session, document_id)
