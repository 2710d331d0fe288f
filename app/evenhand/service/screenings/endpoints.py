from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query
from sqlalchemy import literal, select, tuple_

from evenhand.service.dependencies import AppRuntime
from evenhand.service.exports.changes import UpdatedAfter, changed_since, snapshot
from evenhand.service.exports.tables import Change
from evenhand.service.fields import Label
from evenhand.service.keys.access import Hiring, HrSystem
from evenhand.service.keys.tables import Key
from evenhand.service.paging import Page, PagingParameters
from evenhand.service.problems import find
from evenhand.service.runtime import Runtime
from evenhand.service.screenings.applications import save_application, set_manual_review
from evenhand.service.screenings.decisions import OLDEST_FIRST, decide, decide_selection, undo
from evenhand.service.screenings.ranking import BEST_FIRST, FilterParameters, counts_of
from evenhand.service.screenings.schemas import (
    ApplicationPut,
    ApplicationRead,
    DecisionCreate,
    DecisionRead,
    DecisionsMade,
    DecisionsUndone,
    Page_ScreeningRead_,
    ScoreRead,
    ScreeningRead,
    SelectionDecision,
    Undo,
)
from evenhand.service.screenings.staleness import has_mixed_versions
from evenhand.service.screenings.tables import Application, Decision, Score
from evenhand.service.screenings.views import (
    OUTLINES,
    application_read,
    score_read,
    scores_of,
    screenings_of,
)
from evenhand.service.vacancies.schemas import Counts
from evenhand.service.vacancies.tables import Vacancy

router = APIRouter(tags=["Ranking and decisions"])


def _read(runtime: Runtime, key: Key, id: UUID) -> ScreeningRead:
    with snapshot(runtime) as session:
        return screenings_of(session, [find(session, Application, id, options=OUTLINES)], key)[0]


@router.get("/vacancies/{id}/screenings", summary="Read a vacancy's ranking")
def list_screenings(
    runtime: AppRuntime,
    key: Hiring,
    id: UUID,
    paging: PagingParameters,
    filters: FilterParameters,
    after: Annotated[UUID | None, Query(description="Start below this screening.")] = None,
) -> Page_ScreeningRead_:
    """Best first. CVs without a score come last: they still need a person, so read them too."""
    query = filters.applications().where(Application.vacancy_id == id)
    with snapshot(runtime) as session:
        find(session, Vacancy, id)
        if after:
            above = tuple_(literal(find(session, Application, after).position), literal(after))
            query = query.where(tuple_(*BEST_FIRST) > above)
        rows, cursor = paging.fetch(session, query, *BEST_FIRST)
        return Page_ScreeningRead_(
            items=screenings_of(session, rows, key),
            next_cursor=cursor,
            mixed_versions=has_mixed_versions(session, id),
        )


@router.get("/vacancies/{id}/counts", summary="Count a vacancy's applications, to watch progress")
def get_counts(runtime: AppRuntime, _: Hiring, id: UUID) -> Counts:
    with runtime.transaction() as session:
        return counts_of(session, [find(session, Vacancy, id).id], runtime.assessor().versions)[id]


@router.get("/screenings/{id}", summary="Read one application's score and evidence")
def get_screening(runtime: AppRuntime, key: Hiring, id: UUID) -> ScreeningRead:
    return _read(runtime, key, id)


@router.get("/screenings/{id}/scores", summary="Read every score that an application has had")
def list_scores(
    runtime: AppRuntime, _: Hiring, id: UUID, paging: PagingParameters
) -> Page[ScoreRead]:
    """Oldest first. Editing the vacancy, a newer CV, a new model and an upgrade each add one."""
    with snapshot(runtime) as session:
        query = scores_of(find(session, Application, id))
        return paging.page(session, query, lambda score: score_read(session, score), Score.id)


@router.post("/screenings/{id}/decisions", status_code=201, summary="Record a person's decision")
def add_decision(runtime: AppRuntime, key: Hiring, id: UUID, body: DecisionCreate) -> DecisionRead:
    """Evenhand never rejects anyone itself. To correct a decision, undo it or record another."""
    with runtime.transaction() as session:
        return DecisionRead.model_validate(decide(session, id, body, key.id, key.name))


@router.get("/screenings/{id}/decisions", summary="Read an application's decisions")
def list_decisions(
    runtime: AppRuntime, _: Hiring, id: UUID, paging: PagingParameters
) -> Page[DecisionRead]:
    with runtime.transaction() as session:
        find(session, Application, id)
        query = select(Decision).filter_by(application_id=id)
        return paging.page(session, query, DecisionRead.model_validate, *OLDEST_FIRST)


@router.post("/vacancies/{id}/decisions", status_code=201, summary="Decide on several at once")
def add_decisions(
    runtime: AppRuntime, key: Hiring, id: UUID, body: SelectionDecision
) -> DecisionsMade:
    """A CV without a score is never rejected this way: it comes back in `skipped`."""
    with runtime.transaction() as session:
        return decide_selection(session, find(session, Vacancy, id).id, body, key)


@router.post("/decisions/undo", summary="Undo decisions")
def undo_decisions(runtime: AppRuntime, key: Hiring, body: Undo) -> DecisionsUndone:
    """They stay in the history, marked as undone. The decision before each counts again."""
    with runtime.transaction() as session:
        return DecisionsUndone(decisions=undo(session, body.decision_ids, key))


def _manual_review(runtime: Runtime, key: Key, id: UUID, wanted: bool) -> ScreeningRead:
    with runtime.transaction() as session:
        application = find(session, Application, id, with_for_update={"key_share": True})
        set_manual_review(session, application, wanted, key.id)
    return _read(runtime, key, id)


@router.put("/screenings/{id}/manual-review", summary="Record a request for manual review")
def request_manual_review(runtime: AppRuntime, key: Hiring, id: UUID) -> ScreeningRead:
    """The application stays in the list without a score, and audits count it."""
    return _manual_review(runtime, key, id, wanted=True)


@router.delete("/screenings/{id}/manual-review", summary="Withdraw a request for manual review")
def withdraw_manual_review(runtime: AppRuntime, key: Hiring, id: UUID) -> ScreeningRead:
    """The CV is scored again."""
    return _manual_review(runtime, key, id, wanted=False)


@router.put("/applications/{external_id:path}", summary="Enter a stored CV for a vacancy")
def put_application(
    runtime: AppRuntime, key: Hiring, external_id: Label, body: ApplicationPut
) -> ScreeningRead:
    """`external_id` is your own id for the application. Sending it again updates it."""
    with runtime.transaction() as session:
        application = save_application(session, external_id, body, key.id)
    return _read(runtime, key, application.id)


@router.get("/applications", summary="List applications to any vacancy, or those that changed")
def list_applications(
    runtime: AppRuntime,
    key: HrSystem,
    paging: PagingParameters,
    filters: FilterParameters,
    updated_after: UpdatedAfter = None,
    vacancy_id: UUID | None = None,
    candidate_id: UUID | None = None,
    external_id: Label | None = None,
) -> Page[ApplicationRead]:
    """In the order of their last change. Erasures are in `/events`."""
    wanted = {"vacancy_id": vacancy_id, "candidate_id": candidate_id, "external_id": external_id}
    query = changed_since(filters.applications(), Application.id, updated_after).where(
        *(getattr(Application, name) == value for name, value in wanted.items() if value)
    )
    with snapshot(runtime) as session:
        return paging.page(
            session, query, lambda row: application_read(row, key), Change.updated_at
        )
