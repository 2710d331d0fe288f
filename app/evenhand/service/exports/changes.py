"""Stamps `updated_at` in the order of commits, so that `updated_after` never misses a change.

A time taken when a row is written would not do: a slow transaction could commit it after a
client has read a later one. Changes made through the ORM's objects are noticed; an UPDATE
statement must call `touch`.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated
from uuid import UUID

from fastapi import Query
from sqlalchemy import Select, event, text
from sqlalchemy.orm import InstrumentedAttribute, Session

from evenhand.service.database.connection import lock
from evenhand.service.exports.tables import Change
from evenhand.service.fields import Moment
from evenhand.service.runtime import Runtime

UpdatedAfter = Annotated[
    Moment | None, Query(description="The latest `updated_at` that you have from this list.")
]
_TRACKED = {"vacancies", "candidates", "cvs", "applications"}

# No two stamps are equal, and they rise even if the clock is put back.
_STAMP = text("""
    INSERT INTO changes (id, updated_at)
    SELECT id, (SELECT greatest(clock_timestamp(), max(updated_at)) FROM changes)
               + row_number() OVER () * interval '1 microsecond'
    FROM (SELECT unnest(CAST(:ids AS uuid[])) AS id
          UNION SELECT id FROM cvs WHERE document_id = ANY(CAST(:documents AS bigint[]))
          UNION SELECT id FROM applications WHERE document_id = ANY(CAST(:documents AS bigint[]))
         ) AS changed
    ON CONFLICT (id) DO UPDATE SET updated_at = excluded.updated_at
""")
_FORGET = text("DELETE FROM changes WHERE id = ANY(CAST(:ids AS uuid[]))")


def touch(session: Session, ids: Iterable[UUID] = (), documents: Iterable[int] = ()) -> None:
    """A document's change is one of each CV and application that shows it."""
    session.info.setdefault("changed", set()).update(ids)
    session.info.setdefault("changed documents", set()).update(documents)


def forget(session: Session, ids: Iterable[UUID]) -> None:
    session.info.setdefault("erased", []).extend(ids)


@contextmanager
def snapshot(runtime: Runtime) -> Iterator[Session]:
    """For reading only: every query sees the same moment, so stamps, ranks and results agree."""
    with runtime.transaction() as session:
        session.connection(execution_options={"isolation_level": "REPEATABLE READ"})
        yield session


def changed_since[RowT](
    query: Select[RowT], id: InstrumentedAttribute[UUID], moment: datetime | None
) -> Select[RowT]:
    """Page the result by `Change.updated_at`."""
    query = query.join(Change, Change.id == id)
    return query.where(Change.updated_at > moment) if moment else query


@event.listens_for(Session, "after_flush")
def _notice(session: Session, _: object) -> None:
    for row in (*session.new, *filter(session.is_modified, session.dirty)):
        if row.__tablename__ in _TRACKED:
            touch(session, [row.id])
        elif row.__tablename__ == "documents":
            touch(session, documents=[row.id])


@event.listens_for(Session, "before_commit")
def _stamp(session: Session) -> None:
    if session.in_nested_transaction():
        return
    session.flush()
    ids, documents, erased = (
        list(session.info.pop(name, ())) for name in ("changed", "changed documents", "erased")
    )
    if ids or documents or erased:
        # The event log's lock: held until the commit, and the last that a transaction takes.
        lock(session, "events")
        session.execute(_STAMP, {"ids": ids, "documents": documents})
        if erased:
            session.execute(_FORGET, {"ids": erased})
