"""A vacancy's ranked list, and what is done to several candidates at once."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Response

from evenhand.service.keys.access import can_read_candidates
from evenhand.service.pages.seen import picked, seen
from evenhand.service.pages.view import View, Viewing
from evenhand.service.pages.visitor import Json, SignedIn, Visitor
from evenhand.service.problems import Problem
from evenhand.web.words import counted

router = APIRouter()

PAGE_SIZE = 100
MOST_COMPARED = 5
CHANGED = "Nothing was saved: a new score or decision came after this page. Reload to see it."


def undoing(decisions: list[Json], then: str) -> Json | None:
    """What the Undo button of a notice sends."""
    ids = " ".join(each["id"] for each in decisions)
    return {"decisions": ids, "then": then} if ids else None


@router.get("/vacancies/{id}")
async def show_ranking(visitor: SignedIn, id: UUID, view: Viewing) -> Response:
    if not can_read_candidates(visitor.stay.key):
        return await visitor.go(f"/app/vacancies/{id}/requirements")
    vacancy = await visitor.get(f"/vacancies/{id}")
    # Counted first: if they say that all is done, the list that follows is complete.
    counts = await visitor.get(f"/vacancies/{id}/counts")
    page = await _listed(visitor, id, view)
    return await visitor.page("ranking.html", vacancy=vacancy, counts=counts, page=page, view=view)


async def _listed(visitor: Visitor, id: UUID, view: View) -> Json:
    ranking = f"/vacancies/{id}/screenings"
    return await visitor.get(ranking, limit=PAGE_SIZE, cursor=view.cursor, **view.filters())


@router.post("/vacancies/{id}/decisions")
async def decide_on_selection(visitor: SignedIn, id: UUID, view: Viewing) -> Response:
    sent = visitor.fields("outcome", "reason")
    if not (boxes := picked(visitor.form)):
        raise Problem(422, "Select at least one candidate.")
    # One call answers for most. Only those who have left the page need one each.
    now = {each["id"]: seen(each) for each in (await _listed(visitor, id, view))["items"]}
    ids = [
        each for each, saw in boxes.items() if saw == (now.get(each) or await _now(visitor, each))
    ]
    if not ids:
        raise Problem(409, CHANGED)
    made = await visitor.send("POST", f"/vacancies/{id}/decisions", screening_ids=ids, **sent)
    notice = f"{counted(len(made['decisions']), 'candidate')} {sent['outcome']}."
    if unread := sum(each["reason"] == "not_scored" for each in made["skipped"]):
        notice += f" {unread} without a score left unchanged: open each one to decide."
    if changed := len(boxes) - len(ids):
        notice += f" {changed} left unchanged: a score or a decision came after your list."
    here = f"/app/vacancies/{id}{view.query()}"
    return await visitor.go(here, notice, undoing(made["decisions"], here))


async def _now(visitor: Visitor, id: str) -> str | None:
    try:
        return seen(await visitor.get(f"/screenings/{id}"))
    except Problem as problem:
        if problem.status == 404:
            return None
        raise


@router.post("/undo")
async def undo(visitor: SignedIn) -> Response:
    ids = visitor.text("decisions").split()
    undone = (await visitor.send("POST", "/decisions/undo", decision_ids=ids))["decisions"]
    return await visitor.go(visitor.text("then"), f"{counted(len(undone), 'decision')} undone.")


@router.post("/vacancies/{id}/export")
async def export_ranking(visitor: SignedIn, id: UUID, view: Viewing) -> Response:
    return await visitor.download(f"/vacancies/{id}/screenings.csv", **view.filters())


@router.post("/vacancies/{id}/compare")
async def choose_to_compare(visitor: SignedIn, id: UUID, view: Viewing) -> Response:
    ids = list(picked(visitor.form))
    _check_comparable(len(ids))
    return await visitor.go(f"/app/vacancies/{id}/compare{view.query(of=ids)}")


@router.get("/vacancies/{id}/compare")
async def compare(
    visitor: SignedIn, id: UUID, of: Annotated[list[UUID], Query()], view: Viewing
) -> Response:
    _check_comparable(len(of))
    vacancy = await visitor.get(f"/vacancies/{id}")
    screenings = [await visitor.get(f"/screenings/{each}") for each in of]
    if any(each["vacancy_id"] != vacancy["id"] for each in screenings):
        raise Problem(404, "These candidates did not all apply to this vacancy.")
    return await visitor.page("compare.html", vacancy=vacancy, screenings=screenings, view=view)


def _check_comparable(count: int) -> None:
    if not 2 <= count <= MOST_COMPARED:
        raise Problem(422, f"Select from 2 to {MOST_COMPARED} candidates to compare.")
