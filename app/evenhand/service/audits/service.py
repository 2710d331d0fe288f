"""What an auditor can ask for."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from evenhand.audit.applicant import Replay
from evenhand.audit.disclosure import TOO_SMALL, is_too_small
from evenhand.audit.replay import replays
from evenhand.service.audits.applicants import counted
from evenhand.service.audits.schemas import (
    AuditCreate,
    Cutoffs,
    Options,
    ScheduleCreate,
    Scope,
)
from evenhand.service.audits.tables import Audit, Schedule
from evenhand.service.audits.tasks import start_audit, start_scheduled
from evenhand.service.database.base import now
from evenhand.service.events.service import record
from evenhand.service.problems import Problem, find, missing
from evenhand.service.vacancies.tables import Vacancy


def request_audit(session: Session, sent: AuditCreate, key_id: UUID | None) -> Audit:
    scope = Scope(**sent.model_dump(exclude={"vacancy_id"}))
    if sent.vacancy_id:
        scope.vacancy_ids.append(sent.vacancy_id)
    if scope.period_start and scope.period_end and scope.period_start > scope.period_end:
        raise Problem(422, "`period_start` is after `period_end`.")
    scope.demo = _is_demo(session, scope)
    return start_audit(session, scope, key_id)


def schedule_audits(session: Session, sent: ScheduleCreate, key_id: UUID) -> Schedule:
    schedule = Schedule(
        options=Options(**dict(sent) | {"demo": _is_demo(session, sent)}),
        every_days=sent.every_days,
        period_days=sent.period_days,
        next_run_at=now(),
    )
    session.add(schedule)
    session.flush()
    record(session, "audit_schedule.created", key_id=key_id, schedule_id=schedule.id)
    start_scheduled(session, schedule, key_id)
    return schedule


def _is_demo(session: Session, options: Options) -> bool:
    found = session.scalars(select(Vacancy.demo).where(Vacancy.id.in_(options.vacancy_ids))).all()
    if len(found) < len(set(options.vacancy_ids)):
        raise missing(Vacancy)
    kinds = set(found)
    if options.demo is not None:
        kinds.add(options.demo)
    if len(kinds) > 1:
        raise Problem(422, "Demo data never mixes with real data. Audit the two separately.")
    return True in kinds


def try_cutoffs(
    session: Session, vacancy_id: UUID, cutoffs: Sequence[float], key_id: UUID
) -> Cutoffs:
    scope = Scope(vacancy_ids=[vacancy_id], demo=find(session, Vacancy, vacancy_id).demo)
    applicants = {}
    for row in counted(session, scope):
        if row.score_today is not None:
            row.applicant.replay = Replay(cutoff=row.vacancy.cutoff, score=row.score_today)
            applicants[row.candidate_id] = row.applicant
    record(session, "demographics.read", key_id=key_id, vacancy_id=vacancy_id)
    if is_too_small(applicants.items()):
        return Cutoffs(applicants=len(applicants), cutoffs=[], notes=[TOO_SMALL])
    return Cutoffs(applicants=len(applicants), cutoffs=replays([*applicants.values()], cutoffs))
