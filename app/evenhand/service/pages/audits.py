"""What auditors need: audits, their files and the model card."""

from typing import Annotated, Literal
from uuid import UUID

from fastapi import APIRouter, Path, Response
from fastapi.responses import HTMLResponse

from evenhand.service.pages.visitor import SignedIn

router = APIRouter()

# A report carries its own styles, so it gets a frame and a policy of its own. No script runs there.
REPORT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'; "
    "sandbox allow-same-origin"
)


@router.get("/audits")
async def list_audits(visitor: SignedIn, cursor: str = "") -> Response:
    page = await visitor.get("/audits", cursor=cursor)
    vacancies = await visitor.get_all("/vacancies")
    return await visitor.page("audits.html", page=page, vacancies=vacancies)


@router.post("/audits")
async def run_audit(visitor: SignedIn) -> Response:
    sent = visitor.fields(
        "period_start",
        "period_end",
        "distribution_date",
        "exclude_small",
        "exclusion_reason",
        "counterfactuals",
    )
    scope = visitor.text("scope")
    sent |= {"demo": True} if scope == "demo" else {"vacancy_id": scope}
    audit = await visitor.send("POST", "/audits", **sent)
    return await visitor.go(f"/app/audits/{audit['id']}")


@router.get("/audits/{id}")
async def show_audit(visitor: SignedIn, id: UUID) -> Response:
    return await visitor.page("audit.html", audit=await visitor.get(f"/audits/{id}"))


@router.get("/audits/{id}/report")
async def show_report(visitor: SignedIn, id: UUID) -> Response:
    report = await visitor.call("GET", f"/audits/{id}/files/report.html")
    return HTMLResponse(report.content, headers={"Content-Security-Policy": REPORT_POLICY})


@router.post("/audits/{id}/files/{name}")
async def download_audit_file(
    visitor: SignedIn, id: UUID, name: Annotated[str, Path(pattern=r"^[a-z]+\.[a-z]+$")]
) -> Response:
    details = visitor.fields("distribution_date", "data_source", "exclusion_reason", "all_counts")
    return await visitor.download(f"/audits/{id}/files/{name}", **details)


@router.post("/technical-file/{extension}")
async def download_technical_file(visitor: SignedIn, extension: Literal["html", "pdf"]) -> Response:
    return await visitor.download(f"/technical-file.{extension}")


@router.get("/model")
async def show_model_card(visitor: SignedIn) -> Response:
    return await visitor.page("model.html", card=await visitor.get("/models/active"))
