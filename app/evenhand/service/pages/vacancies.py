"""The list of vacancies, and setting one up."""

from typing import Literal
from uuid import UUID

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from starlette.datastructures import UploadFile

from evenhand.roles import Role
from evenhand.service.keys.access import can_read_candidates
from evenhand.service.pages.responses import from_script
from evenhand.service.pages.visitor import SignedIn
from evenhand.service.problems import Problem
from evenhand.web.words import counted

router = APIRouter()


@router.get("/")
async def start(visitor: SignedIn) -> Response:
    auditor = visitor.stay.key.role == Role.AUDITOR
    return await visitor.go("/app/audits" if auditor else "/app/vacancies")


@router.get("/vacancies")
async def list_vacancies(visitor: SignedIn, closed: bool = False) -> Response:
    counts = can_read_candidates(visitor.stay.key)
    vacancies = await visitor.get_all("/vacancies", closed=closed, counts=counts)
    vacancies.sort(key=lambda each: each["created_at"], reverse=True)
    reprocessing = await visitor.get("/reprocessing") if counts else None
    return await visitor.page(
        "vacancies.html", vacancies=vacancies, closed=closed, reprocessing=reprocessing
    )


@router.get("/vacancies/new")
async def new_vacancy(visitor: SignedIn) -> Response:
    return await visitor.page("vacancy_new.html")


@router.post("/vacancies")
async def create_vacancy(visitor: SignedIn) -> Response:
    vacancy = await visitor.send("POST", "/vacancies", **visitor.fields("title", "description"))
    return await visitor.go(f"/app/vacancies/{vacancy['id']}/requirements")


@router.get("/vacancies/{id}/requirements")
async def show_requirements(visitor: SignedIn, id: UUID) -> Response:
    return await visitor.page("requirements.html", vacancy=await visitor.get(f"/vacancies/{id}"))


@router.post("/vacancies/{id}/requirements")
async def save_requirements(visitor: SignedIn, id: UUID) -> Response:
    old = await visitor.get(f"/vacancies/{id}")
    version = old["version"]
    if visitor.text("version") != str(version):
        raise Problem(409, "This vacancy was changed since you opened it. Reload to see how.")
    rows = zip(*map(visitor.texts, ("text", "kind", "weight")), strict=False)
    edit = visitor.fields("title", "cutoff")
    edit["requirements"] = [{"text": t, "kind": k, "weight": w} for t, k, w in rows if t]
    saved = await visitor.send("PATCH", f"/vacancies/{id}", **edit)
    scored = {each["text"] for each in edit["requirements"] if each["kind"] != "ask_candidate"}
    asked = {each["text"] for each in saved["requirements"] if each["kind"] == "ask_candidate"}
    if moved := ", ".join(f"“{text}”" for text in sorted(scored & asked)):
        why = "a blind CV cannot show it, or it may exclude people unfairly"
        notice = f"Saved, with {moved} moved to Ask the candidate: {why}."
        return await visitor.go(f"/app/vacancies/{id}/requirements", notice)
    if any(each not in old["warnings"] for each in saved["warnings"]):
        return await visitor.go(f"/app/vacancies/{id}/requirements", "Saved, with a new warning.")
    changed = saved["version"] != version
    return await visitor.go(f"/app/vacancies/{id}", "The requirements are saved." * changed)


@router.get("/vacancies/{id}/notice")
async def show_notice(visitor: SignedIn, id: UUID, contact: str = "") -> Response:
    vacancy = await visitor.get(f"/vacancies/{id}")
    text = (await visitor.get(f"/vacancies/{id}/notice", contact=contact.strip()))["text"]
    return await visitor.page("notice.html", vacancy=vacancy, text=text, contact=contact)


@router.post("/vacancies/{id}/bulk")
async def add_cvs(visitor: SignedIn, id: UUID) -> Response:
    files = [each for each in visitor.form.getlist("files") if isinstance(each, UploadFile)]
    answer = await visitor.call(
        "POST",
        "/cvs/bulk",
        data={"vacancy_id": str(id)},
        files=[("files", (each.filename, each.file)) for each in files],
    )
    batch = answer.json()
    faults = [f"{each['filename']}: {each['detail']}" for each in batch["refused"]]
    if from_script(visitor.request):
        return JSONResponse({"added": batch["total"], "faults": faults})
    received = f"{counted(batch['total'], 'file')} received."
    if faults:
        raise Problem(422, " ".join([received, "Not added:", *faults]))
    return await visitor.go(f"/app/vacancies/{id}", received)


@router.post("/vacancies/{id}/state/{act}")
async def close_or_reopen(visitor: SignedIn, id: UUID, act: Literal["close", "reopen"]) -> Response:
    await visitor.send("POST", f"/vacancies/{id}/{act}")
    return await visitor.go(f"/app/vacancies/{id}")
