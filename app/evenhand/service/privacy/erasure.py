"""Erases a person. Foreign keys take most of their rows; this finds the rest."""

from collections.abc import Callable, Sequence
from datetime import UTC
from uuid import UUID

from psycopg.errors import LockNotAvailable
from sqlalchemy import delete, select, text
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from evenhand.service.candidates.tables import Candidate
from evenhand.service.cvs.tables import Cv, Document
from evenhand.service.events.service import record
from evenhand.service.exports import changes
from evenhand.service.idempotency.service import forget
from evenhand.service.imports.tables import WaitingDecision
from evenhand.service.imports.waiting import waiting_for
from evenhand.service.problems import Problem, find
from evenhand.service.screenings.decisions import lock_applications
from evenhand.service.screenings.tables import Application

# A job that is running already finds its document gone, and stores nothing.
_DROP_JOBS = text("""
    DELETE FROM procrastinate_jobs
    WHERE status <> 'doing' AND args ->> 'document_id' = ANY(CAST(:documents AS text[]))
""")


def _lock(
    session: Session, candidate_id: UUID
) -> tuple[Candidate, list[int], Sequence[Application]]:
    """Lets go and starts again rather than wait while holding some of the rows.

    Whoever holds an application may need its document or candidate next, to check a foreign key.
    """
    theirs = select(Document.id).filter_by(candidate_id=candidate_id).order_by(Document.id)
    while True:
        try:
            with session.begin_nested():
                session.execute(text("SET LOCAL lock_timeout = '100ms'"))
                candidate = find(session, Candidate, candidate_id, with_for_update=True)
                documents = list(session.scalars(theirs.with_for_update()))
                applications = lock_applications(session, Application.candidate_id == candidate_id)
                session.execute(text("SET LOCAL lock_timeout TO DEFAULT"))
            return candidate, documents, applications
        except OperationalError as error:
            if not isinstance(error.orig, LockNotAvailable):
                raise


def erase(
    session: Session,
    candidate_id: UUID,
    key_id: UUID | None,
    only_if: Callable[[], bool] = lambda: True,
) -> None:
    """`only_if` is asked once nothing about the person can change any more."""
    candidate, documents, applications = _lock(session, candidate_id)
    if not only_if():
        return
    if candidate.held_at:
        raise Problem(
            409,
            f"This candidate is under a legal hold since {candidate.held_at:%Y-%m-%d}; their "
            "`hold_reason` says why. An administrator must lift it first.",
        )
    cvs = session.scalars(select(Cv.id).where(Cv.document_id.in_(documents)))

    changes.forget(session, [candidate_id, *cvs, *(each.id for each in applications)])
    forget(session, candidate_id)
    session.execute(_DROP_JOBS, {"documents": list(map(str, documents))})
    session.execute(delete(WaitingDecision).where(waiting_for(candidate, applications)))
    session.delete(candidate)
    record(
        session,
        "candidate.erased",
        key_id=key_id,
        candidate_id=candidate_id,
        vacancy_ids=[each.vacancy_id for each in applications],
        applied_on=[each.applied_at.astimezone(UTC).date() for each in applications],
        reindex=documents,
    )
