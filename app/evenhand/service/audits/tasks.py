"""The jobs that compute an audit and store it for good, and that start scheduled ones."""

import time
from datetime import timedelta
from uuid import UUID

from procrastinate import JobContext
from sqlalchemy import select
from sqlalchemy.orm import Session

from evenhand.audit import words
from evenhand.audit.counterfactuals import summarise
from evenhand.audit.disclosure import is_too_small, withhold_figures
from evenhand.audit.replay import replays
from evenhand.audit.report import Report
from evenhand.pipeline.analysis import Versions
from evenhand.service.audits.applicants import in_scope
from evenhand.service.audits.schemas import Scope
from evenhand.service.audits.snapshot import take_snapshot
from evenhand.service.audits.steps import load_rows, take_step, trials_of
from evenhand.service.audits.tables import Audit, Schedule
from evenhand.service.database.base import now
from evenhand.service.events.service import record
from evenhand.service.queue import (
    ERRANDS,
    Priority,
    enqueue,
    out_of_attempts,
    queue,
    runtime_of,
    task,
)
from evenhand.service.screenings.staleness import has_stale_score
from evenhand.service.screenings.tables import Application
from evenhand.service.screenings.views import STATUS
from evenhand.service.vacancies.tables import Vacancy

# After this, CVs that are still being screened are reported as not scored.
PATIENCE = timedelta(minutes=10)
# After this, an audit gives its worker up to any CV that is waiting.
TURN_SECONDS = 2


def start_audit(
    session: Session, scope: Scope, key_id: UUID | None, schedule_id: UUID | None = None
) -> Audit:
    audit = Audit(scope=scope, schedule_id=schedule_id)
    session.add(audit)
    session.flush()
    enqueue(session, run_audit, audit_id=str(audit.id))
    record(session, "audit.requested", key_id=key_id, audit_id=audit.id)
    return audit


def start_scheduled(session: Session, schedule: Schedule, key_id: UUID | None = None) -> None:
    today = now().date()
    start = today - timedelta(days=schedule.period_days)
    scope = Scope(**dict(schedule.options), period_start=start, period_end=today)
    start_audit(session, scope, key_id, schedule.id)
    # Runs that were missed while the service was down are not made up for.
    every = timedelta(days=schedule.every_days)
    schedule.next_run_at += every * ((now() - schedule.next_run_at) // every + 1)


@queue.periodic(cron="*/10 * * * *")
@task("start_due_audits", ERRANDS)
def start_due_audits(context: JobContext, timestamp: int) -> None:
    with runtime_of(context).transaction() as session:
        due = select(Schedule).where(Schedule.next_run_at <= now())
        for schedule in session.scalars(due.with_for_update(skip_locked=True)).all():
            start_scheduled(session, schedule)


@task("audit")
def run_audit(context: JobContext, audit_id: str) -> None:
    runtime = runtime_of(context)
    with runtime.transaction() as session:
        audit = session.get(Audit, UUID(audit_id), with_for_update={"key_share": True})
        if audit is None or audit.status != "pending":
            return
        if out_of_attempts(context):
            audit.status = "failed"
            record(session, "audit.failed", audit_id=audit.id)
            return
        if audit.context is None:
            if now() - audit.created_at < PATIENCE and _still_screening(
                session, audit.scope, runtime.assessor().versions
            ):
                enqueue(session, run_audit, delay=1, audit_id=audit_id)
                return
            take_snapshot(session, audit)
        end_of_turn = time.monotonic() + TURN_SECONDS
        while take_step(session, runtime, audit):
            if time.monotonic() > end_of_turn:
                enqueue(session, run_audit, priority=Priority.BACKGROUND, audit_id=audit_id)
                return
        _finish(session, audit)


def _still_screening(session: Session, scope: Scope, versions: Versions) -> bool:
    unscored = select(Application.id).join(Application.document).where(*in_scope(scope))
    unfinished = (STATUS == "pending") | has_stale_score(versions)
    unscored = unscored.join(Vacancy, Vacancy.id == Application.vacancy_id).where(unfinished)
    return session.scalar(unscored.limit(1)) is not None


def _finish(session: Session, audit: Audit) -> None:
    assert audit.report is not None
    report, trials = audit.report.model_copy(), trials_of(session, audit)
    rows = load_rows(session, audit)
    report.alternatives = replays([row for _, row in rows], exclude_small=report.exclude_small)
    report.counterfactuals = summarise(trials)
    if len(trials) < audit.scope.counterfactuals:
        note = (
            f"{len(trials)} of the {audit.scope.counterfactuals} CVs asked for could be rewritten."
        )
        report.notes = [*report.notes, note]
    audit.too_small = report.applicants > 0 and is_too_small(rows)
    if audit.too_small:
        # Not stored, since the figures would outlast the erasure of the people behind them.
        report = withhold_figures(report)
    adverse = _adverse(report)
    before = _adverse(_previous(session, audit)) if audit.schedule_id else adverse
    audit.report, audit.status = report, "done"
    if not audit.too_small:
        audit.headline, audit.adverse_findings = words.headline(report), len(adverse)
    record(session, "audit.completed", audit_id=audit.id)
    if turned := adverse - before:
        # No group is named: the HR system reads events, and may not read demographics.
        record(
            session,
            "audit.turned_adverse",
            audit_id=audit.id,
            schedule_id=audit.schedule_id,
            findings=len(turned),
        )


def _previous(session: Session, audit: Audit) -> Report:
    earlier = select(Audit.report).filter_by(schedule_id=audit.schedule_id, status="done")
    return session.scalar(earlier.order_by(Audit.created_at.desc()).limit(1)) or Report(tables=[])


def _adverse(report: Report) -> set[tuple[str | None, ...]]:
    return {
        (table.vacancy, table.stage, table.domain, table.hiring_stage, *table.by, *row.group)
        for table, row in report.adverse()
    }
