"""One candidate: as an applicant to a vacancy, or as a CV in the pool."""

from typing import Any
from uuid import UUID

from fastapi import APIRouter, Response

from evenhand.service.pages.highlight import pieces
from evenhand.service.pages.ranking import CHANGED, undoing
from evenhand.service.pages.seen import seen
from evenhand.service.pages.view import View, Viewing
from evenhand.service.pages.visitor import Json, SignedIn, Visitor
from evenhand.service.problems import Problem
from evenhand.web.words import handle

router = APIRouter()


@router.get("/screenings/{id}")
async def show_applicant(visitor: SignedIn, id: UUID, view: Viewing) -> Response:
    screening = await visitor.get(f"/screenings/{id}")
    return await _candidate_page(
        visitor,
        await visitor.get(f"/cvs/{screening['cv_id']}"),
        screening,
        view=view,
        vacancy=await visitor.get(f"/vacancies/{screening['vacancy_id']}"),
        decisions=await visitor.get_all(f"/screenings/{id}/decisions"),
        following=await _following(visitor, screening, view),
    )


@router.get("/cvs/{id}")
async def show_cv(visitor: SignedIn, id: UUID) -> Response:
    cv = await visitor.get(f"/cvs/{id}")
    vacancy = cv["vacancy_id"] and await visitor.get(f"/vacancies/{cv['vacancy_id']}")
    return await _candidate_page(visitor, cv, None, vacancy=vacancy)


async def _candidate_page(
    visitor: Visitor, cv: Json, screening: Json | None, **context: Any
) -> Response:
    evidence = [each["evidence"] for each in screening["requirements"]] if screening else []
    return await visitor.page(
        "candidate.html",
        cv=cv,
        screening=screening,
        pieces=pieces(cv["anonymised_text"] or "", evidence),
        correction=await visitor.get(f"/cvs/{cv['id']}/domains") if cv["domains"] else None,
        **context,
    )


async def _following(visitor: Visitor, screening: Json, view: View) -> str | None:
    """The address of the next candidate in the list that the recruiter came from."""
    ranking = f"/vacancies/{screening['vacancy_id']}/screenings"
    page = await visitor.get(ranking, after=screening["id"], limit=1, **view.filters())
    return next((f"/app/screenings/{each['id']}{view.query()}" for each in page["items"]), None)


@router.post("/screenings/{id}/decisions")
async def decide(visitor: SignedIn, id: UUID, view: Viewing) -> Response:
    sent = visitor.fields("outcome", "reason")
    if not sent["reason"]:
        raise Problem(422, "Give a reason for the decision.")
    screening = await visitor.get(f"/screenings/{id}")
    following = await _following(visitor, screening, view)
    if visitor.text("seen") != seen(screening):
        raise Problem(409, CHANGED)
    decision = await visitor.send("POST", f"/screenings/{id}/decisions", **sent)
    notice = f"{handle(screening['candidate_id'])}: {decision['outcome']}."
    return await visitor.go(
        following or f"/app/vacancies/{screening['vacancy_id']}{view.query()}",
        notice if following else f"{notice} That was the last in this list.",
        undoing([decision], f"/app/screenings/{id}{view.query()}"),
    )


@router.post("/screenings/{id}/manual-review")
async def set_manual_review(visitor: SignedIn, id: UUID) -> Response:
    method = "PUT" if visitor.text("wanted") else "DELETE"
    await visitor.send(method, f"/screenings/{id}/manual-review")
    return await visitor.go(visitor.text("then"))


@router.post("/cvs/{id}/domains")
async def correct_domains(visitor: SignedIn, id: UUID) -> Response:
    if not (domains := visitor.texts("domains")):
        raise Problem(422, "Tick at least one domain.")
    await visitor.send("PUT", f"/cvs/{id}/domains", domains=domains)
    return await visitor.go(visitor.text("then"), "The domain is corrected. No score changes.")


@router.post("/cvs/{id}/summary")
async def ask_for_summary(visitor: SignedIn, id: UUID) -> Response:
    await visitor.send("POST", f"/cvs/{id}/summary")
    return await visitor.go(visitor.text("then"))


@router.post("/cvs/{id}/identity")
async def reveal_identity(visitor: SignedIn, id: UUID) -> Response:
    identity = await visitor.get(f"/cvs/{id}/identity")
    return await visitor.page("identity.html", identity=identity, cv_id=id)


@router.post("/cvs/{id}/original")
async def download_original(visitor: SignedIn, id: UUID) -> Response:
    return await visitor.download(f"/cvs/{id}/original")


@router.get("/cvs/{id}/blind.pdf")
async def download_blind_cv(visitor: SignedIn, id: UUID) -> Response:
    return await visitor.download(f"/cvs/{id}/blind.pdf")
