import asyncio
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import select

from evenhand.pipeline.blind import hide_job_dates
from evenhand.pipeline.profile import Profile
from evenhand.service.admission import release_permit
from evenhand.service.cvs.schemas import CvListed, CvRead, IdentityRead, Upload
from evenhand.service.cvs.service import accept, identity_of, reveal
from evenhand.service.cvs.tables import Cv, Document
from evenhand.service.cvs.upload import REQUEST_BODY, file_schema, read_upload
from evenhand.service.cvs.views import cvs_listed, find_cv, read_cv
from evenhand.service.dependencies import AppRuntime
from evenhand.service.downloads import download
from evenhand.service.exports.changes import UpdatedAfter, changed_since, snapshot
from evenhand.service.exports.tables import Change
from evenhand.service.keys.access import Hiring
from evenhand.service.paging import Page, PagingParameters
from evenhand.service.problems import Problem
from evenhand.service.queue import Priority
from evenhand.service.runtime import Runtime
from evenhand.service.summaries.tasks import request_summary
from evenhand.service.waiting import bell, heard, wait_until

router = APIRouter(tags=["CVs"])

WAIT_SECONDS = 60
Wait = Annotated[bool, Query(description=f"Wait for the result, {WAIT_SECONDS} seconds at most.")]
DONE = {"model": CvRead, "description": "Done, with `wait=true`."}


def _read(runtime: Runtime, cv_id: UUID) -> CvRead:
    with runtime.glance() as session:
        return read_cv(session, cv_id)


@router.post(
    "/cvs",
    status_code=202,
    summary="Upload a CV",
    openapi_extra={"requestBody": REQUEST_BODY},
    responses={200: DONE},
)
async def upload_cv(
    runtime: AppRuntime, key: Hiring, request: Request, response: Response, wait: Wait = False
) -> CvRead:
    """A file that cannot be read is still kept, and gets `needs_review` with a reason.

    The same file sent again gives the same `id`. A candidate's newer CV replaces the older one
    in a vacancy's ranking.
    """

    def store(upload: Upload) -> tuple[UUID, bool, asyncio.Event]:
        with runtime.transaction() as session:
            cv = accept(session, upload, key.id, Priority.WAITING if wait else Priority.NORMAL)
            return cv.id, cv.document.status == "pending", bell(cv.document_id)

    # The file is not bound to a name, so it is freed before the wait.
    cv_id, unread, screened = await run_in_threadpool(store, await read_upload(request))
    release_permit()
    if wait and unread:
        await heard(screened)
    cv = await wait_until(
        lambda: _read(runtime, cv_id),
        lambda cv: cv.status != "pending",
        WAIT_SECONDS * wait,
        screened,
    )
    if wait and cv.status != "pending":
        response.status_code = 200
    return cv


@router.get("/cvs", summary="List CVs, or those that changed")
def list_cvs(
    runtime: AppRuntime,
    _: Hiring,
    paging: PagingParameters,
    updated_after: UpdatedAfter = None,
    candidate_id: UUID | None = None,
    vacancy_id: UUID | None = None,
) -> Page[CvListed]:
    """In the order of their last change."""
    query = changed_since(select(Cv.id), Cv.id, updated_after)
    if candidate_id:
        query = query.join(Cv.document).where(Document.candidate_id == candidate_id)
    if vacancy_id:
        query = query.where(Cv.vacancy_id == vacancy_id)
    with snapshot(runtime) as session:
        ids, cursor = paging.fetch(session, query, Change.updated_at)
        return Page(items=cvs_listed(session, ids), next_cursor=cursor)


@router.get("/cvs/{id}", summary="Read a CV's result")
def get_cv(runtime: AppRuntime, _: Hiring, id: UUID) -> CvRead:
    """The score is for the vacancy that the CV was uploaded to."""
    return _read(runtime, id)


@router.post(
    "/cvs/{id}/summary", status_code=202, summary="Ask the LLM for a summary", responses={200: DONE}
)
async def summarise_cv(
    runtime: AppRuntime, _: Hiring, id: UUID, response: Response, wait: Wait = False
) -> CvRead:
    """Each vacancy's top 20 get one without asking."""

    def ask() -> asyncio.Event:
        with runtime.transaction() as session:
            document = find_cv(session, id).document
            if document.status != "screened":
                raise Problem(409, f"Only a screened CV has a summary; this is {document.status}.")
            request_summary(session, document.id, Priority.WAITING)
            return bell(document.id)

    written = await run_in_threadpool(ask)
    cv = await wait_until(
        lambda: _read(runtime, id), lambda cv: not cv.summary_pending, WAIT_SECONDS * wait, written
    )
    if not cv.summary_pending:
        response.status_code = 200
    return cv


@router.get(
    "/cvs/{id}/profile",
    summary="Read the jobs and education found in a CV",
    response_model_exclude={"passages"},
)
def get_profile(runtime: AppRuntime, _: Hiring, id: UUID) -> Profile:
    with runtime.transaction() as session:
        document = find_cv(session, id).document
        if document.analysis is None:
            raise Problem(409, f"Only a screened CV has a profile; this is {document.status}.")
        return hide_job_dates(document.analysis.profile)


@router.get(
    "/cvs/{id}/blind.pdf",
    summary="Download the blind CV",
    response_class=Response,
    responses={200: {"content": {"application/pdf": {"schema": file_schema("The blind CV.")}}}},
)
def get_blind_pdf(runtime: AppRuntime, _: Hiring, id: UUID) -> Response:
    """Rebuilt from the anonymised text, so nothing lies under a black box or in metadata."""
    # Imported here to keep reportlab out of the start-up time.
    from evenhand.pipeline.blind_pdf import blind_pdf

    with runtime.transaction() as session:
        reading = find_cv(session, id).document.reading
    if reading is None or reading.anonymised_text is None:
        raise Problem(409, "This CV has no anonymised text. Its result says why.")
    return download(blind_pdf(reading.anonymised_text), f"blind-{id}.pdf", "application/pdf")


@router.get("/cvs/{id}/identity", summary="Reveal who a CV belongs to (logged)")
def get_identity(runtime: AppRuntime, key: Hiring, id: UUID) -> IdentityRead:
    """Audits show whether the identity was revealed before a decision."""
    with runtime.transaction() as session:
        original = reveal(session, key.id, id)
        return IdentityRead(**dict(identity_of(original)), filename=original.filename)


@router.get(
    "/cvs/{id}/original",
    summary="Download the original file (logged)",
    response_class=Response,
    responses={
        200: {"content": {"application/octet-stream": {"schema": file_schema("As it was sent.")}}}
    },
)
def get_original(runtime: AppRuntime, key: Hiring, id: UUID) -> Response:
    """Audits count this as revealing the identity."""
    with runtime.transaction() as session:
        original = reveal(session, key.id, id, "original.downloaded")
        return download(original.content, original.filename or str(id))
