from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Response
from sqlalchemy import select

from evenhand.service.dependencies import AppRuntime
from evenhand.service.exports.changes import UpdatedAfter, changed_since, snapshot
from evenhand.service.exports.tables import Change
from evenhand.service.fields import Label
from evenhand.service.keys.access import AnyRole, Hiring, can_read_candidates
from evenhand.service.paging import Page, PagingParameters
from evenhand.service.problems import Problem, find
from evenhand.service.runtime import Runtime
from evenhand.service.screenings.ranking import counts_of
from evenhand.service.vacancies.schemas import VacancyCreate, VacancyEdit, VacancyRead
from evenhand.service.vacancies.service import edit_vacancy, save_vacancy, set_closed
from evenhand.service.vacancies.tables import Vacancy, VacancyVersion

router = APIRouter(tags=["Vacancies"])


def _show(vacancy: Vacancy, version: VacancyVersion) -> VacancyRead:
    latest = version.version == vacancy.version
    return VacancyRead(
        id=vacancy.id,
        external_id=vacancy.external_id,
        demo=vacancy.demo,
        created_at=vacancy.created_at,
        closed_at=vacancy.closed_at,
        version=version.version,
        cutoff=version.cutoff,
        updated_at=(latest and vacancy.updated_at) or version.created_at,
        **dict(version.advert),
    )


def _read(runtime: Runtime, id: UUID, number: int | None = None) -> VacancyRead:
    with runtime.transaction() as session:
        vacancy = find(session, Vacancy, id)
        version = session.get(VacancyVersion, (id, number or vacancy.version))
        if version is None:
            raise Problem(404, f"This vacancy's latest version is {vacancy.version}.")
        return _show(vacancy, version)


@router.post(
    "/vacancies",
    status_code=201,
    summary="Create a vacancy from its advert",
    responses={200: {"model": VacancyRead, "description": "The `external_id` was known."}},
)
def create_vacancy(
    runtime: AppRuntime, key: Hiring, body: VacancyCreate, response: Response
) -> VacancyRead:
    """Check the requirements that were found, and the warnings, before you upload CVs."""
    assessor = runtime.assessor()
    with runtime.transaction() as session:
        vacancy, new = save_vacancy(session, assessor, body, key.id)
    response.status_code = 201 if new else 200
    return _read(runtime, vacancy.id)


@router.get("/vacancies", summary="List vacancies")
def list_vacancies(
    runtime: AppRuntime,
    key: AnyRole,
    paging: PagingParameters,
    updated_after: UpdatedAfter = None,
    external_id: Label | None = None,
    closed: bool | None = None,
    demo: bool | None = None,
    counts: Annotated[bool, Query(description="Count applications. Not for auditors.")] = False,
) -> Page[VacancyRead]:
    """In the order of their last change."""
    if counts and not can_read_candidates(key):
        raise Problem(403, "An auditor's key cannot read `counts`. Run an audit instead.")
    query = changed_since(select(Vacancy), Vacancy.id, updated_after)
    if external_id:
        query = query.where(Vacancy.external_id == external_id)
    if closed is not None:
        query = query.where(Vacancy.closed_at.is_not(None) == closed)
    if demo is not None:
        query = query.where(Vacancy.demo == demo)
    with snapshot(runtime) as session:
        vacancies, cursor = paging.fetch(session, query, Change.updated_at)
        ids = [vacancy.id for vacancy in vacancies]
        latest = (
            select(VacancyVersion).join(Vacancy).where(Vacancy.version == VacancyVersion.version)
        )
        versions = {v.vacancy_id: v for v in session.scalars(latest.where(Vacancy.id.in_(ids)))}
        counted = counts_of(session, ids, runtime.assessor().versions) if counts else {}
        items = [_show(vacancy, versions[vacancy.id]) for vacancy in vacancies]
    for item in items:
        item.counts = counted.get(item.id)
    return Page(items=items, next_cursor=cursor)


@router.get("/vacancies/{id}", summary="Read a vacancy and its requirements")
def get_vacancy(
    runtime: AppRuntime,
    _: AnyRole,
    id: UUID,
    version: Annotated[int | None, Query(ge=1, lt=2**31, description="An earlier one.")] = None,
) -> VacancyRead:
    return _read(runtime, id, version)


@router.patch("/vacancies/{id}", summary="Edit the requirements, their weights or the cut-off")
def update_vacancy(runtime: AppRuntime, key: Hiring, id: UUID, body: VacancyEdit) -> VacancyRead:
    """Makes a new version, and rescores unless only `cutoff` changes. Earlier results are kept."""
    assessor = runtime.assessor()
    with runtime.transaction() as session:
        edit_vacancy(session, assessor, find(session, Vacancy, id), body, key.id)
    return _read(runtime, id)


@router.post("/vacancies/{id}/close", summary="Close a vacancy")
def close_vacancy(runtime: AppRuntime, key: Hiring, id: UUID) -> VacancyRead:
    """It takes no new applications. Nobody is rejected, and decisions can still be recorded."""
    with runtime.transaction() as session:
        set_closed(session, find(session, Vacancy, id), True, key.id)
    return _read(runtime, id)


@router.post("/vacancies/{id}/reopen", summary="Reopen a vacancy")
def reopen_vacancy(runtime: AppRuntime, key: Hiring, id: UUID) -> VacancyRead:
    with runtime.transaction() as session:
        set_closed(session, find(session, Vacancy, id), False, key.id)
    return _read(runtime, id)
