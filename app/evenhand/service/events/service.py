"""Writes events so that their ids rise in the order of their commits."""

from contextvars import ContextVar
from uuid import UUID

from pydantic_core import to_jsonable_python
from sqlalchemy import event, insert
from sqlalchemy.orm import Session

from evenhand.service.database.connection import lock
from evenhand.service.events.tables import Event
from evenhand.service.events.types import EventType

# Set by a caller that wants to know whom the events of the current request were about.
candidates_concerned: ContextVar[set[UUID] | None] = ContextVar("concerned", default=None)
_APPEND = insert(Event).inline()


def record(
    session: Session,
    kind: EventType,
    *,
    key_id: UUID | None = None,
    candidate_id: UUID | None = None,
    reindex: list[int] | None = None,
    **ids: object,
) -> None:
    if candidate_id and (concerned := candidates_concerned.get()) is not None:
        concerned.add(candidate_id)
    session.info.setdefault("events", []).append(
        {
            "type": kind,
            "key_id": key_id,
            "candidate_id": candidate_id,
            "reindex": reindex,
            "data": to_jsonable_python(ids),
        }
    )


@event.listens_for(Session, "before_commit")
def _write_events(session: Session) -> None:
    # The lock lasts until the commit, so a reader that has seen id n has seen all before it.
    # It is the transaction's last lock, so it cannot be part of a deadlock.
    if not session.in_nested_transaction() and (events := session.info.pop("events", None)):
        session.flush()
        lock(session, "events")
        session.connection().execute(_APPEND, events)
