"""The hourly job that applies the retention period, if there is one."""

from contextlib import suppress
from datetime import timedelta
from functools import partial
from uuid import UUID

from procrastinate import JobContext
from sqlalchemy import Text, cast, delete, select
from sqlalchemy.orm import Session

from evenhand.service.candidates.tables import Candidate
from evenhand.service.database.base import now
from evenhand.service.imports.tables import WaitingDecision
from evenhand.service.privacy.erasure import erase
from evenhand.service.privacy.retention import current_retention, expired
from evenhand.service.problems import Problem
from evenhand.service.queue import ERRANDS, enqueue, queue, runtime_of, task

BATCH = 200


@queue.periodic(cron="37 * * * *")
@task("retention", ERRANDS)
def apply_retention(context: JobContext, timestamp: int) -> None:
    runtime = runtime_of(context)
    with runtime.transaction() as session:
        if not (days := _days_in_force(session)):
            return
        due = session.scalars(expired(days).limit(BATCH)).all()
        held = select(Candidate.id).where(
            WaitingDecision.candidate_external_id.in_(
                [Candidate.external_id, cast(Candidate.id, Text)]
            ),
            Candidate.held_at.is_not(None),
        )
        stale = WaitingDecision.created_at <= now() - timedelta(days=days)
        session.execute(delete(WaitingDecision).where(stale, ~held.exists()))
    for candidate_id in due:
        # Not found if someone else has just erased them.
        with suppress(Problem), runtime.transaction() as session:
            erase(session, candidate_id, None, partial(_still_due, session, candidate_id))
    if len(due) == BATCH:
        with runtime.transaction() as session:
            enqueue(session, apply_retention, timestamp=timestamp)


def _still_due(session: Session, candidate_id: UUID) -> bool:
    """A hold, a new CV or a new period may have come since the list was made."""
    days = _days_in_force(session)
    return bool(days and session.scalar(expired(days).where(Candidate.id == candidate_id)))


def _days_in_force(session: Session) -> int | None:
    retention = current_retention(session)
    return retention.days if retention and retention.starts_at <= now() else None
