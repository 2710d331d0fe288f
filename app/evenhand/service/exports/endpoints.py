from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, Query, Response

from evenhand.service.cvs.service import identity_of, reveal
from evenhand.service.cvs.views import find_cv
from evenhand.service.dependencies import AppRuntime
from evenhand.service.downloads import build_attachment_headers
from evenhand.service.events.service import record
from evenhand.service.exports.json_resume import json_resume
from evenhand.service.exports.ranking_csv import stream_ranking_csv
from evenhand.service.exports.streaming import SpooledResponse
from evenhand.service.keys.access import Hiring
from evenhand.service.problems import Problem, find
from evenhand.service.screenings.ranking import FilterParameters
from evenhand.service.screenings.views import result_of
from evenhand.service.vacancies.tables import Vacancy

router = APIRouter(tags=["Exports"])


@router.get(
    "/vacancies/{id}/screenings.csv",
    summary="Download a vacancy's ranking as a spreadsheet",
    response_class=Response,
    responses={200: {"content": {"text/csv": {"schema": {"type": "string"}}}}},
)
def export_ranking(
    runtime: AppRuntime, key: Hiring, id: UUID, filters: FilterParameters
) -> Response:
    """Blind, like the ranking, and with the same filters."""
    with runtime.transaction() as session:
        record(session, "ranking.exported", key_id=key.id, vacancy_id=find(session, Vacancy, id).id)
    chunks = stream_ranking_csv(runtime, id, filters, key)
    return SpooledResponse(chunks, build_attachment_headers(f"ranking-{id}.csv"), "text/csv")


@router.get("/cvs/{id}/resume.json", summary="Read a CV as JSON Resume")
def export_resume(
    runtime: AppRuntime,
    key: Hiring,
    id: UUID,
    identity: Annotated[bool, Query(description="Add name and contact details (logged).")] = False,
) -> dict[str, Any]:
    with runtime.transaction() as session:
        document = find_cv(session, id).document
        if document.analysis is None:
            raise Problem(409, f"Only a screened CV can be exported; this is {document.status}.")
        return json_resume(
            document.analysis.profile,
            result_of(document, None, for_vacancy=False),
            identity_of(reveal(session, key.id, id)) if identity else None,
        )
