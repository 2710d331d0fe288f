from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import select
from starlette.datastructures import UploadFile

from evenhand.service.cvs.upload import file_schema, form_fields, form_schema
from evenhand.service.dependencies import AppRuntime
from evenhand.service.events.service import record
from evenhand.service.fields import Label
from evenhand.service.imports.bulk import read_batch, store_batch
from evenhand.service.imports.decisions import import_decisions
from evenhand.service.imports.files import MAX_FILES, files_in
from evenhand.service.imports.forms import file_form, read_file_form
from evenhand.service.imports.schemas import (
    BatchCreated,
    BatchRead,
    BulkFields,
    DecisionsFileFields,
    DecisionsImported,
    WaitingRead,
)
from evenhand.service.imports.tables import WaitingDecision
from evenhand.service.keys.access import Hiring, HrSystem
from evenhand.service.paging import Page, PagingParameters
from evenhand.service.problems import Problem, find

router = APIRouter()

DECISIONS = "Ranking and decisions"
FILES = {"type": "array", "items": file_schema("A CV, or a ZIP of CVs.")}


@router.post(
    "/cvs/bulk",
    status_code=202,
    tags=["CVs"],
    summary="Upload many CVs, or a ZIP of them",
    openapi_extra={
        "requestBody": {"required": True, "content": form_schema("files", FILES, BulkFields)}
    },
)
async def upload_cvs(runtime: AppRuntime, key: Hiring, request: Request) -> BatchCreated:
    """Up to 2,000 files and 100 MB. Check `refused`, then watch `/batches/{id}`.

    Sending the same files again adds nothing twice.
    """
    # Above the limit, so that the usual excess gets our message and not the parser's.
    async with request.form(max_files=2 * MAX_FILES, max_fields=20) as form:
        sent = [each for each in form.getlist("files") if each != ""]
        if not sent or not all(isinstance(each, UploadFile) for each in sent):
            raise Problem(422, "Attach one or more files, each in a field named `files`.")
        fields = form_fields(form, BulkFields, but="files")
        uploads = [(f.filename, await f.read()) for f in sent if isinstance(f, UploadFile)]
    # A browser sends a picker that was left empty as a file with no name and no content.
    files = await run_in_threadpool(files_in, [each for each in uploads if any(each)])
    return await run_in_threadpool(store_batch, runtime, files, fields, key)


@router.get("/batches/{id}", tags=["CVs"], summary="Watch a bulk upload's progress")
def get_batch(runtime: AppRuntime, key: Hiring, id: UUID) -> BatchRead:
    with runtime.transaction() as session:
        return read_batch(session, id, key)


@router.post(
    "/decisions/import",
    tags=[DECISIONS],
    summary="Record decisions from a spreadsheet",
    openapi_extra=file_form("CSV or XLSX.", DecisionsFileFields),
)
async def upload_decisions(
    runtime: AppRuntime, key: HrSystem, request: Request
) -> DecisionsImported:
    """Columns: `outcome`, `decided_at`, and `application_id`, or `candidate_id` and `vacancy_id`
    (your ids or ours). Optional: `reason`, `stage`, `decided_by`, `applied_at`.

    A row waits if its application has not arrived yet. Sending a file again adds nothing twice.
    """
    data, options = await read_file_form(request, DecisionsFileFields)
    return await run_in_threadpool(import_decisions, runtime, data, options, key.id)


@router.get("/decisions/waiting", tags=[DECISIONS], summary="List rows that lack an application")
def list_waiting(
    runtime: AppRuntime,
    _: HrSystem,
    paging: PagingParameters,
    external_id: Annotated[
        Label | None, Query(description="A candidate's or application's.")
    ] = None,
) -> Page[WaitingRead]:
    query = select(WaitingDecision)
    if external_id:
        by_application = WaitingDecision.application_external_id == external_id
        query = query.where(by_application | (WaitingDecision.candidate_external_id == external_id))
    with runtime.transaction() as session:
        return paging.page(session, query, WaitingRead.model_validate, WaitingDecision.id)


@router.delete(
    "/decisions/waiting/{id}", status_code=204, tags=[DECISIONS], summary="Delete a waiting row"
)
def delete_waiting(runtime: AppRuntime, key: HrSystem, id: UUID) -> None:
    """For a mistyped id, or to erase someone of whom nothing else has arrived."""
    with runtime.transaction() as session:
        session.delete(find(session, WaitingDecision, id, with_for_update=True))
        record(session, "waiting_decision.deleted", key_id=key.id)
