"""People's decisions. None is ever removed; the latest one that has not been undone counts."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session

from evenhand.service.cvs.tables import Document
from evenhand.service.database.base import now
from evenhand.service.events.service import record
from evenhand.service.events.types import EventType
from evenhand.service.exports.changes import touch
from evenhand.service.keys.tables import Key
from evenhand.service.problems import Problem, find
from evenhand.service.screenings.schemas import (
    DecisionCreate,
    DecisionsMade,
    SelectionDecision,
    Skipped,
)
from evenhand.service.screenings.tables import Application, Decision, Score

# For a client whose clock runs a little ahead of ours.
CLOCK_DRIFT = timedelta(minutes=5)
STANDING = Decision.undone_at.is_(None)
# Of two at the same moment, as in a file that gives only days, advancing came first.
LATEST_FIRST = (
    Decision.decided_at.desc(),
    Decision.outcome == "advanced",
    Decision.created_at.desc(),
)
OLDEST_FIRST = (Decision.decided_at, Decision.created_at, Decision.id)
Made = tuple[Application, DecisionCreate]


def decide(
    session: Session, application_id: UUID, sent: DecisionCreate, key_id: UUID | None, by: str
) -> Decision:
    application = find(session, Application, application_id, with_for_update={"key_share": True})
    # A decision dated in the future would outrank every real one made before then.
    if sent.decided_at and sent.decided_at > now() + CLOCK_DRIFT:
        raise Problem(422, "`decided_at` is in the future. Without a zone, a time is read as UTC.")
    return add_decisions(session, [(application, sent)], key_id, by)[0]


def decide_selection(
    session: Session, vacancy_id: UUID, sent: SelectionDecision, key: Key
) -> DecisionsMade:
    chosen = (Application.vacancy_id == vacancy_id) & Application.id.in_(sent.screening_ids)
    found = {each.id: each for each in lock_applications(session, chosen)}
    decision = DecisionCreate(outcome=sent.outcome, reason=sent.reason, stage=sent.stage)
    made, skipped = [], []
    for each in dict.fromkeys(sent.screening_ids):
        if each not in found:
            detail = "This vacancy has no such application. It may have been erased."
            skipped.append(Skipped(screening_id=each, reason="not_found", detail=detail))
        elif sent.outcome == "rejected" and found[each].value is None:
            detail = "A CV without a score is never rejected in bulk. Read it, then decide."
            skipped.append(Skipped(screening_id=each, reason="not_scored", detail=detail))
        else:
            made.append((found[each], decision))
    decisions = add_decisions(session, made, key.id, key.name)
    return DecisionsMade(decisions=decisions, skipped=skipped)


def undo(session: Session, decision_ids: Collection[UUID], key: Key) -> Sequence[Decision]:
    """All or nothing. Each application goes back to its decision before, if it had one."""
    chosen = Decision.id.in_(decision_ids)
    decided = Application.id.in_(select(Decision.application_id).where(chosen))
    applications = {each.id: each for each in lock_applications(session, decided)}
    decisions = session.scalars(select(Decision).where(chosen).order_by(Decision.id)).all()
    if len(decisions) < len(set(decision_ids)):
        raise Problem(404, "One of these decisions does not exist. Nothing was undone.")
    moment = now()
    standing = [decision for decision in decisions if decision.undone_at is None]
    for decision in standing:
        decision.undone_at, decision.undone_by = moment, key.name
        _log(session, "decision.undone", applications[decision.application_id], decision, key.id)
    _settle(session, applications)
    return standing


def lock_applications(session: Session, which: ColumnElement[bool]) -> Sequence[Application]:
    """Always in one order, so that two selections cannot deadlock."""
    query = select(Application).where(which).order_by(Application.id)
    return session.scalars(query.with_for_update(key_share=True, of=Application)).all()


def add_decisions(
    session: Session, made: Sequence[Made], key_id: UUID | None, by: str
) -> list[Decision]:
    """The caller holds the applications' locks."""
    moment = now()
    scores = _score_history(session, [application for application, sent in made if sent.decided_at])
    decisions = []
    for application, sent in made:
        decided_at = min(sent.decided_at or moment, moment)
        score_id = application.score_id
        if sent.decided_at:
            end = min(decided_at, application.manual_review_at or decided_at)
            earlier = scores.get((application.candidate_id, application.vacancy_id), [])
            in_force = [id for id, made_at in earlier if made_at <= decided_at <= end]
            score_id = max(in_force, default=None)
        decision = Decision(
            id=uuid4(),
            application_id=application.id,
            outcome=sent.outcome,
            reason=sent.reason,
            stage=sent.stage,
            decided_at=decided_at,
            decided_by=sent.decided_by or by,
            score_id=score_id,
        )
        decisions.append(decision)
        _log(session, "decision.recorded", application, decision, key_id)
    session.add_all(decisions)
    _settle(session, {application.id for application, _ in made})
    return decisions


def _score_history(
    session: Session, applications: Sequence[Application]
) -> dict[tuple[UUID, UUID], list[tuple[int, datetime]]]:
    """Each score's id and time, by candidate and vacancy."""
    history = defaultdict(list)
    if applications:
        rows = session.execute(
            select(Document.candidate_id, Score.vacancy_id, Score.id, Score.created_at)
            .join(Document, Document.id == Score.document_id)
            .where(Document.candidate_id.in_({each.candidate_id for each in applications}))
        )
        for candidate_id, vacancy_id, score_id, made_at in rows:
            history[candidate_id, vacancy_id].append((score_id, made_at))
    return history


def _settle(session: Session, application_ids: Collection[UUID]) -> None:
    """Copy the decision that counts to each application."""
    session.flush()
    latest = {
        name: select(getattr(Decision, name))
        .where(Decision.application_id == Application.id, STANDING)
        .order_by(*LATEST_FIRST)
        .limit(1)
        .scalar_subquery()
        for name in ("outcome", "decided_at")
    }
    session.execute(
        update(Application).where(Application.id.in_(application_ids)).values(latest),
        execution_options={"synchronize_session": False},
    )
    touch(session, application_ids)


def _log(
    session: Session,
    kind: EventType,
    application: Application,
    decision: Decision,
    key_id: UUID | None,
) -> None:
    record(
        session,
        kind,
        key_id=key_id,
        candidate_id=application.candidate_id,
        screening_id=application.id,
        decision_id=decision.id,
    )
