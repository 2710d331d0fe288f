"""Joins the rows of decisions files to their applications, whichever of the two comes first."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime
from uuid import UUID

from sqlalchemy import (
    ARRAY,
    ColumnElement,
    Text,
    Uuid,
    any_,
    bindparam,
    case,
    cast,
    delete,
    func,
    select,
    union,
)
from sqlalchemy.orm import InstrumentedAttribute, Session

from evenhand.service.candidates.tables import Candidate
from evenhand.service.database.connection import lock
from evenhand.service.imports.tables import WaitingDecision
from evenhand.service.screenings.decisions import Made, add_decisions, lock_applications
from evenhand.service.screenings.tables import Application, Decision
from evenhand.service.vacancies.tables import Vacancy

# Shared by all who are making an application.
_ARRIVALS = "applications arriving"
_UUID = "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"


def _named(
    table: type[Application | Candidate], sent: InstrumentedAttribute[str | None]
) -> tuple[ColumnElement[bool], ...]:
    """By their id, or by ours. Ours is compared both ways, so that either side's index serves."""
    as_id = case((sent.regexp_match(_UUID), cast(sent, Uuid)))
    return table.external_id == sent, (table.id == as_id) & (cast(table.id, Text) == sent)


_PAIR = select(WaitingDecision.id, Application.id).select_from(WaitingDecision)
_WAYS_TO_MATCH = [
    _PAIR.join(Application, named)
    for named in _named(Application, WaitingDecision.application_external_id)
] + [
    _PAIR.join(Candidate, named)
    .join(Application, Application.candidate_id == Candidate.id)
    .join(Vacancy, Vacancy.id == Application.vacancy_id)
    .where(WaitingDecision.vacancy.in_([Vacancy.external_id, cast(Vacancy.id, Text)]))
    # An application's own id says more, so a row never goes to two.
    .where(WaitingDecision.application_external_id.is_(None) | Application.external_id.is_(None))
    for named in _named(Candidate, WaitingDecision.candidate_external_id)
]
_ABOUT = (
    WaitingDecision.application_external_id == any_(bindparam("applications", type_=ARRAY(Text)))
) | (WaitingDecision.candidate_external_id == any_(bindparam("candidates", type_=ARRAY(Text))))
_ANY_WAITING = select(func.count()).where(_ABOUT)


def waiting_for(candidate: Candidate, applications: Sequence[Application]) -> ColumnElement[bool]:
    """The waiting rows that are about this person."""
    applied = [id for each in applications for id in _ids_of(each)]
    return _ABOUT.params(applications=applied, candidates=_ids_of(candidate))


def _ids_of(row: Candidate | Application) -> list[str]:
    return [str(id) for id in (row.id, row.external_id) if id]


def on_arrival(session: Session, application: Application) -> None:
    lock(session, _ARRIVALS, shared=True)
    candidate = session.get_one(Candidate, application.candidate_id)
    ids = {"applications": _ids_of(application), "candidates": _ids_of(candidate)}
    # Usually none waits, and every upload would pay for planning the joins.
    if session.connection().scalar(_ANY_WAITING, ids):
        take_waiting(session, Application.id == application.id)


def await_arrivals(session: Session) -> None:
    """Ends once every application that began too early to see the stored rows is committed."""
    lock(session, _ARRIVALS)


def take_waiting(session: Session, which: ColumnElement[bool]) -> int:
    """Turn waiting rows into decisions. Says how many of them were new."""
    pairs = session.execute(union(*(way.where(which) for way in _WAYS_TO_MATCH)))
    owners: dict[UUID, UUID] = dict(pairs.all())
    if not owners:
        return 0
    locked = lock_applications(session, Application.id.in_(set(owners.values())))
    applications = {each.id: each for each in locked}
    taken = delete(WaitingDecision).where(WaitingDecision.id.in_(owners))
    rows = session.scalars(taken.returning(WaitingDecision)).all()
    # Undone decisions are known too, or tonight's file would bring them back.
    earlier = select(Decision.application_id, Decision.outcome, Decision.stage, Decision.decided_at)
    decided = session.execute(earlier.where(Decision.application_id.in_(applications)))
    known = {_sameness(*each) for each in decided}
    new: dict[UUID, list[Made]] = defaultdict(list)
    for row in rows:
        # Erased a moment ago.
        if (application := applications.get(owners[row.id])) is None:
            continue
        sent = row.decision
        # Audits go by this date, and nobody applies after being decided on.
        at_the_latest = min(application.applied_at, sent.decided_at or application.applied_at)
        application.applied_at = row.applied_at or at_the_latest
        same = _sameness(application.id, sent.outcome, sent.stage, sent.decided_at)
        if same not in known:
            known.add(same)
            new[row.key_id].append((application, sent))
    return sum(len(add_decisions(session, made, key, "Imported")) for key, made in new.items())


def _sameness(
    application_id: UUID, outcome: str, stage: str | None, moment: datetime | None
) -> tuple[UUID, str, str, date | None]:
    """A file may give only the day of a decision that the API was told to the second."""
    day = moment.astimezone(UTC).date() if moment else None
    return application_id, outcome, (stage or "").casefold(), day
