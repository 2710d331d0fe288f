from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, Query, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field
from sqlalchemy import Numeric, cast, func, select

from evenhand.service.audits.files import MEDIA_TYPES, FileName, audit_file
from evenhand.service.audits.reading import read_audit, read_listings
from evenhand.service.audits.schemas import (
    AuditCreate,
    AuditListed,
    AuditRead,
    Cutoffs,
    FileOptions,
    ScheduleCreate,
    ScheduleRead,
)
from evenhand.service.audits.service import request_audit, schedule_audits, try_cutoffs
from evenhand.service.audits.tables import Audit, Schedule
from evenhand.service.dependencies import AppRuntime
from evenhand.service.events.service import record
from evenhand.service.keys.access import Auditor
from evenhand.service.paging import Page, PagingParameters
from evenhand.service.problems import find
from evenhand.service.waiting import wait_until

router = APIRouter(tags=["Audits"])

WAIT_SECONDS = 15
Cutoff = Annotated[float, Field(ge=0, le=100)]


@router.post("/audits", status_code=201, summary="Run a bias audit")
async def create_audit(runtime: AppRuntime, key: Auditor, body: AuditCreate) -> AuditRead:
    """Selection rates and impact ratios at each stage, for one vacancy, several or a period.

    By default it covers all of your own vacancies; `"demo": true` audits the demo instead.
    Most audits come back done. If `status` is `pending`, read it again by its `id`.
    """

    def store() -> UUID:
        with runtime.transaction() as session:
            return request_audit(session, body, key.id).id

    audit_id = await run_in_threadpool(store)
    return await wait_until(
        lambda: get_audit(runtime, key, audit_id),
        lambda audit: audit.status != "pending",
        WAIT_SECONDS,
    )


@router.get("/audits", summary="List audits, newest first")
def list_audits(
    runtime: AppRuntime, key: Auditor, paging: PagingParameters, schedule_id: UUID | None = None
) -> Page[AuditListed]:
    query = select(Audit).filter_by(schedule_id=schedule_id) if schedule_id else select(Audit)
    age = -cast(func.extract("epoch", Audit.created_at), Numeric)
    with runtime.transaction() as session:
        audits, cursor = paging.fetch(session, query, age, Audit.id)
        return Page(items=read_listings(session, audits, key.id), next_cursor=cursor)


@router.get("/audits/{id}", summary="Read an audit")
def get_audit(runtime: AppRuntime, key: Auditor, id: UUID) -> AuditRead:
    """Once done, it never changes. Each reading is logged."""
    with runtime.transaction() as session:
        return read_audit(session, id, key.id)


@router.get(
    "/audits/{id}/files/{name}",
    summary="Download an audit's report, public summary or rows",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind in MEDIA_TYPES.values()}}},
)
def get_audit_file(
    runtime: AppRuntime,
    key: Auditor,
    id: UUID,
    name: FileName,
    options: Annotated[FileOptions, Depends()],
) -> Response:
    """`summary` is the one that Local Law 144 has an employer publish, with small cells hidden.

    It needs `distribution_date`, and `exclusion_reason` if a group was excluded: send them here
    unless the audit has them. `data_source` replaces Evenhand's description of the data, and
    `all_counts=true` hides no cell.

    `rows.csv` has a pseudonymous row for each application, from which `evenhand audit` or any other
    tool recomputes the figures. It is personal data. Each download is logged.
    """
    with runtime.transaction() as session:
        return audit_file(session, id, name, options, key.id)


@router.get("/vacancies/{id}/cutoffs", summary="See how impact ratios move with the cut-off")
def get_cutoffs(
    runtime: AppRuntime,
    key: Auditor,
    id: UUID,
    at: Annotated[
        list[Cutoff] | None, Query(max_length=101, description="By default, every 5 points.")
    ] = None,
) -> Cutoffs:
    """Today's scores against other cut-offs, each the same for everyone. It changes nothing."""
    with runtime.transaction() as session:
        return try_cutoffs(session, id, at or range(0, 101, 5), key.id)


@router.post("/audit-schedules", status_code=201, summary="Repeat an audit")
def create_schedule(runtime: AppRuntime, key: Auditor, body: ScheduleCreate) -> ScheduleRead:
    """The first runs now. A finding that the last one lacked raises `audit.turned_adverse`."""
    with runtime.transaction() as session:
        return ScheduleRead.model_validate(schedule_audits(session, body, key.id))


@router.get("/audit-schedules", summary="List the audits that repeat")
def list_schedules(runtime: AppRuntime, _: Auditor, paging: PagingParameters) -> Page[ScheduleRead]:
    with runtime.transaction() as session:
        order = (Schedule.created_at, Schedule.id)
        return paging.page(session, select(Schedule), ScheduleRead.model_validate, *order)


@router.delete("/audit-schedules/{id}", status_code=204, summary="Stop repeating an audit")
def delete_schedule(runtime: AppRuntime, key: Auditor, id: UUID) -> None:
    """The audits that it made stay."""
    with runtime.transaction() as session:
        session.delete(find(session, Schedule, id, with_for_update=True))
        record(session, "audit_schedule.deleted", key_id=key.id, schedule_id=id)
