"""Who has been kept for longer than an administrator allows."""

from datetime import timedelta
from uuid import UUID

from sqlalchemy import Select, delete, or_, select
from sqlalchemy.orm import Session

from evenhand.service.candidates.tables import Candidate
from evenhand.service.cvs.tables import Cv, Document
from evenhand.service.database.base import now
from evenhand.service.database.connection import lock
from evenhand.service.events.service import record
from evenhand.service.privacy.tables import Retention
from evenhand.service.screenings.tables import Application, Decision
from evenhand.service.vacancies.tables import Vacancy

# Time to notice that 36 was typed for 365. Erasure cannot be undone.
GRACE = timedelta(hours=24)


def current_retention(session: Session) -> Retention | None:
    return session.scalar(select(Retention))


def set_retention(session: Session, days: int | None, key_id: UUID) -> None:
    lock(session, "retention")
    old = current_retention(session)
    if days == (old.days if old else None):
        return
    session.execute(delete(Retention))
    if days:
        session.add(Retention(days=days, starts_at=now() + GRACE))
    record(session, "retention.set", key_id=key_id, days=days)


def expired(days: int) -> Select[UUID]:
    """Nothing was received about them in that time, no hold protects them, and no job awaits."""
    limit = now() - timedelta(days=days)
    in_the_running = or_(Application.outcome.is_(None), Application.outcome == "advanced")
    recent_decision = select(Decision.id).where(
        Decision.application_id == Application.id, Decision.created_at > limit
    )
    live_application = (
        select(Application.id)
        .join(Vacancy)
        .where(Application.candidate_id == Candidate.id)
        .where(
            (Application.created_at > limit)
            | (Vacancy.closed_at.is_(None) & in_the_running)
            | recent_decision.exists()
        )
    )
    recent_cv = (
        select(Cv.id)
        .join(Document)
        .where(Document.candidate_id == Candidate.id, Cv.created_at > limit)
    )
    return select(Candidate.id).where(
        Candidate.held_at.is_(None),
        Candidate.created_at <= limit,
        ~recent_cv.exists(),
        ~live_application.exists(),
    )
