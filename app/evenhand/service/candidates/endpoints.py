from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query
from sqlalchemy import select

from evenhand.service.candidates.schemas import CandidateRead
from evenhand.service.candidates.tables import Candidate
from evenhand.service.dependencies import AppRuntime
from evenhand.service.exports.changes import UpdatedAfter, changed_since
from evenhand.service.exports.tables import Change
from evenhand.service.fields import Label
from evenhand.service.keys.access import HrSystem
from evenhand.service.paging import Page, PagingParameters
from evenhand.service.problems import find

router = APIRouter(tags=["Candidates"])


@router.get("/candidates", summary="List candidates, or find one by your own id")
def list_candidates(
    runtime: AppRuntime,
    _: HrSystem,
    paging: PagingParameters,
    updated_after: UpdatedAfter = None,
    external_id: Label | None = None,
    held: Annotated[bool | None, Query(description="Whether under a legal hold.")] = None,
) -> Page[CandidateRead]:
    """In the order of their last change. Erasures are in `/events`."""
    query = changed_since(select(Candidate), Candidate.id, updated_after)
    if external_id:
        query = query.where(Candidate.external_id == external_id)
    if held is not None:
        query = query.where(Candidate.held_at.is_not(None) == held)
    with runtime.transaction() as session:
        return paging.page(session, query, CandidateRead.model_validate, Change.updated_at)


@router.get("/candidates/{id}", summary="Read a candidate's ids and legal hold")
def get_candidate(runtime: AppRuntime, _: HrSystem, id: UUID) -> CandidateRead:
    with runtime.transaction() as session:
        return CandidateRead.model_validate(find(session, Candidate, id))
