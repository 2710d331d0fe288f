from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from evenhand.service.candidates.schemas import CandidateRead
from evenhand.service.candidates.tables import Candidate
from evenhand.service.database.base import now
from evenhand.service.dependencies import AppRuntime
from evenhand.service.events.service import record
from evenhand.service.events.types import EventType
from evenhand.service.exports.changes import snapshot
from evenhand.service.fields import Label
from evenhand.service.keys.access import Admin, Hiring, HrSystem
from evenhand.service.privacy.erasure import erase
from evenhand.service.privacy.export import export_candidate
from evenhand.service.privacy.retention import current_retention, expired, set_retention
from evenhand.service.privacy.schemas import (
    CandidateExport,
    Days,
    Hold,
    Notice,
    RetentionPut,
    RetentionRead,
)
from evenhand.service.privacy.wording import notice
from evenhand.service.problems import find
from evenhand.service.runtime import Runtime
from evenhand.service.vacancies.tables import Vacancy, VacancyVersion

router = APIRouter(tags=["Privacy"])


@router.get("/vacancies/{id}/notice", summary="Write the notice to candidates")
def get_notice(
    runtime: AppRuntime,
    _: Hiring,
    id: UUID,
    contact: Annotated[Label, Query(description="Whom candidates ask.")] = "our recruiting team",
) -> Notice:
    """Publish it with the advert, and again whenever the requirements change."""
    with runtime.transaction() as session:
        version = session.get_one(VacancyVersion, (id, find(session, Vacancy, id).version))
        retention = current_retention(session)
    text = notice(version.advert, contact, retention.days if retention else None)
    return Notice(vacancy_version=version.version, text=text)


@router.get("/candidates/{id}/export", summary="Export all that is held on a candidate (logged)")
def get_export(runtime: AppRuntime, key: HrSystem, id: UUID) -> CandidateExport:
    """Each result comes with an explanation that is written for the candidate."""
    with snapshot(runtime) as session:
        export = export_candidate(session, id, key)
    with runtime.transaction() as session:
        record(session, "candidate.exported", key_id=key.id, candidate_id=id)
    return export


@router.delete("/candidates/{id}", status_code=204, summary="Erase a candidate")
def erase_candidate(runtime: AppRuntime, key: HrSystem, id: UUID) -> None:
    """Deletes files, text, vectors, results, decisions and demographics. It cannot be undone."""
    with runtime.transaction() as session:
        erase(session, id, key.id)


def _hold(runtime: Runtime, key_id: UUID, id: UUID, reason: str | None) -> CandidateRead:
    with runtime.transaction() as session:
        candidate = find(session, Candidate, id, with_for_update={"key_share": True})
        if candidate.hold_reason != reason:
            candidate.hold_reason = reason
            candidate.held_at = (candidate.held_at or now()) if reason else None
            kind: EventType = "hold.placed" if reason else "hold.lifted"
            record(session, kind, key_id=key_id, candidate_id=id)
    with runtime.transaction() as session:
        return CandidateRead.model_validate(find(session, Candidate, id))


@router.put("/candidates/{id}/hold", summary="Place a legal hold")
def place_hold(runtime: AppRuntime, key: Admin, id: UUID, body: Hold) -> CandidateRead:
    """Neither a request nor the retention period erases this candidate until it is lifted."""
    return _hold(runtime, key.id, id, body.reason)


@router.delete("/candidates/{id}/hold", summary="Lift a legal hold")
def lift_hold(runtime: AppRuntime, key: Admin, id: UUID) -> CandidateRead:
    return _hold(runtime, key.id, id, None)


def _retention(session: Session, trial: int | None = None) -> RetentionRead:
    current = None if trial else current_retention(session)
    days = current.days if current else trial
    due = session.scalar(select(func.count()).select_from(expired(days).subquery())) if days else 0
    return RetentionRead(days=days, starts_at=current.starts_at if current else None, due=due)


@router.get("/retention", summary="Read the retention period, or try one")
def get_retention(
    runtime: AppRuntime,
    _: Admin,
    days: Annotated[Days | None, Query(description="Count whom this period would erase.")] = None,
) -> RetentionRead:
    with runtime.transaction() as session:
        return _retention(session, days)


@router.put("/retention", summary="Set the retention period")
def put_retention(runtime: AppRuntime, key: Admin, body: RetentionPut) -> RetentionRead:
    """From 24 hours later, candidates are erased once they have been kept this long."""
    with runtime.transaction() as session:
        set_retention(session, body.days, key.id)
        return _retention(session)
