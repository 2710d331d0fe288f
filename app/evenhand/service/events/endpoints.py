from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, Query
from pydantic import Field
from sqlalchemy import select

from evenhand.service.dependencies import AppRuntime
from evenhand.service.events.tables import Event
from evenhand.service.events.types import AUDITOR_EVENT_TYPES, INT64, EventType
from evenhand.service.fields import Output
from evenhand.service.keys.access import LogReader, can_read_candidates
from evenhand.service.paging import Page, PagingParameters
from evenhand.service.problems import Problem

router = APIRouter(tags=["Events"])

After = Annotated[
    int, Query(ge=0, lt=2**53, description="The last `id` that you have.", json_schema_extra=INT64)
]


class EventRead(Output):
    id: int = Field(json_schema_extra=INT64)
    type: str
    created_at: datetime
    key_id: UUID | None = Field(description="The key that acted; null when Evenhand itself did.")
    candidate_id: UUID | None
    data: dict[str, Any]


@router.get("/events", summary="Read the log of who did or saw what")
def list_events(
    runtime: AppRuntime,
    key: LogReader,
    paging: PagingParameters,
    after: After = 0,
    type: EventType | None = None,
    candidate_id: UUID | None = None,
) -> Page[EventRead]:
    """Oldest first. Ids rise in the order of commits, so polling with `after` misses nothing.

    An auditor's key gets no event about a candidate.
    """
    query = select(Event).where(Event.id > after)
    if not can_read_candidates(key):
        # An empty page would read as "this never happened".
        if candidate_id or (type and type not in AUDITOR_EVENT_TYPES):
            raise Problem(403, "Events about candidates need an `admin` or `integration` key.")
        query = query.where(Event.type.in_(AUDITOR_EVENT_TYPES), Event.candidate_id.is_(None))
    if type:
        query = query.where(Event.type == type)
    if candidate_id:
        query = query.where(Event.candidate_id == candidate_id)
    with runtime.transaction() as session:
        return paging.page(session, query, EventRead.model_validate, Event.id)
