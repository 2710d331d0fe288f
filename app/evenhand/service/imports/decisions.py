"""Stores a file's decisions. Every row waits first, so that there is one way to record them."""

from uuid import NAMESPACE_OID, UUID, uuid5

from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert

from evenhand.service.events.service import record
from evenhand.service.imports.decisions_file import Row, read_decisions
from evenhand.service.imports.schemas import DecisionsFileFields, DecisionsImported
from evenhand.service.imports.tables import WaitingDecision
from evenhand.service.imports.waiting import await_arrivals, take_waiting
from evenhand.service.problems import Problem
from evenhand.service.runtime import Runtime
from evenhand.spreadsheet import SpreadsheetError

BATCH = 1000


def import_decisions(
    runtime: Runtime, data: bytes, options: DecisionsFileFields, key_id: UUID
) -> DecisionsImported:
    try:
        rows, undecided = read_decisions(data, options)
    except SpreadsheetError as error:
        raise Problem(422, f"{error} Nothing was recorded.") from None
    by_id = {_id_of(row): row for row in rows}
    ids = sorted(by_id)
    with runtime.transaction() as session:
        if ids:
            stored = [vars(by_id[id]) | {"id": id, "key_id": key_id} for id in ids]
            session.execute(insert(WaitingDecision).on_conflict_do_nothing(), stored)
        record(session, "decisions.imported", key_id=key_id, rows=len(rows))
    with runtime.transaction() as session:
        await_arrivals(session)
    recorded, waiting = 0, []
    for start in range(0, len(ids), BATCH):
        batch = WaitingDecision.id.in_(ids[start : start + BATCH])
        with runtime.transaction() as session:
            recorded += take_waiting(session, batch)
            left = session.scalars(select(WaitingDecision.id).where(batch))
            waiting += [by_id[id].line for id in left]
    return DecisionsImported(
        rows=len(rows) + undecided,
        recorded=recorded,
        known=len(rows) - recorded - len(waiting),
        waiting=len(waiting),
        undecided=undecided,
        waiting_lines=sorted(waiting)[:100],
    )


def _id_of(row: Row) -> UUID:
    """The same in every file that has this decision, so that it waits only once."""
    sent = row.decision
    whose = (row.application_external_id, row.candidate_external_id, row.vacancy)
    day = sent.decided_at and sent.decided_at.date()
    return uuid5(NAMESPACE_OID, repr((*whose, sent.outcome, sent.stage, day)))
