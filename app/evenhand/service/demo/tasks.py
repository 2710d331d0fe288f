"""The demo's hiring managers decide once the CVs are scored, and are then audited."""

from procrastinate import JobContext
from sqlalchemy import select

from evenhand.service.audits.schemas import AuditCreate
from evenhand.service.audits.service import request_audit
from evenhand.service.queue import Priority, enqueue, runtime_of, task
from evenhand.service.screenings.decisions import add_decisions, lock_applications
from evenhand.service.screenings.schemas import DecisionCreate
from evenhand.service.screenings.tables import Application
from evenhand.service.screenings.views import STATUS


@task("demo")
def decide_and_audit(context: JobContext, decisions: dict[str, dict[str, str]]) -> None:
    """`decisions` are by CV. They are fictional, so a job may carry them."""
    with runtime_of(context).transaction() as session:
        undecided = Application.cv_id.in_(decisions) & Application.outcome.is_(None)
        unscored = select(Application.id).join(Application.document).where(STATUS == "pending")
        if session.scalar(unscored.where(undecided).limit(1)):
            enqueue(
                session,
                decide_and_audit,
                priority=Priority.BACKGROUND,
                delay=1,
                decisions=decisions,
            )
        elif applications := lock_applications(session, undecided):
            made = [(each, DecisionCreate(**decisions[str(each.cv_id)])) for each in applications]
            add_decisions(session, made, None, "Demo hiring manager")
            request_audit(session, AuditCreate(demo=True), None)
